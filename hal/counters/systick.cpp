// The short ways around a SysTick interrupt that comes promptly and finds nothing amiss. They leave
// later probes nothing to do, so probes cost what the start measured. All else is in overflows.cpp.

#include <tickprof/overflow.h>

#include "../ports/hooks.h"
#include "counter.h"

#if defined(TICKPROF_COUNTER_IS_SYSTICK) || defined(TICKPROF_SYSTICK_MAY_STAND_IN)

#include "systick.h"

namespace tickprof::counter::systick {
namespace {

using overflows::Tally;

constexpr unsigned kRoundsLog2 = 2;

TICKPROF_NO_INSTRUMENT void do_nothing() {}

TICKPROF_NO_INSTRUMENT __attribute__((noinline)) uint32_t time_rounds(void (*subject)()) {
  asm("" : "+r"(subject));  // So that each is called in the same way.
  const uint32_t start = read_phase();
  for (uint32_t round = 1U << kRoundsLog2; round != 0; --round) {
    subject();
  }
  return overflows::ticks_between(start, read_phase(), overflows::own().period);
}

}  // namespace

TICKPROF_HOT uint32_t read_slowly(uint32_t phase) {
  Tally& self = overflows::own();
  if (at(kReload) + 1 != self.period) {
    return overflows::catch_up();
  }
  if (!is_pending()) {
    return overflows::pay_debt(phase);
  }
  phase = read_phase();
  if (phase >= self.prompt || self.pending_counted || self.debt != overflows::Debt::kNone) {
    return overflows::catch_up();
  }
  const uint32_t ticks = self.period - self.phase + phase;
  self.phase = phase;
  self.pending_counted = true;
  overflows::owe(self, overflows::Debt::kNone);
  return ticks;
}

TICKPROF_HOT void count_period() {
  constexpr int32_t kLeastPhase = -(1 << 30);
  Tally& self = overflows::own();
  const port::Mask before = port::mask();
  const uint32_t period = at(kReload) + 1;
  const uint32_t phase = period - at(kValue);
  const auto last = static_cast<int32_t>(self.phase - (self.pending_counted ? 0 : period));
  const bool is_routine = phase < self.prompt && period == self.period && last > kLeastPhase &&
                          last <= static_cast<int32_t>(phase) &&
                          hooks::blocks_opened() == self.told_block;
  if (is_routine) {
    self.phase = last;
    self.pending_counted = false;
    self.plain_ticks[1] = 0;
  }
  port::unmask(before);
  if (!is_routine) {
    overflows::serve();
  }
}

TICKPROF_NO_INSTRUMENT void measure_interrupt(void (*handler)()) {
  Tally& self = overflows::own();
  const uint32_t phase = self.phase;
  const bool pending_counted = self.pending_counted;
  self.pending_counted = false;
  self.prompt = UINT32_MAX;
  self.told_block = hooks::blocks_opened();
  const uint32_t empty = time_rounds(do_nothing);
  const uint32_t ticks = time_rounds(handler);
  self.cost = ticks > empty ? (ticks - empty + (1U << kRoundsLog2) / 2) >> kRoundsLog2 : 0;
  self.prompt = 0;
  self.pending_counted = pending_counted;
  self.phase = phase;
}

}  // namespace tickprof::counter::systick

#ifdef TICKPROF_COUNTER_IS_SYSTICK
TICKPROF_NO_INSTRUMENT void tickprof_systick_overflow(void) { tickprof::counter::count_period(); }
#endif

#endif
