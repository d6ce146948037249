/// What extends a narrow counter to 64 bits; overflows.cpp does the rare parts.
#pragma once

#include "free_running.h"

namespace tickprof::port {
TICKPROF_INLINE uint32_t core();
}  // namespace tickprof::port

namespace tickprof::counter::overflows {

/// What the next reading must do about Tally::backlog: nothing, add it, or call catch_up().
enum class Debt : uint8_t { kNone, kBacklog, kCatchUp };

struct Tally {
  /// Ticks into the period at the last reading. SysTick's is negative if that was in an earlier
  /// one.
  uint32_t phase;
  Debt debt;
  /// Overflows that were flagged but that no reading has shown yet; -1 for the reverse. A timer may
  /// raise its flag a tick before or after it wraps.
  int8_t unmatched;
  bool is_served;        ///< The overflow handler has run.
  bool pending_counted;  ///< The interrupt that is pending has been counted.
  uint8_t doubts;        ///< The format::CounterDoubt bits about the backlog.
  uint8_t all_doubts;    ///< Since the start.
  uint32_t told_block;   ///< The hooks::blocks_opened() that has a format::kOverflow.
  uint64_t backlog;      ///< Ticks that have been read, but not yet handed on.

  // For SysTick.
  uint32_t period;  ///< That of the last reading.
  /// A reading of fewer ticks needs no closer look: with no interrupt pending, and with one.
  uint32_t plain_ticks[2];
  uint32_t prompt;  ///< The next interrupt is routine if it comes this early in its period.
  uint32_t cost;    ///< The ticks of a routine one.
};

extern Tally tallies[TICKPROF_CORES];

TICKPROF_INLINE Tally& own() { return tallies[TICKPROF_CORES > 1 ? port::core() : 0]; }

/// Returns the ticks since the last reading was handed on, saturating.
uint32_t catch_up();

/// The same, given a reading with no overflow flagged.
uint32_t pay_debt(uint32_t phase);

/// Returns the descriptor for the log.
uint32_t start();

/// The work of the overflow interrupt, with interrupts masked. It restores the mask.
void serve(uintptr_t before);

TICKPROF_INLINE void owe(Tally& self, Debt debt) {
  self.debt = debt;
  self.plain_ticks[0] = debt == Debt::kNone ? 1U << 31 : 0;
  self.plain_ticks[1] = debt == Debt::kNone && self.pending_counted ? self.period / 2 : 0;
}

/// For two phases that lie less than a period apart.
TICKPROF_INLINE uint32_t ticks_between(uint32_t first, uint32_t second, uint32_t period) {
  return second - first + (second < first ? period : 0);
}

}  // namespace tickprof::counter::overflows
