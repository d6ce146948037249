#include "calibration.h"

#include "../../hal/counters/common/laps.h"
#include "records.h"

#define TICKPROF_SUBJECT TICKPROF_NO_INSTRUMENT __attribute__((noinline))

namespace tickprof::detail {
namespace {

/// The plugins pass no call site.
TICKPROF_INLINE void* no_site() {
  void* value;
  asm volatile("" : "=r"(value));
  return value;
}

TICKPROF_INLINE void place(State& s, Subject subject) {
  s.key = key_of(s, port::link_address(reinterpret_cast<void*>(subject)), port::context());
}

#ifndef TICKPROF_PORT_WRITES_ESCAPES
/// Any event can be sent the long way. It also writes the Gap word if its counter subtracts
/// State::now from a register.
TICKPROF_INLINE void feign_gap(State& s) {
  s.limit = nullptr;
  const uint32_t descriptor = s.buffer->session.counter;
  if ((descriptor >> 8 & 0xFF) == 32 &&
      (!counter::kCallsOut || (descriptor & format::kCounterIsDefault) != 0)) {
    s.now -= counter::time_of(format::kDeltaMask + 1) - counter::time_of(0);
#ifdef TICKPROF_DEFAULT_SEES_LAPS
    counter::laps::last_count() -= format::kDeltaMask + 1;
#endif
  }
}
#endif

TICKPROF_INLINE void time_round(State& s, Subject subject, Meets condition, Timing& sum) {
  const port::Mask before = port::mask();
  position(s).sequence = 0;
  s.limit = s.sink == nullptr ? s.block + format::kBlockHeaderWords + 5 : nullptr;
  s.cursor = s.block + (condition == Meets::kNewBlock ? s.buffer->block_words - 2
                                                      : format::kBlockHeaderWords);
  go_live(s);
  if (condition != Meets::kNewPlace) {
    place(s, subject);
  }
  read_ticks(s);
  const uint32_t start = counter::time_of(s.now);
  if (condition == Meets::kGap) {
#ifdef TICKPROF_PORT_WRITES_ESCAPES
    port::feign_gap(s, s.buffer->session.counter);
#else
    feign_gap(s);
#endif
  }
  subject(reinterpret_cast<void*>(subject));
  const uint32_t last_reading = counter::time_of(s.now);
  read_ticks(s);
  sum.before += last_reading - start;
  sum.after += counter::time_of(s.now) - last_reading;
  go_quiet(s);
  port::unmask(before);
}

/// Noise can make a difference of two sums negative.
TICKPROF_NO_INSTRUMENT __attribute__((noinline)) uint16_t extra_cost(uint32_t ticks) {
  constexpr int32_t kMost = UINT16_MAX;
  int32_t cost = static_cast<int32_t>(ticks) >> (kRoundsLog2 - format::kExtraCostFractionBits);
  cost = cost < 0 ? 0 : cost;
  return static_cast<uint16_t>(cost > kMost ? kMost : cost);
}

#if TICKPROF_PROBES == 2 && !defined(TICKPROF_PORT_IS_HOST) && !defined(TICKPROF_PORT)

constexpr unsigned kTurnsLog2 = 3;

// The loop makes them long enough for a coarse counter.
#define TICKPROF_LOOP_SUBJECT(name, text)                       \
  TICKPROF_SUBJECT void* name(void* self) {                     \
    for (uint32_t left = 1U << kTurnsLog2; left != 0; --left) { \
      asm volatile(text : "+r"(self), "+r"(left)::"cc");        \
    }                                                           \
    return self;                                                \
  }

TICKPROF_LOOP_SUBJECT(empty_loop, "")
TICKPROF_LOOP_SUBJECT(sixteen_instructions, ".rept 16\n add %0, %0, %0\n .endr")
#ifdef __arm__
TICKPROF_LOOP_SUBJECT(thirty_two_words, ".rept 4\n push {r0-r3}\n pop {r0-r3}\n .endr")
#endif

/// With these the decoder gives a prologue and an epilogue their time.
TICKPROF_INLINE void calibrate_code(format::Costs& costs) {
  // extra_cost() gives quarters of a tick a round, which are 1/256 ticks for 1/64 of a round.
  static_assert(format::kCostFractionBits - format::kExtraCostFractionBits == kTurnsLog2 + 3);
  const uint32_t empty = whole(time_calls(empty_loop));
  const uint32_t instructions = whole(time_calls(sixteen_instructions)) - empty;
  costs.instruction = extra_cost(static_cast<int32_t>(instructions) >> 1);
#ifdef __arm__
  const uint32_t words = (whole(time_calls(thirty_two_words)) - empty) * 2 - instructions;
  costs.word = extra_cost(static_cast<int32_t>(words) >> 3);
#endif
}

#else

TICKPROF_INLINE void calibrate_code(format::Costs& /*costs*/) {}

#endif

TICKPROF_HOT void ignore_call(uint32_t /*function*/, format::CallKind /*kind*/,
                              uint32_t /*ticks*/) {}

}  // namespace

TICKPROF_SUBJECT void* plain_subject(void* self) { return self; }

TICKPROF_SUBJECT void* probed_subject(void* self) {
  __cyg_profile_func_enter(self, no_site());
  __cyg_profile_func_exit(self, no_site());
  return self;
}

TICKPROF_SUBJECT void* entry_subject(void* self) {
  __cyg_profile_func_enter(self, no_site());
  return self;
}

__attribute__((used)) const Subjects tickprof_subjects = {entry_subject, probed_subject,
                                                          TICKPROF_PROBES & ~format::kAfterLinking};

TICKPROF_SUBJECT void* record_subject(void* self) {
  log(format::kHeartbeat);
  return self;
}

TICKPROF_SUBJECT void* value_subject(void* self) {
  log<kPlaced>(format::kUnsignedValue, 0U, 0U);
  return self;
}

TICKPROF_NO_INSTRUMENT __attribute__((noinline)) Timing time_calls(Subject subject,
                                                                   Meets condition) {
  Timing sum = {0, 0};
  asm("" : "+r"(subject));  // So that each is called in the same way.
  for (uint32_t round = 1U << kRoundsLog2; round != 0; --round) {
    // A coarse counter's rounding evens out only if the rounds fall at all phases of its tick.
    // Pauses that shrink evenly add up to squares, which fall at only a few.
    for (uint32_t pause = round ^ (round >> 2); pause != 0; --pause) {
      asm volatile("");
    }
    time_round(state(), subject, condition, sum);
  }
  return sum;
}

TICKPROF_NO_INSTRUMENT void calibrate_values() {
  state().buffer->session.costs.record =
      extra_cost(whole(time_calls(value_subject)) - whole(time_calls(subjects().entry)));
}

TICKPROF_NO_INSTRUMENT void calibrate(State& s) {
  format::Costs& costs = s.buffer->session.costs;
  const Timing ordinary = time_calls(subjects().entry);
  const Timing moved = time_calls(subjects().entry, Meets::kNewPlace);
  costs.where = extra_cost(moved.before - ordinary.before);
  costs.after_where = extra_cost(moved.after - ordinary.after);
  const uint32_t gap = time_calls(subjects().entry, Meets::kGap).after - ordinary.after;
  costs.gap = extra_cost(gap);
  costs.block = extra_cost(whole(time_calls(subjects().entry, Meets::kNewBlock)) - whole(ordinary));
  costs.record = extra_cost(whole(time_calls(record_subject)) - whole(ordinary));
  const Timing probed = time_calls(subjects().probed);
  // An emulator's counter can be so fast that even this exit needs a Gap word.
  const bool has_gap = static_cast<int32_t>(probed.before - ordinary.before) >>
                       (kRoundsLog2 + format::kDeltaBits) > 0;
  costs.event = (whole(probed) - (has_gap ? gap : 0) - whole(time_calls(plain_subject)))
                << (format::kCostFractionBits - kRoundsLog2 - 1);
  calibrate_code(costs);
  costs.probes = subjects().probes | kMaskBit | (s.sink != nullptr ? format::kProbesAreWatched : 0);
}

TICKPROF_NO_INSTRUMENT uint32_t measure_pace(State& s) {
#ifdef TICKPROF_PORT_IS_HOST
  return 0;  // These probes would pass for a signal handler's, and no clock changes here.
#endif
  static constexpr Sink kNowhere = {ignore_call, nullptr};
  const Sink* const sink = s.sink;
  uint32_t* const limit = s.limit;
  const uint32_t key = s.key;
  s.sink = &kNowhere;
  s.limit = nullptr;
  place(s, probed_subject);
  read_ticks(s);
  const uint32_t start = counter::time_of(s.now);
  for (int round = 0; round < 3; ++round) {
    probed_subject(reinterpret_cast<void*>(&probed_subject));
  }
  s.sink = sink;
  s.limit = limit;
  s.key = key;
  const uint32_t ticks = counter::time_of(s.now) - start;
  return ticks < UINT16_MAX ? ticks + 1 : UINT16_MAX;
}

}  // namespace tickprof::detail
