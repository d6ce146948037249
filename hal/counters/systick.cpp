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

/// Between the exception's entry and its count, a probe of a more urgent handler finds no sign that
/// a period has ended. After a silent period, it takes itself to be in that one.
TICKPROF_INLINE void doubt_if_preempted(Tally& self, uint32_t phase) {
  constexpr uint32_t kSysTick = 15;
  if (!self.pending_counted && self.unmatched == 0 && self.phase < phase &&
      phase - self.phase < 4 * self.cost) {
    const uint32_t last = hooks::last_exception();
    self.doubts |= last != 0 && last != kSysTick ? uint32_t{format::kMayHaveLapped} : 0;
  }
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

TICKPROF_HOT void count_period(port::Mask before) {
  constexpr int32_t kLeastPhase = -(1 << 30);
  Tally& self = overflows::own();
  const uint32_t period = at(kReload) + 1;
  const uint32_t phase = phase_of(at(kValue), period);
  // The decoder finds an interrupt that has waited for one probe, but for no more.
  const bool is_in_order =
      self.pending_counted ? self.phase <= phase && self.phase < self.cost
                           : self.phase >= phase && static_cast<int32_t>(self.phase) > kLeastPhase;
  if (!is_in_order || phase >= self.prompt || period != self.period ||
      hooks::blocks_opened() != self.told_block) {
    doubt_if_preempted(self, phase);
    overflows::serve(before);
    return;
  }
  self.phase -= self.pending_counted ? 0 : period;
  self.pending_counted = false;
  self.plain_ticks[1] = 0;
  port::unmask(before);
}

TICKPROF_NO_INSTRUMENT void measure_interrupt(void (*handler)()) {
  Tally& self = overflows::own();
  const uint32_t phase = self.phase;
  const bool pending_counted = self.pending_counted;
  self.pending_counted = false;
  self.prompt = UINT32_MAX;
  self.told_block = hooks::blocks_opened();
  self.phase = -1U;  // As after a period with no event.
  const uint32_t empty = time_rounds(do_nothing);
  const uint32_t ticks = time_rounds(handler);
  self.cost = ticks > empty ? (ticks - empty + (1U << kRoundsLog2) / 2) >> kRoundsLog2 : 0;
  self.prompt = 0;
  self.pending_counted = pending_counted;
  self.phase = phase;
}

}  // namespace tickprof::counter::systick

#ifdef TICKPROF_COUNTER_IS_SYSTICK
TICKPROF_NO_INSTRUMENT void tickprof_systick_overflow(void) {
  tickprof::counter::count_period(tickprof::port::mask());
}
#endif

#endif
