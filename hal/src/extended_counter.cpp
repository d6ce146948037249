// SysTick and the extended timers, around an overflow.
//
// The count's difference, modulo the period, gives the time up to whole periods; the overflow flag
// gives those. So a flag that comes a tick early or late does no harm, and while interrupts are
// masked each reading does the handler's work.

#include <tickprof/detail/recorder.h>
#include <tickprof/overflow.h>

#if defined(TICKPROF_COUNTER_IS_SYSTICK) || defined(TICKPROF_COUNTER_IS_EXTENDED_TIMER)

using namespace tickprof;
using namespace tickprof::counters;
using namespace tickprof::counters::extension;

Extension tickprof::counters::extension::extensions[TICKPROF_CORES];

namespace {

/// The log says at what width the counter wraps unseen, for as long as no handler extends it.
TICKPROF_INLINE uint32_t descriptor(uint32_t bits) {
  return counter::kDescriptor | format::counter_descriptor(format::CounterId{}, bits);
}

TICKPROF_INLINE void describe(uint32_t bits) {
  if (const detail::State& s = detail::state(); s.live == detail::kLiveMagic) {
    s.buffer->session.counter = descriptor(bits);
  }
}

/// Moves the time up to `phase` into the backlog. `top` is the last phase of a period.
TICKPROF_INLINE void account(Extension& self, uint32_t phase, uint32_t top, int32_t overflows) {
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
  }
  self.unmatched = static_cast<int8_t>(overflows < -1 ? -1 : overflows);
  self.phase = phase;
}

#ifdef TICKPROF_COUNTER_IS_SYSTICK

constexpr bool kPeriodFillsDelta = false;

TICKPROF_INLINE uint32_t unextended_bits(const Extension& self) {
  uint32_t bits = 0;
  for (uint32_t period = self.period; period > 1 && !self.is_served; period /= 2) {
    ++bits;
  }
  return bits;
}

/// `taken`: SysTick's exception has just been taken, which has cleared its pending state.
TICKPROF_HOT void update(Extension& self, bool taken = false) {
  int32_t overflows = taken && !self.pending_counted ? 1 : 0;
  self.pending_counted = self.pending_counted && !taken;
  uint32_t value = at(counter::kValue);
  if (!self.pending_counted && counter::is_pending()) {
    self.pending_counted = true;
    ++overflows;
    value = at(counter::kValue);
  }
  const uint32_t period = at(counter::kReload) + 1;
  if (period != self.period) {
    // The firmware has set SysTick up anew at some unknown moment since the last reading.
    const uint32_t phase = counter::phase_of(value, period);
    self.backlog += phase + (overflows > 0 ? period : 0);
    self.phase = phase;
    self.period = period;
    self.unmatched = 0;
    describe(unextended_bits(self));
    return;
  }
  account(self, counter::phase_of(value, period), period - 1, overflows);
  // All the wraps of a long masked stretch end in one exception: no more flags are to come.
  if (taken) {
    self.unmatched = 0;
  }
}

TICKPROF_INLINE void run() {
  if ((at(counter::kControl) & counter::kEnable) == 0) {
    at(counter::kReload) = counter::kMaxReload;
    at(counter::kValue) = 0;
    at(counter::kControl) = counter::kEnable | counter::kProcessorClock;
  }
}

#else

constexpr bool kPeriodFillsDelta = timer::kBits == 32;

TICKPROF_HOT void update(Extension& self, bool /*taken*/ = false) {
  uint32_t phase = counter::read_phase();
  const bool overflowed = timer::has_overflowed();
  if (overflowed) {
    timer::clear_overflow();
    phase = counter::read_phase();
    if (!self.is_served) {
      describe(timer::kBits);
    }
  }
  account(self, phase, timer::kTop, overflowed ? 1 : 0);
}

/// Until it has overflowed, nobody can tell whether its handler will run.
TICKPROF_INLINE uint32_t unextended_bits(const Extension& /*self*/) { return 0; }

TICKPROF_INLINE void run() { timer::run(true); }

#endif

TICKPROF_INLINE void serve() {
  Extension& self = own();
  const port::Mask before = port::mask();
  // The first time, catch_up() has to tell the log that the counter is now extended.
  const bool is_routine = self.is_served && self.debt != Debt::kCatchUp;
  self.is_served = true;
  update(self, true);
  self.debt = is_routine && self.unmatched <= 0 ? Debt::kBacklog : Debt::kCatchUp;
  // Before a delta could saturate, the time goes into the log; in halves, since it may not fit one.
  if (TICKPROF_UNLIKELY(kPeriodFillsDelta || self.backlog >> 31 != 0)) {
    const uint64_t half = self.backlog / 2;
    self.backlog -= half;
    self.debt = Debt::kCatchUp;
    tickprof_heartbeat();
    self.backlog += half;
    self.debt = Debt::kCatchUp;
    tickprof_heartbeat();
  }
  port::unmask(before);
}

}  // namespace

TICKPROF_HOT __attribute__((noinline)) uint32_t tickprof::counters::extension::catch_up() {
  Extension& self = own();
  update(self);
  if (self.is_served) {
    describe(0);
  }
  const uint32_t ticks = saturate(self.backlog);
  self.backlog = 0;
  self.debt = self.unmatched > 0 ? Debt::kCatchUp : Debt::kNone;
  return ticks;
}

// The first probe after each overflow comes here. No calibration sees that, so it is kept short.
TICKPROF_HOT uint32_t tickprof::counters::extension::pay_debt(uint32_t phase) {
  Extension& self = own();
  if (self.debt != Debt::kBacklog || phase < self.phase) {
    return catch_up();
  }
  const uint32_t ticks = static_cast<uint32_t>(self.backlog) + (phase - self.phase);
  self.backlog = 0;
  self.debt = Debt::kNone;
  self.phase = phase;
  return ticks;
}

TICKPROF_NO_INSTRUMENT uint32_t tickprof::counters::extension::start() {
  Extension& self = own();
  const port::Mask before = port::mask();
  run();
  detail::state().now += catch_up();  // A meter may be running.
  self.unmatched = 0;
  port::unmask(before);
  return descriptor(unextended_bits(self));
}

#ifdef TICKPROF_COUNTER_IS_SYSTICK
TICKPROF_NO_INSTRUMENT void tickprof_systick_overflow(void) { serve(); }
#else
TICKPROF_NO_INSTRUMENT void tickprof_timer_overflow(void) { serve(); }
#endif

#endif
