// Asks the meter for an event, and for none.
#include <tickprof/stopwatch.h>

#include "board.h"

int main(void) {
  static const uint16_t kEvents[] = {TICKPROF_EVENT_INSTRUCTIONS};
  static tickprof_meter meter;
  board_print_value("counts_events", tickprof_meter_init(&meter, kEvents, 1));
  board_print_value("counts_ticks", tickprof_meter_init(&meter, NULL, 0));
  return 0;
}
