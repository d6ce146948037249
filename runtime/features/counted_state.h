/// What counting and its calibration share.
#pragma once

#include "../../hal/ports/countdown.h"
#include "counted.h"

namespace tickprof::detail::countdowns {

using hooks::Countdown;
using hooks::Counted;

/// So many calls in quick succession are all timed.
constexpr int32_t kColdCalls = 32;
/// The longest interval usually grows by 8 with each timed call, so that about the square root of
/// half the calls are timed, and in the end one in 900.
constexpr int32_t kLongestInterval = 1792;
/// An epoch lasts about as long as 2^this events. To time one call in each costs 0.1%.
constexpr unsigned kEpochLog2 = 13;

// A function with a loop may have long calls, which should not be missed. So it is counted only
// while timing it costs much: it takes longer to heat, its intervals grow more slowly, its epochs
// are shorter, and a long call chills it, the more the longer it was.
constexpr int32_t kColdLoops = 64;
constexpr int32_t kLoopsGrowth = 2;
constexpr unsigned kLoopsEpochLog2 = 9;
constexpr uint32_t kLongCallEvents = 64;
constexpr unsigned kChillLog2 = 2;

struct Counting {
  Countdown* in_use;  ///< The last points at itself.
  uint32_t random;
  uint32_t unit_log2;  ///< Of the ticks that an event takes, rounded down.
  uint32_t long_call;  ///< In such units.
  bool skips_none;     ///< While a start or a stop empties the list.
  format::CountedCosts costs;
};

inline Counting all_counting[TICKPROF_CORES];

TICKPROF_INLINE uint32_t units_now() {
  return counter::time_of(state().now) >> (of_this_core(all_counting).unit_log2 & 31);
}

/// Empties the list, with interrupts masked for one countdown at a time. Each starts afresh, after
/// logging what it has skipped.
void release_all();

/// Fills in the units and the costs.
void calibrate_counting();

extern "C" {
void* tickprof_counted_enter(Countdown* countdown, void* function);
void* tickprof_counted_enter_on_core(Countdown* countdowns, void* function);
void tickprof_counted_exit(void* token, void* function, void* return_address);
}

}  // namespace tickprof::detail::countdowns
