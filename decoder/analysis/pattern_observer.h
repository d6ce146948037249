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
  void on_doubt(unsigned core, Doubts doubts, Moment at) override;
  void on_finish() override;
  bool needs_task_names() const override;

  const EventPattern& pattern(std::size_t index) const { return patterns_[index]; }
  /// About the times between matches.
  Doubts doubts() const { return doubts_ | model_.recording.event_doubts(); }
  /// Throws Error if a pattern names a function of which only some calls were timed.
  void require_all_calls() const;

 protected:
  PatternObserver(Model& model, std::vector<EventPattern> patterns)
      : model_(model), patterns_(std::move(patterns)) {}

  /// Of several that match at once, the first comes first.
  virtual void on_match(std::size_t pattern, unsigned core, Moment at) = 0;
  /// The stretch began inside an interrupt that a pattern names. What looked like its runs were its
  /// handler's callees, so the matches since the last gap or end do not count.
  virtual void forget_stretch() = 0;
  /// How much time has passed on this core since its last event is not known.
  virtual void on_break(unsigned core, Moment at) = 0;

 private:
  template <typename Happening>
  void test(const Happening& happening, Moment at) {
    for (std::size_t i = 0; i < patterns_.size(); ++i) {
      if (patterns_[i].matches(model_, happening)) {
        if constexpr (requires { happening.lane(); }) {
          match(i, happening.lane(), at);
        } else if constexpr (requires { happening.core; }) {
          match(i, happening.core, at);
        } else {
          match(i, core_of(happening.context), at);
        }
      }
    }
  }

  void match(std::size_t pattern, unsigned core, Moment at);
  unsigned core_of(ContextId context) const;
  bool is_named(ContextId context, bool (EventPattern::*is_of_kind)() const) const;

  Model& model_;
  std::vector<EventPattern> patterns_;
  Doubts doubts_ = 0;
  std::optional<unsigned> first_core_;     ///< Of a match.
  std::map<unsigned, ContextId> threads_;  ///< By lane.
  std::set<ContextId> woken_;              ///< Since the last switch.
  std::set<ContextId> passed_over_;        ///< Tasks that no pattern named at one of their events.
};

}  // namespace tickprof
