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
  if (!started_at_ || at.raw <= settled_at_) {
    return;
  }
  for (const ContextId context : running_) {
    if (context != kNoContext) {
      const std::vector<FunctionId>& open = stack(context);
      activity_[{context, open.empty() ? kNoFunction : open.back()}] += at.raw - settled_at_;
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
  if (change.to == kNoContext && started_at_) {
    figures_.unanswered.add(ticks_between(*started_at_, change.at.raw), *started_at_);
    started_at_.reset();
  }
  PatternObserver::on_switch(change);
}

void Latency::forget_stretch() {
  figures_ = before_stretch_;
  started_at_.reset();
}

void Latency::on_match(std::size_t pattern, unsigned core, Moment at) {
  if (pattern == kStart) {
    ++figures_.starts;
    figures_.overtaken += started_at_ ? 1 : 0;
    if (!started_at_ || pairing_ == Pairing::kLast) {
      started_at_ = at.raw;
      settled_at_ = at.raw;
      activity_.clear();
    }
    return;
  }
  ++figures_.ends;
  // The answer may have come before this core was recorded.
  if (started_at_ && *started_at_ < seen_since_[core]) {
    figures_.unanswered.add(0, *started_at_);
    started_at_.reset();
  }
  if (!started_at_) {
    return;
  }
  settle(at);
  const std::uint64_t ticks = ticks_between(*started_at_, at.raw);
  if (figures_.distribution.count() == 0 || ticks > figures_.distribution.max()) {
    figures_.worst_at = *started_at_;
    figures_.worst.swap(activity_);
  }
  figures_.distribution.add(ticks);
  started_at_.reset();
}

}  // namespace tickprof
