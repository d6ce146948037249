// The core's 64-bit counter is moved on by a whole lap of its lower half, as a long wait would.
#include "log.h"
#include "spin.h"

BOARD_INLINE void skip(uint64_t ticks) {
#ifdef __aarch64__
  uint64_t count = 0;
  __asm__ volatile("mrs %0, pmccntr_el0" : "=r"(count));
  __asm__ volatile("msr pmccntr_el0, %0\n isb" ::"r"(count + ticks));
#else
  uint32_t high = 0;
  __asm__ volatile("csrr %0, mcycleh" : "=r"(high));
  __asm__ volatile("csrw mcycleh, %0" ::"r"(high + (uint32_t)(ticks >> 32)));
#endif
}

NOINLINE void before(void) { spin(1000); }
NOINLINE void after(void) { spin(1000); }

NOINLINE void waits_for_a_lap(void) {
  spin(5000);
  skip(1ULL << 32);
}

/// QEMU counts 64 ticks for each instruction, so the lower half wraps in one of these calls.
NOINLINE void wraps(void) { spin(1U << 22); }

TICKPROF_NO_INSTRUMENT int main(void) {
  static uint32_t buffer[512];
  skip(3ULL << 32);
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  before();
  waits_for_a_lap();
  after();
  for (int i = 0; i < 9; ++i) wraps();
  stop_and_drain();
  return 0;
}
