#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "analysis/distribution.h"
#include "analysis/pattern_observer.h"

namespace tickprof {

/// Which start an end answers, when several came since the end before.
enum class Pairing { kFirst, kLast };

/// The time from one event to the next of another, by the clock, and what ran in the worst case.
class Latency : public PatternObserver {
 public:
  /// Ticks by context and innermost function, which is kNoFunction outside of any.
  using Activity = std::map<std::pair<ContextId, FunctionId>, std::uint64_t>;

  struct Figures {
    Distribution distribution;
    std::uint64_t starts = 0;
    std::uint64_t ends = 0;
    std::uint64_t overtaken = 0;  ///< Starts that came while another was unanswered.
    Spread unanswered;            ///< As far as they were seen, up to a gap or the end.
    std::uint64_t worst_at = 0;
    Activity worst;
  };

  Latency(Model& model, const EventPattern& start, const EventPattern& end, Pairing pairing)
      : PatternObserver(model, {end, start}), pairing_(pairing) {}

  const Figures& figures() const { return figures_; }
  /// Throws Error if either event never happens.
  void require_events() const;

  void on_enter(const Entry& entry) override;
  void on_exit(const Call& call) override;
  void on_switch(const Switch& change) override;
  void on_gap(const Gap& /*gap*/) override { end_stretch(); }
  void on_end(unsigned /*core*/, Moment /*at*/) override { end_stretch(); }

 private:
  /// The end comes first, so that from an event to itself is its period.
  enum : std::size_t { kEnd, kStart };

  struct Start {
    std::uint64_t at;
    Activity activity;
  };

  void on_match(std::size_t pattern, unsigned core, Moment at) override;
  void on_start(Moment at);
  void on_answer(unsigned core, Moment at);
  void forget_stretch() override;
  void end_stretch() { before_stretch_ = figures_; }
  void settle(Moment at);
  std::vector<FunctionId>& stack(ContextId context);

  Pairing pairing_;
  Figures figures_;
  Figures before_stretch_;
  /// The unanswered start, then the first one since each core that began recording after it.
  std::vector<Start> starts_;
  std::uint64_t settled_at_ = 0;
  std::vector<ContextId> running_;                ///< By core.
  std::map<unsigned, std::uint64_t> seen_since_;  ///< By core: its start, or its last gap's end.
  std::vector<std::vector<FunctionId>> stacks_;
};

}  // namespace tickprof
