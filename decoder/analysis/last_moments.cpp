#include "analysis/last_moments.h"

#include <algorithm>
#include <utility>

namespace tickprof {

void LastMoments::add(const Step& step) {
  if (step.context >= by_context_.size() || by_context_[step.context] == nullptr) {
    by_context_.resize(std::max<std::size_t>(by_context_.size(), step.context + 1));
    by_context_[step.context] = &open_[0];
  }
  Ending& ending = *by_context_[step.context];
  ending.lost_at_end = 0;
  ending.steps.push_back(step);
  if (ending.steps.size() > max_steps_) {
    ending.steps.pop_front();
  }
}

void LastMoments::on_enter(const Entry& entry) {
  if (entry.seen) {
    add({entry.function, entry.context, entry.depth, true, entry.at.raw});
  }
}

void LastMoments::on_exit(const Call& call) {
  if (call.how_ended != CallEnd::kCut) {
    add({call.function, call.context, call.depth, false, call.end.raw});
    return;
  }
  if (cut_.empty() || cut_.back().context != call.context) {
    cut_.push_back({call.context, {}});
  }
  const bool seen = call.how_started == CallStart::kSeen;
  cut_.back().frames.push_back({call.function, call.context, call.depth, true,
                                seen ? std::optional(call.start.raw) : std::nullopt});
}

void LastMoments::on_switch(const Switch& change) {
  if (change.to != kNoContext) {
    Ending& ending = open_[change.core];
    ending.running = change.to;
    by_context_.resize(std::max<std::size_t>(by_context_.size(), change.to + 1));
    by_context_[change.to] = &ending;
  }
}

void LastMoments::on_gap(const Gap& gap) {
  cut_.clear();
  Ending& ending = open_[gap.core];
  ending.steps.clear();
  ending.lost_at_end += gap.lost_events;
}

void LastMoments::on_end(unsigned core, Moment at) {
  Ending ending = std::exchange(open_[core], {});
  open_[core].run = ++ending.run;
  ending.core = core;
  ending.at = at.raw;
  ending.stacks = std::exchange(cut_, {});
  std::stable_partition(ending.stacks.begin(), ending.stacks.end(),
                        [&](const Stack& stack) { return stack.context == ending.running; });
  if (only_run_ == 0 || ending.run == only_run_) {
    endings_.push_back(std::move(ending));
  }
  if (endings_.size() > kMaxEndings) {
    endings_.pop_front();
  }
}

}  // namespace tickprof
