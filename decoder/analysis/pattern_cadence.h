#pragma once

#include <cstdint>
#include <map>

#include "analysis/pattern_observer.h"

namespace tickprof {

/// How often one pattern matches, and at what periods. A period is cut short if a core on which it
/// has matched starts or stops recording within it.
class PatternCadence : public PatternObserver {
 public:
  PatternCadence(Model& model, const EventPattern& pattern) : PatternObserver(model, {pattern}) {}

  const Recurrence& recurrence() const { return recurrence_; }
  /// Its maximum is of the periods that were cut short, and the stretches without a match.
  const Spread& cut_short() const { return cut_short_; }

  void on_switch(const Switch& change) override;
  void on_gap(const Gap& gap) override;
  void on_end(unsigned core, Moment at) override;
  void on_finish() override;

 private:
  /// A recording lasts for as long as any core is recorded.
  struct Core {
    bool is_recorded = false;
    bool started_or_stopped = false;  ///< Since the last match.
    bool has_matched = false;         ///< In this recording.
    bool has_ever_matched = false;
    std::uint64_t seen_since = 0;  ///< Its start, or the last gap.
    bool saw_last_match = false;
    Spread silences;       ///< In this recording; they count if it has a match there.
    Spread idle_silences;  ///< In recordings with no match; they count if it has one anywhere.
  };

  void on_match(std::size_t pattern, unsigned core, Moment at) override;
  void forget_stretch() override;
  void end_silence(Core& core, Moment at) const;
  void end_recording();

  Recurrence recurrence_;
  Recurrence before_stretch_;
  Spread cut_short_;
  Stretch stretch_ = 0;
  std::uint64_t last_match_ = 0;
  std::map<unsigned, Core> cores_;
};

}  // namespace tickprof
