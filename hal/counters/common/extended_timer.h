/// The counter made of namespace `timer` and its overflow interrupt: no gap is too long for it.
#pragma once

#include "overflows.h"
#include "timer_settings.h"

#define TICKPROF_COUNTER_IS_EXTENDED_TIMER 1

static_assert(TICKPROF_CORES == 1,
              "Two cores cannot share an overflow flag: use SysTick, or a timer with no interrupt");

namespace tickprof::counter {

constexpr uint32_t kDescriptor = format::counter_descriptor(format::kCounterExtendedTimer, 0);
constexpr bool kCallsOut = false;

using overflows::start;

TICKPROF_INLINE uint32_t read_phase() {
  const uint32_t count = timer::read();
  return (TICKPROF_COUNTER_DOWN ? ~count : count) & timer::kTop;
}

TICKPROF_INLINE uint32_t advance(uint32_t& now) {
  overflows::Tally& self = overflows::own();
  const uint32_t phase = read_phase();
  const bool has_overflowed = timer::has_overflowed();  // Only after the phase.
  uint32_t ticks = phase - self.phase;
  if (TICKPROF_UNLIKELY(has_overflowed || self.debt != overflows::Debt::kNone ||
                        phase < self.phase)) {
    ticks = has_overflowed ? overflows::catch_up() : overflows::pay_debt(phase);
  } else {
    self.phase = phase;
  }
  now += ticks;
  return ticks;
}

TICKPROF_INLINE uint32_t time_of(uint32_t now) { return now; }

}  // namespace tickprof::counter
