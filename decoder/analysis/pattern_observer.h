#pragma once

#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "analysis/event_pattern.h"

namespace tickprof {

/// An Observer that hears only of the moments at which its patterns match.
class PatternObserver : public Observer {
 public:
  void on_enter(const Entry& entry) override { test(entry, entry.at); }
  void on_exit(const Call& call) override;
  void on_switch(const Switch& change) override;
  void on_event(const Event& event, ContextId context, Moment at) override;
  void on_background(const Event& event, ContextId context, Moment at) override;
  void on_finish() override;
  bool needs_task_names() const override;

  const EventPattern& pattern(std::size_t index) const { return patterns_[index]; }

 protected:
  PatternObserver(Model& model, std::vector<EventPattern> patterns)
      : model_(model), patterns_(std::move(patterns)) {}

  /// Of several that match at once, the first comes first.
  virtual void on_match(std::size_t pattern, Moment at) = 0;
  /// The stretch began inside an interrupt that a pattern names. What looked like its runs were its
  /// handler's callees, so the matches since the last gap or end do not count.
  virtual void forget_stretch() = 0;

  /// Whether a core that has had a match is still recorded, or before the first match any core.
  bool may_match_again() const;

 private:
  template <typename Happening>
  void test(const Happening& happening, Moment at) {
    for (std::size_t i = 0; i < patterns_.size(); ++i) {
      if (patterns_[i].matches(model_, happening)) {
        if constexpr (requires { happening.core; }) {
          matched_cores_.insert(happening.core);
        } else {
          matched_cores_.insert(core_of(happening.context));
        }
        on_match(i, at);
      }
    }
  }

  unsigned core_of(ContextId context) const;
  bool is_named(ContextId context, bool (EventPattern::*is_of_kind)() const) const;

  Model& model_;
  std::vector<EventPattern> patterns_;
  std::map<unsigned, ContextId> threads_;  ///< By core.
  std::set<ContextId> passed_over_;        ///< Tasks that no pattern named at one of their events.
  std::set<unsigned> matched_cores_;
};

/// How often one pattern matches, and at what periods.
class PatternCadence : public PatternObserver {
 public:
  PatternCadence(Model& model, const EventPattern& pattern) : PatternObserver(model, {pattern}) {}

  const Recurrence& recurrence() const { return recurrence_; }
  /// The periods that a gap or the end cut short, and the stretches without a match.
  const Spread& cut_short() const { return cut_short_; }

  void on_switch(const Switch& change) override;
  void on_gap(const Gap& gap) override { end_stretch(gap.from); }
  void on_end(unsigned core, Moment at) override;

 private:
  void on_match(std::size_t pattern, Moment at) override;
  void forget_stretch() override { recurrence_ = before_stretch_; }
  void end_stretch(Moment at);

  Recurrence recurrence_;
  Recurrence before_stretch_;
  Spread cut_short_;
  Stretch stretch_ = 0;
  std::optional<std::uint64_t> stretch_start_;
};

}  // namespace tickprof
