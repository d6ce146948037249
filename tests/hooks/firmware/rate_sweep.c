// Moves an interrupt that opens a block across a change of the clock. The millisecond that follows
// must be converted at the new rate, whichever block it falls in.
#include "recording.h"
#include "strike.h"

static volatile bool is_done, has_struck, struck_after;

__attribute__((noinline)) static void in_interrupt(void) { __asm__ volatile(""); }
__attribute__((noinline)) static void millisecond(uint32_t hertz) { work(hertz / 1000); }

TICKPROF_NO_INSTRUMENT void STRIKE_HANDLER(void) {
  acknowledge();
  tickprof_flush();
  in_interrupt();
  struck_after = is_done;
  has_struck = true;
}

TICKPROF_NO_INSTRUMENT int main(void) {
  acknowledge();
  begin();
  uint32_t delay = 2;
  for (; !struck_after; ++delay) {
    const uint32_t hertz = delay % 2 == 0 ? 2000000 : 1000000;
    is_done = has_struck = false;
    arm(delay);
    ReportTicksPerSecond(hertz);
    is_done = true;
    while (!has_struck) {
    }
    millisecond(hertz);
    drain();
  }
  board_print_value("changes", delay - 2);
  return finish();
}
