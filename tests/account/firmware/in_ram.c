// A function in RAM, which the defaults leave without probes. With IN_VECTORS or INSTALLED it is an
// interrupt's handler; else it is only called.
#include "recording.h"

static volatile uint32_t result;

#ifdef IN_VECTORS
#define filter Software0_IRQHandler
#endif

BOARD_RAM_FUNCTION void filter(void) {
  for (int i = 0; i < 100; ++i) result = result + 1;
}

APART void install(void (*handler)(void)) { BOARD_REGISTER(0x20300000) = (uintptr_t)handler; }

APART void work(void) {
#ifdef IN_VECTORS
  board_irq_pend(0);
#else
  filter();
#endif
  result = 0;
}

TICKPROF_NO_INSTRUMENT int main(void) {
#ifdef INSTALLED
  install(filter);
#endif
  board_irq_enable(0, 1);
  begin(TICKPROF_UNTIL_FULL);
  for (int i = 0; i < 10; ++i) work();
  finish();
}
