/// The counter behind QueryAndResetPerformanceCounter(): the firmware's own, or else the core's.
#pragma once

#include <tickprof/detail/config.h>
#include "../../runtime/format/log.h"

// An RP2040 has no cycle counter, but under the Pico SDK its timer always runs.
#if defined(PICO_RP2040) && PICO_RP2040
#include "pico_timer.h"
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && !defined(TICKPROF_PORT) && \
    !defined(TICKPROF_PIN_MAP)
#define TICKPROF_SYSTICK_MAY_STAND_IN 1
#endif

#define TICKPROF_COUNTER_FUNCTION QueryAndResetPerformanceCounter_or_default
extern "C" TICKPROF_NO_INSTRUMENT unsigned TICKPROF_COUNTER_FUNCTION(void);

namespace tickprof::counter::query {

constexpr uint32_t kDescriptor = format::counter_descriptor(format::kCounterOverride, 0);
constexpr bool kCallsOut = true;

/// The default counter keeps its last reading in State::now. A core with only Thumb-1 has no such
/// counter, and no register to spare for the time before the call.
#if defined(__ARM_ARCH_ISA_THUMB) && __ARM_ARCH_ISA_THUMB < 2 && !defined(__ARM_ARCH_ISA_ARM)
constexpr bool kDefaultMovesNow = false;
#else
constexpr bool kDefaultMovesNow = true;
#endif

#ifdef TICKPROF_SYSTICK_MAY_STAND_IN
/// Takes the default counter's place: see stand_in.h. Not const, since flash may be off.
struct StandIn {
  uint32_t (*start)();
  /// Returns the ticks for the caller to add to State::now, or else adds them and returns 0.
  uint32_t (*read)();
};

extern StandIn* stand_in;
#endif

uint32_t start();

TICKPROF_INLINE uint32_t advance(uint32_t& now) {
  const uint32_t before = now;
  const uint32_t ticks = TICKPROF_COUNTER_FUNCTION();
#ifdef TICKPROF_SYSTICK_MAY_STAND_IN
  if (ticks == 0) {
    return 0;
  }
#endif
  now = (kDefaultMovesNow ? before : now) + ticks;
  return ticks;
}

TICKPROF_INLINE uint32_t time_of(uint32_t now) { return now; }

}  // namespace tickprof::counter::query

namespace tickprof::counter {
using namespace query;
}  // namespace tickprof::counter
