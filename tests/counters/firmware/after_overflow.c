// The same empty function twice in SysTick's handler: once as the first probes after the overflow
// has been served, and once later.
#include <tickprof/overflow.h>

#include "log.h"
#include "spin.h"

static uint32_t buffer[4096];
static volatile uint32_t overflows;

NOINLINE static void first(void) { __asm__ volatile("nop"); }
NOINLINE static void later(void) { __asm__ volatile("nop"); }
NOINLINE static void settle(void) { spin(1); }

TICKPROF_NO_INSTRUMENT void SysTick_Handler(void) {
  settle();
  tickprof_systick_overflow();
  first();
  later();
  overflows = overflows + 1;
}

TICKPROF_NO_INSTRUMENT int main(void) {
  BOARD_REGISTER(0xE000E014) = 3000;
  BOARD_REGISTER(0xE000E018) = 0;
  BOARD_REGISTER(0xE000E010) = 7;
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  for (overflows = 0; overflows < 20;) {
  }
  stop_and_drain();
  return 0;
}
