#include "analysis/pattern_cadence.h"

#include <algorithm>

namespace tickprof {

void PatternCadence::on_match(std::size_t /*pattern*/, unsigned core, Moment at) {
  cores_[core].has_matched = true;
  cores_[core].has_ever_matched = true;
  const bool is_cut = std::any_of(cores_.begin(), cores_.end(), [](const auto& each) {
    return each.second.has_matched && each.second.started_or_stopped;
  });
  for (auto& [number, each] : cores_) {
    if (is_cut && each.saw_last_match) {
      end_silence(each, at);
    }
    each.started_or_stopped = false;
    each.saw_last_match = each.is_recorded;
  }
  stretch_ += is_cut ? 1 : 0;
  last_match_ = at.raw;
  ++recurrence_.count;
  recurrence_.cadence.tick(at.raw, stretch_);
}

void PatternCadence::forget_stretch() {
  recurrence_ = before_stretch_;
  ++stretch_;
  for (auto& [number, core] : cores_) {
    core.saw_last_match = false;
  }
}

void PatternCadence::on_switch(const Switch& change) {
  if (change.from == kNoContext) {
    Core& core = cores_[change.core];
    core.is_recorded = true;
    core.started_or_stopped = true;
    core.seen_since = change.at.raw;
  }
  PatternObserver::on_switch(change);
}

void PatternCadence::end_silence(Core& core, Moment at) const {
  const std::uint64_t since = core.saw_last_match ? last_match_ : core.seen_since;
  core.silences.add_cut(ticks_between(since, at.raw), since);
  core.saw_last_match = false;
}

/// What was lost on any core may have been a match.
void PatternCadence::on_gap(const Gap& gap) {
  for (auto& [number, core] : cores_) {
    if (core.is_recorded) {
      end_silence(core, gap.from);
      core.seen_since = gap.to.raw;
    }
  }
  ++stretch_;
  before_stretch_ = recurrence_;
}

void PatternCadence::on_end(unsigned core, Moment at) {
  Core& ended = cores_[core];
  end_silence(ended, at);
  ended.is_recorded = false;
  ended.started_or_stopped = true;
  if (ended.has_matched) {
    before_stretch_ = recurrence_;
  }
  if (std::none_of(cores_.begin(), cores_.end(),
                   [](const auto& each) { return each.second.is_recorded; })) {
    end_recording();
  }
}

void PatternCadence::end_recording() {
  const bool is_idle = std::none_of(cores_.begin(), cores_.end(),
                                    [](const auto& each) { return each.second.has_matched; });
  for (auto& [number, core] : cores_) {
    if (is_idle || core.has_matched) {
      (is_idle ? core.idle_silences : cut_short_).add_cut(core.silences.max, core.silences.max_at);
    }
    core.silences = {};
    core.has_matched = false;
  }
}

void PatternCadence::on_finish() {
  for (const auto& [number, core] : cores_) {
    if (core.has_ever_matched) {
      cut_short_.add_cut(core.idle_silences.max, core.idle_silences.max_at);
    }
  }
  PatternObserver::on_finish();
}

}  // namespace tickprof
