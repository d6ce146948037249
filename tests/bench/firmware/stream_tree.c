// Streams EVENTS events of the call tree to the host, or just makes them when built for the host.
#include "call_tree.h"

#ifdef __linux__
__attribute__((no_instrument_function)) int main(void) { tree_run(EVENTS / kEventsPerRound); }
#else
#include <tickprof/tickprof.h>

#include "board.h"

#ifndef TICKPROF_COUNTER
// Uneven like a real clock, and far quicker to emulate.
unsigned QueryAndResetPerformanceCounter(void) {
  static uint32_t state;
  state = state * 1664525 + 1013904223;
  return 200 + (state >> 24);
}
#endif

TICKPROF_NO_INSTRUMENT int main(void) {
  enum { kBatch = 100000 };
  static uint32_t buffer[2 * kBatch];
  ReportTicksPerSecond(BOARD_TIMER_HZ);
  tickprof_start(buffer, sizeof buffer, TICKPROF_STREAM);
  for (unsigned made = 0; made < EVENTS; made += kBatch) {
    tree_run(kBatch / kEventsPerRound);
    tickprof_drain(board_write_log, NULL);
  }
  tickprof_stop();
  while (tickprof_drain(board_write_log, NULL)) {
  }
  return 0;
}
#endif
