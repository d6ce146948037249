/// SysTick, at whatever period the firmware gives it. A running SysTick is never written to. To
/// read its control register clears COUNTFLAG, so that is done only at the start, and once as the
/// firmware takes it over from the stand-in.
#pragma once

#include "common/overflows.h"

#if !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 'M'
#error "Only Cortex-M has SysTick: pick another counter (see docs/counters.md)"
#endif

namespace tickprof::counter::systick {

constexpr uintptr_t kControl = 0xE000E010;
constexpr uintptr_t kReload = 0xE000E014;
constexpr uintptr_t kValue = 0xE000E018;
constexpr uintptr_t kInterruptControl = 0xE000ED04;  ///< ICSR

constexpr uint32_t kEnable = 1U << 0;
constexpr uint32_t kInterrupt = 1U << 1;
constexpr uint32_t kProcessorClock = 1U << 2;
constexpr uint32_t kMaxReload = 0xFFFFFF;
constexpr uint32_t kSysTickPending = 1U << 26;

constexpr uint32_t kDescriptor = format::counter_descriptor(format::kCounterSysTick, 0);
constexpr bool kCallsOut = false;

using overflows::start;

/// The exception becomes pending as the count reaches 0, so a period starts there.
TICKPROF_INLINE uint32_t phase_of(uint32_t value, uint32_t period) {
  return value == 0 || value >= period ? 0 : period - value;
}

TICKPROF_INLINE bool is_pending() { return (at(kInterruptControl) & kSysTickPending) != 0; }

/// That clock is the chip's secret: often an eighth of the core's, but not always.
TICKPROF_INLINE bool is_on_second_clock() {
  return (at(kControl) & (kEnable | kProcessorClock)) == kEnable;
}

TICKPROF_INLINE uint32_t read_phase() { return phase_of(at(kValue), overflows::own().period); }

/// Returns the ticks of a reading that is not plain.
uint32_t read_slowly(uint32_t phase);

/// What tickprof_systick_overflow() does once it has masked interrupts. It restores the mask.
void count_period(uint32_t before);

/// Times `handler`, which calls count_period(). Interrupts must have been masked since start().
void measure_interrupt(void (*handler)());

TICKPROF_INLINE uint32_t advance(uint32_t& now) {
  overflows::Tally& self = overflows::own();
  const uint32_t period = self.period;
  const uint32_t phase = phase_of(at(kValue), period);
  uint32_t ticks = phase - self.phase;
  if (TICKPROF_UNLIKELY(ticks >= self.plain_ticks[is_pending() ? 1 : 0] ||
                        at(kReload) + 1 != period)) {
    ticks = read_slowly(phase);
  } else {
    self.phase = phase;
  }
  now += ticks;
  return ticks;
}

TICKPROF_INLINE uint32_t time_of(uint32_t now) { return now; }

}  // namespace tickprof::counter::systick

#ifndef TICKPROF_COUNTER_IS_QUERY
#define TICKPROF_COUNTER_IS_SYSTICK 1
namespace tickprof::counter {
using namespace systick;
}  // namespace tickprof::counter
#endif
