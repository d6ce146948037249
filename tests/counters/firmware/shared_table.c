// Both cores of the AN521 use one vector table in RAM, and only the first records.
#include "cores/cortex_m.h"
#include "log.h"

#define VTOR BOARD_REGISTER(0xE000ED08)

static __attribute__((aligned(1024))) uintptr_t table[16];
static volatile uint32_t ticks[2];

TICKPROF_NO_INSTRUMENT void SysTick_Handler(void) { ++ticks[board_core_id()]; }

TICKPROF_NO_INSTRUMENT static void start_ticks(void) {
  VTOR = (uintptr_t)table;
  SYSTICK_RELOAD = 49999;
  SYSTICK_CONTROL = 7;
}

TICKPROF_NO_INSTRUMENT static void second_core(void) {
  start_ticks();
  for (;;) __asm__ volatile("yield");
}

TICKPROF_NO_INSTRUMENT int main(void) {
  for (unsigned i = 0; i < 16; ++i) table[i] = BOARD_REGISTER(VTOR + 4 * i);
  start_ticks();
  tickprof_begin(BOARD_CLOCK_HZ);
  board_start_second_core(second_core);
  while (ticks[1] < 10) __asm__ volatile("yield");
  tickprof_stop();
  board_print_value("ticks", ticks[1]);
  return 0;
}
