// What a probe costs with the counter in use: a function with probes is timed beside one without.

#include <tickprof/detail/recorder.h>

namespace tickprof::detail {
namespace {

constexpr uint32_t kRounds = 1U << kCalibrationRoundsLog2;

/// In kMoves the entry leaves the fast path before reading the counter, as in a new context.
enum Trial : uint32_t { kOpensBlock, kOrdinary, kMoves, kPlain };

/// A value that takes no instruction to make: the plugins pass no call site.
TICKPROF_INLINE void* anything() {
  void* value;
  asm volatile("" : "=r"(value));
  return value;
}

/// Its call sites cost what a typical function's do: one argument each, and a result to keep.
TICKPROF_NO_INSTRUMENT __attribute__((noinline)) void* probed(void* self) {
  __cyg_profile_func_enter(self, anything());
  __cyg_profile_func_exit(self, anything());
  return self;
}

TICKPROF_NO_INSTRUMENT __attribute__((noinline)) void* plain(void* self) { return self; }

/// Interrupts are masked for one round at a time, so they neither wait long nor add to the result.
TICKPROF_INLINE uint32_t time_round(State& s, uint32_t trial) {
  // Volatile, so that each trial is called in the same way.
  void* (*volatile const subject)(void*) = trial == kPlain ? plain : probed;
  const port::Mask before = port::mask();
  position(s).sequence = 0;
  s.cursor = s.block + format::kBlockHeaderWords;
  if (trial == kOpensBlock) {
    close_block(s);
  }
  open_gate(s);
  if (trial != kMoves) {
    s.key = key_of(port::link_address(reinterpret_cast<void*>(&probed)), port::context());
  }
  read_ticks(s);
  const uint32_t start = counter::time_of(s.now);
  subject(reinterpret_cast<void*>(&probed));
  read_ticks(s);
  const uint32_t ticks = counter::time_of(s.now) - start;
  shut_gate(s);
  port::unmask(before);
  return ticks;
}

TICKPROF_NO_INSTRUMENT __attribute__((noinline)) uint32_t time_trial(State& s, uint32_t trial) {
  uint32_t sum = 0;
  for (uint32_t round = kRounds; round != 0; --round) {
    // A coarse counter's rounding evens out only if the rounds fall at all phases of its tick.
    for (uint32_t pause = round; pause != 0; --pause) {
      asm volatile("");
    }
    sum += time_round(s, trial);
  }
  return sum;
}

/// `ticks` is the difference of two sums over the rounds, which noise can make negative.
TICKPROF_INLINE uint16_t short_cost(uint32_t ticks) {
  constexpr int32_t kMost = UINT16_MAX;
  int32_t cost =
      static_cast<int32_t>(ticks) >> (kCalibrationRoundsLog2 - format::kShortCostFractionBits);
  cost = cost < 0 ? 0 : cost;
  cost = cost > kMost ? kMost : cost;
  return static_cast<uint16_t>(cost);
}

}  // namespace

TICKPROF_NO_INSTRUMENT void calibrate(State& s) {
  // The first opens the block that the others write to.
  const uint32_t opens_block = time_trial(s, kOpensBlock);
  const uint32_t ordinary = time_trial(s, kOrdinary);
  const uint32_t moves = time_trial(s, kMoves);
  s.limit = nullptr;  // Both events now leave after reading the counter, as after a long gap.
  const uint32_t with_one_escape = (time_trial(s, kOrdinary) + ordinary) / 2;
  const uint32_t probes = ordinary - time_trial(s, kPlain);
  close_block(s);

  constexpr uint32_t kScale = (1U << format::kCostFractionBits) / kRounds;
  format::Session& session = s.buffer->session;
  session.probe_cost = probes * (kScale / 2);
  session.escape_cost = short_cost(with_one_escape - ordinary);
  session.where_cost = short_cost(moves - with_one_escape);
  session.block_cost = (opens_block - ordinary) * kScale;
}

}  // namespace tickprof::detail
