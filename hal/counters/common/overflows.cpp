// SysTick and the extended timers, around an overflow.
//
// The count's difference, modulo the period, gives the time up to whole periods; the overflow flag
// gives those. So a flag that comes a tick early or late does no harm, and while interrupts are
// masked each reading does the handler's work.

#include <tickprof/overflow.h>

#include "../../ports/hooks.h"
#include "../counter.h"

#if defined(TICKPROF_COUNTER_IS_SYSTICK) || defined(TICKPROF_SYSTICK_MAY_STAND_IN)
#include "../systick.h"
#define TICKPROF_EXTENDS_SYSTICK 1
#endif

#if defined(TICKPROF_EXTENDS_SYSTICK) || defined(TICKPROF_COUNTER_IS_EXTENDED_TIMER)

using namespace tickprof;
using namespace tickprof::counter;
using namespace tickprof::counter::overflows;

Tally tickprof::counter::overflows::tallies[TICKPROF_CORES];

namespace {

#ifdef TICKPROF_EXTENDS_SYSTICK
constexpr uint32_t kExtended = systick::kDescriptor;
#else
constexpr uint32_t kExtended = counter::kDescriptor;
#endif

/// The log says at what width the counter wraps unseen, for as long as no handler extends it.
TICKPROF_INLINE uint32_t descriptor(uint32_t bits) {
  return kExtended | format::counter_descriptor(format::CounterId{}, bits, 0, own().all_doubts);
}

TICKPROF_INLINE void describe(uint32_t bits) { hooks::describe_counter(descriptor(bits)); }

/// Moves the time up to `phase` into the backlog. `top` is the last phase of a period.
TICKPROF_INLINE void account(Tally& self, uint32_t phase, uint32_t top, int32_t overflows) {
  uint32_t ticks = phase - self.phase;
  overflows += self.unmatched;
  if (phase < self.phase) {
    ticks += top + 1;
    --overflows;
  }
  self.backlog += ticks;
  // At the top, the flag may belong to the wrap that is about to come.
  for (; overflows > (phase == top ? 1 : 0); --overflows) {
    self.backlog += uint64_t{top} + 1;
    asm("" : "+r"(overflows));  // Or the loop could become a call of the library's multiplication.
  }
  self.unmatched = static_cast<int8_t>(overflows < -1 ? -1 : overflows);
  self.phase = phase;
}

/// One flag stands for any number of overflows, so an interrupt that has waited for `ticks` may
/// have waited for whole periods more. Short waits are everyday, and are believed; so are longer
/// ones in a masked stretch that has events.
TICKPROF_INLINE void note_wait(Tally& self, uint32_t ticks, uint32_t top, bool was_seen_pending) {
  if (self.is_served && ticks > top >> (was_seen_pending ? 1 : 2)) {
    self.doubts |= format::kMayHaveLapped;
  }
}

#ifdef TICKPROF_EXTENDS_SYSTICK

constexpr bool kIsSysTick = true;
constexpr bool kPeriodFillsDelta = false;
using Phase = int32_t;
using systick::read_phase;

TICKPROF_INLINE uint32_t period_of(const Tally& self) { return self.period; }

TICKPROF_INLINE uint32_t unextended_bits(const Tally& self) {
  uint32_t bits = 0;
  for (uint32_t period = self.period; period > 1 && !self.is_served; period /= 2) {
    ++bits;
  }
  return bits;
}

/// `taken`: SysTick's exception has just been taken, which has cleared its pending state.
TICKPROF_HOT void update(Tally& self, bool taken = false) {
  if (static_cast<Phase>(self.phase) < 0) {
    self.backlog += -self.phase;
    self.phase = 0;
  }
  self.prompt = 0;
  const bool was_pending = self.pending_counted;
  int32_t overflows = taken && !was_pending ? 1 : 0;
  self.pending_counted = self.pending_counted && !taken;
  uint32_t value = at(systick::kValue);
  if (!self.pending_counted && systick::is_pending()) {
    self.pending_counted = true;
    ++overflows;
    value = at(systick::kValue);
  }
  const uint32_t period = at(systick::kReload) + 1;
  const uint32_t phase = systick::phase_of(value, period);
  if (period != self.period) {
    // The firmware has set SysTick up anew at some unknown moment since the last reading.
    // Taking it over from run() is expected, and happens once.
    if (self.period != 0 && self.period <= systick::kMaxReload) {
      self.doubts |= format::kWasSetBack;
    }
#ifdef TICKPROF_SYSTICK_MAY_STAND_IN
    // The rate that the stand-in was given is the core's. To look clears COUNTFLAG, which tickless
    // idle needs after each of its changes.
    if (self.period > systick::kMaxReload && systick::is_on_second_clock()) {
      self.all_doubts |= format::kLeftCoreClock;
    }
#endif
    self.backlog += phase + (overflows > 0 ? period : 0);
    self.phase = phase;
    self.period = period;
    self.unmatched = 0;
    describe(unextended_bits(self));
    return;
  }
  if (was_pending) {
    note_wait(self, ticks_between(self.phase, phase, period), period - 1, true);
  } else if (overflows != 0) {
    note_wait(self, phase, period - 1, false);
  } else if (phase < self.phase && phase != 0 && self.is_served && port::context() == 0) {
    self.doubts |= format::kWasSetBack;  // A wrap would have brought the exception.
  }
  account(self, phase, period - 1, overflows);
  // All the wraps of a long masked stretch end in one exception: no more flags are to come.
  if (taken) {
    self.unmatched = 0;
  }
}

TICKPROF_INLINE void run() {
  if ((at(systick::kControl) & systick::kEnable) == 0) {
    at(systick::kReload) = systick::kMaxReload;
    at(systick::kValue) = 0;
    at(systick::kControl) = systick::kEnable | systick::kProcessorClock;
  }
}

#else

constexpr bool kIsSysTick = false;
constexpr bool kPeriodFillsDelta = timer::kBits == 32;
using Phase = uint32_t;

TICKPROF_INLINE uint32_t period_of(const Tally& /*self*/) { return timer::kTop + 1; }

TICKPROF_HOT void update(Tally& self, bool taken = false) {
  uint32_t phase = counter::read_phase();
  const bool overflowed = timer::has_overflowed();
  if (overflowed) {
    timer::clear_overflow();
    phase = counter::read_phase();
    if (!self.is_served) {
      describe(timer::kBits);
    }
    // At the top, the flag has come a tick early.
    note_wait(self, phase == timer::kTop ? 0 : phase, timer::kTop, self.pending_counted);
  }
  self.pending_counted = (self.pending_counted || overflowed) && !taken;
  account(self, phase, timer::kTop, overflowed ? 1 : 0);
}

/// Until it has overflowed, nobody can tell whether its handler will run.
TICKPROF_INLINE uint32_t unextended_bits(const Tally& /*self*/) { return 0; }

TICKPROF_INLINE void run() { timer::run(true); }

#endif

/// Interrupts must be masked.
TICKPROF_INLINE void count_overflow(Tally& self) {
  // The first time, catch_up() has to tell the log that the counter is now extended.
  const bool is_routine = self.is_served && self.debt != Debt::kCatchUp;
  self.is_served = true;
  update(self, true);
  owe(self,
      is_routine && self.unmatched <= 0 && self.doubts == 0 ? Debt::kBacklog : Debt::kCatchUp);
  // Before a delta could saturate, the time goes into the log; in halves, since it may not fit one.
  if (TICKPROF_UNLIKELY(kPeriodFillsDelta || self.backlog >> 31 != 0)) {
    const uint64_t half = self.backlog / 2;
    self.backlog -= half;
    owe(self, Debt::kCatchUp);
    tickprof_heartbeat();
    self.backlog += half;
    owe(self, Debt::kCatchUp);
    tickprof_heartbeat();
  }
}

}  // namespace

