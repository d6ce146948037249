// Samples in a task that runs from before the start, recovered as after a reset.

#include <tickprof/flight.h>
#include <tickprof/sampling.h>
#include <tickprof/task.h>

#include "workload.h"

static uint32_t buffer[1024];
static uint32_t left_behind[1024];
static int task;

TICKPROF_NO_INSTRUMENT int main(void) {
  tickprof_sampling_enable(100);
  tickprof_task_create(&task, "worker", 1, 0);
  tickprof_task_switch(&task);
  tickprof_start(buffer, sizeof buffer, TICKPROF_RING);
  for (int i = 0; i < 10; ++i) round_of_work();
  board_interrupts_mask();
  for (int i = 0; i < 1024; ++i) left_behind[i] = buffer[i];
  tickprof_stop();
  if (!tickprof_recover(left_behind, sizeof left_behind)) return 1;
  while (tickprof_drain(board_write_log, NULL)) {
  }
  return 0;
}
