// A loop that does nine tenths of the work itself, and is open at the start and at the end.
#include "recording.h"
#include "scripted_counter.h"

static const tickprof_mode mode = MODE;

APART void blink(void) { work(100); }

APART void superloop(void) {
  if (mode != TICKPROF_RING) begin(mode);
  for (int i = 0; i < 5000; ++i) {
    work(900);
    blink();
  }
  finish();
}

int main(void) {
  mode == TICKPROF_RING ? begin(mode) : blink();
  superloop();
}