TICKPROF_HOT __attribute__((noinline)) uint32_t tickprof::counter::overflows::catch_up() {
  Tally& self = own();
  update(self);
  const uint32_t doubts = self.doubts;
  self.all_doubts |= doubts;
  self.doubts = 0;
  if (self.is_served) {
    describe(0);
  }
  const uint32_t ticks = saturate(self.backlog);
  self.backlog = 0;
  owe(self, self.unmatched > 0 ? Debt::kCatchUp : Debt::kNone);
  return doubts != 0 ? hooks::doubt_ticks(doubts, ticks) : ticks;
}

// The first probe after serve() comes here. No calibration sees that, so it is kept short.
TICKPROF_HOT uint32_t tickprof::counter::overflows::pay_debt(uint32_t phase) {
  Tally& self = own();
  if (self.debt != Debt::kBacklog || static_cast<Phase>(phase) < static_cast<Phase>(self.phase)) {
    return catch_up();
  }
  const uint32_t ticks = static_cast<uint32_t>(self.backlog) + (phase - self.phase);
  self.backlog = 0;
  owe(self, Debt::kNone);
  self.phase = phase;
  return ticks;
}

TICKPROF_NO_INSTRUMENT uint32_t tickprof::counter::overflows::start() {
  Tally& self = own();
  const port::Mask before = port::mask();
  run();
  const uint32_t ticks = catch_up();
  hooks::counter_now() += ticks;  // A meter may be running.
  self.unmatched = 0;
  self.all_doubts = 0;
  self.told_block = 0;
#ifdef TICKPROF_COUNTER_IS_SYSTICK
  systick::measure_interrupt(tickprof_systick_overflow);
#endif
  port::unmask(before);
  return descriptor(unextended_bits(self));
}

// No probe sees this time, so the log is told of it: in each block, and when it was not routine.
TICKPROF_HOT void tickprof::counter::overflows::serve(uintptr_t mask) {
  const auto before = static_cast<port::Mask>(mask);
  Tally& self = own();
  const uint32_t entered = read_phase();
  const uint32_t period = period_of(self);
  const bool is_news =
      kIsSysTick || self.pending_counted || hooks::blocks_opened() != self.told_block;
  count_overflow(self);
  // After a doubt, records could fill the buffer of a firmware that has no events.
  if (!is_news || kPeriodFillsDelta || self.doubts != 0 || period != period_of(self)) {
    port::unmask(before);
    return;
  }
  const uint32_t ticks = ticks_between(entered, read_phase(), period);
  const uint32_t wrap = hooks::counter_now() + static_cast<uint32_t>(self.backlog) - self.phase;
  const uint32_t began = wrap + self.phase - ticks_between(entered, self.phase, period);
  // This is a timer's routine way, while SysTick's ends before it.
  const uint32_t costs = kIsSysTick ? format::overflow_costs(self.cost, began)
                                    : format::overflow_costs(ticks, began + ticks);
  self.prompt = self.pending_counted ? 0 : period / 4;
  port::unmask(before);
  hooks::note_overflow({period, wrap, costs});
  self.told_block = hooks::blocks_opened();
}

#ifndef TICKPROF_EXTENDS_SYSTICK
TICKPROF_NO_INSTRUMENT void tickprof_timer_overflow(void) { serve(port::mask()); }
#endif

#endif
