// Calls of known length, which the counter's overflow interrupt strikes again and again.
#include "log.h"
#include "spin.h"
#include "timers.h"

NOINLINE void lengthy(void) { spin(200000); }
NOINLINE void brief(void) { spin(100); }

NOINLINE void busy(void) {
  for (int i = 0; i < 500; ++i) brief();
}

TICKPROF_NO_INSTRUMENT int main(void) {
  set_up_timer();
#ifdef BEGINS_MASKED
  board_interrupts_mask();
#endif
  tickprof_begin(BOARD_CLOCK_HZ);
  board_interrupts_unmask();
  busy();
  for (int i = 0; i < 3; ++i) lengthy();
  stop_and_drain();
  return 0;
}
