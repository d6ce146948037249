#pragma once

#include <cstdint>
#include <optional>

#include "events/recording.h"
#include "stacks/account.h"
#include "stacks/context_table.h"
#include "stacks/function_table.h"
#include "stacks/observer.h"
#include "stacks/sample_account.h"
#include "stacks/skipped_calls.h"
#include "symbols/image.h"

namespace tickprof {

/// The names and facts that observers and outputs look ids up in.
struct Model {
  explicit Model(const symbols::Image* firmware)
      : image(firmware), functions(firmware, recording), contexts(firmware, recording) {}

  /// The run's length: the analysed time by the clock, summed over the cores.
  std::uint64_t raw_duration() const { return raw_ticks; }
  /// The same, less the probes' cost unless that is left in.
  std::uint64_t duration() const { return raw_duration() - (compensated ? overhead_ticks : 0); }
  /// The time that rows divide up, where their own times add up to `sum`.
  std::uint64_t whole(std::uint64_t sum) const { return has_pins() ? raw_ticks : sum; }
  bool has_pins() const { return recording.kind == Source::kCapture; }

  const symbols::Image* image;  ///< Null if the input needs no ELF file.
  Recording recording;
  FunctionTable functions;
  ContextTable contexts;
  Account account{contexts};  ///< Settled at the end.
  SkippedCalls skipped;
  SampleAccount sampled;  ///< Likewise.

  /// Of the part that was analysed, without gaps, summed over the cores; for pins, the captures'
  /// length.
  std::uint64_t raw_ticks = 0;           ///< By the counter.
  std::uint64_t overhead_ticks = 0;      ///< The probes' part of that.
  std::uint64_t lost_ticks = 0;          ///< What the gaps took, besides.
  std::uint64_t longest_core_ticks = 0;  ///< Of one core.
  Doubts interval_doubts = 0;            ///< All that any interval had.
  bool compensated = true;               ///< Whether the probes' part is taken out of net times.
  bool nested = true;                    ///< False with --mode flat, where calls overlap.
  bool has_all_contexts = true;          ///< False with --context.
  bool has_all_time = true;              ///< False with --from, --to or --after-trigger.
  bool pins_overlap = false;             ///< Whether two were ever high at once.
  std::optional<Moment> trigger;         ///< The first one.
  /// What the scope leaves of the Recording's counts. Read them through counts_of().
  struct {
    std::uint64_t events = 0, lost_events = 0, gaps = 0, runs = 0;
  } in_scope;
};

}  // namespace tickprof
