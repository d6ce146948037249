#include "analysis/latency.h"

#include <algorithm>

#include "base/error.h"

namespace tickprof {

void Latency::require_events() const {
  if (figures_.starts == 0 || figures_.ends == 0) {
    throw Error(pattern(figures_.starts == 0 ? kStart : kEnd).explain_absence());
  }
}

std::vector<FunctionId>& Latency::stack(ContextId context) {
  if (context >= stacks_.size()) {
    stacks_.resize(context + 1);
  }
  return stacks_[context];
}

void Latency::settle(Moment at) {
  if (starts_.empty() || at.raw <= settled_at_) {
    return;
  }
  for (const ContextId context : running_) {
    if (context != kNoContext) {
      const std::vector<FunctionId>& open = stack(context);
      for (Start& start : starts_) {
        start.activity[{context, open.empty() ? kNoFunction : open.back()}] += at.raw - settled_at_;
      }
    }
  }
  settled_at_ = at.raw;
}

void Latency::on_enter(const Entry& entry) {
  settle(entry.at);
  stack(entry.context).push_back(entry.function);
  PatternObserver::on_enter(entry);
}

void Latency::on_exit(const Call& call) {
  settle(call.end);
  if (std::vector<FunctionId>& open = stack(call.context); !open.empty()) {
    open.pop_back();
  }
  PatternObserver::on_exit(call);
}

void Latency::on_switch(const Switch& change) {
  settle(change.at);
  running_.resize(std::max<std::size_t>(running_.size(), change.core + 1), kNoContext);
  running_[change.core] = change.to;
  if (change.from == kNoContext) {
    seen_since_[change.core] = change.at.raw;
  }
  // The answer may lie in the gap that follows.
  if (change.to == kNoContext && !starts_.empty()) {
    figures_.unanswered.add(ticks_between(starts_.front().at, change.at.raw), starts_.front().at);
    starts_.clear();
  }
  PatternObserver::on_switch(change);
}

void Latency::forget_stretch() {
  figures_ = before_stretch_;
  starts_.clear();
}

void Latency::on_match(std::size_t pattern, unsigned core, Moment at) {
  settle(at);
  if (pattern == kStart) {
    on_start(at);
  } else {
    on_answer(core, at);
  }
}

void Latency::on_start(Moment at) {
  const auto began_meanwhile = [&](const auto& core) {
    return starts_.back().at < core.second && core.second <= at.raw;
  };
  ++figures_.starts;
  figures_.overtaken += starts_.empty() ? 0 : 1;
  if (starts_.empty() || pairing_ == Pairing::kLast) {
    starts_ = {{at.raw, {}}};
    settled_at_ = at.raw;
  } else if (std::any_of(seen_since_.begin(), seen_since_.end(), began_meanwhile)) {
    starts_.push_back({at.raw, {}});
  }
}

void Latency::on_answer(unsigned core, Moment at) {
  ++figures_.ends;
  const auto start = std::find_if(starts_.begin(), starts_.end(),
                                  [&](const Start& each) { return each.at >= seen_since_[core]; });
  if (start != starts_.begin()) {
    // The first one's answer may have come before this core was recorded.
    figures_.unanswered.add(0, starts_.front().at);
    figures_.overtaken -= start != starts_.end() ? 1 : 0;
  }
  if (start != starts_.end()) {
    const std::uint64_t ticks = ticks_between(start->at, at.raw);
    if (figures_.distribution.count() == 0 || ticks > figures_.distribution.max()) {
      figures_.worst_at = start->at;
      figures_.worst.swap(start->activity);
    }
    figures_.distribution.add(ticks);
  }
  starts_.clear();
}

}  // namespace tickprof
