/// The annex records of a recording that keeps totals. docs/log-format.md is their specification.
#pragma once

#include "log.h"

namespace tickprof::format {

/// The buffer is only word-aligned. Times are signed: taking out the probes' cost can leave a very
/// short call below zero.
using Count = uint64_t __attribute__((aligned(4)));
using Ticks = int64_t __attribute__((aligned(4)));

/// Where a function was called: flags, from this bit of TotalsRecord::cut on.
constexpr uint32_t kPlacesShift = 28;
enum Place : uint8_t { kInMain = 1, kInTask = 2, kInIdleTask = 4, kInInterrupt = 8 };

/// What its calls were like: flags, from this bit of TotalsRecord::open on. The last two are noted
/// only outside announced interrupts, on cores whose entries have a mask bit.
constexpr uint32_t kTraitsShift = 28;
enum Trait : uint8_t { kFullOfProbes = 1, kBeganMasked = 2, kBeganUnmasked = 4 };

/// All zero while free.
struct TotalsRecord {
  uint32_t first;    ///< The record's own word.
  uint32_t address;  ///< With bit 0 set.
  Count calls;
  Ticks self;
  Ticks total;
  Ticks min;  ///< Above `max` until a call has been seen whole.
  Ticks max;
  Ticks inner;    ///< The totals of whole calls, less `total`: what recursion and cut calls make.
  uint32_t open;  ///< Calls that have not ended, and the traits.
  uint32_t cut;   ///< Calls that ended without an exit, and the places.
};

struct TotalsLossRecord {
  uint32_t first;
  uint32_t out_of_order;  ///< Exits that did not match the stack.
  Count table_full;       ///< Calls not counted, for each reason.
  Count too_deep;
  Count no_stack;
  Ticks outside;       ///< The time with no call open: of the first stack,
  Ticks more_outside;  ///< and of the others, once they are reused or the recording stops;
  Ticks idle_outside;  ///< and of idle tasks.
  Ticks clock;         ///< All time so far, with the probes.
};

}  // namespace tickprof::format
