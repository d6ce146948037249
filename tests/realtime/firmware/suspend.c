// `boss` suspends `worker` twice: while it is ready, and while it is preempted and holds a lock
// that `urgent` waits for.
#include <tickprof/task.h>

#include "recording.h"
#include "scripted_counter.h"

static const char boss[1], worker[1], urgent[1], lock[1];

__attribute__((noinline)) void job(uint32_t ticks) { work(ticks); }

TICKPROF_NO_INSTRUMENT static void use_lock(uint32_t action) {
  tickprof_kernel_event(lock, TICKPROF_KERNEL_SEMAPHORE | action);
}

TICKPROF_NO_INSTRUMENT int main(void) {
  tickprof_task_create(boss, "boss", 2, 0);
  tickprof_task_create(urgent, "urgent", 3, 0);
#ifndef NAMED_LATE
  tickprof_task_create(worker, "worker", 1, 0);
#endif
  tickprof_task_switch(boss);
  start_recording(1000000, TICKPROF_STREAM);
  tickprof_task_ready(worker);
  work(20);
  tickprof_task_wait(worker);
  work(5000);
  tickprof_task_ready(worker);
  work(7);
  tickprof_task_switch(worker);
  use_lock(TICKPROF_KERNEL_RECEIVE);
  job(30);

  tickprof_task_switch(urgent);
  use_lock(TICKPROF_KERNEL_BLOCK_ON_RECEIVE);
  tickprof_task_wait(urgent);
  tickprof_task_switch(boss);
  work(105);
  tickprof_task_wait(worker);
  work(1000);
  tickprof_task_ready(worker);
  work(3);
  tickprof_task_switch(worker);
  job(40);
  use_lock(TICKPROF_KERNEL_SEND);
  tickprof_task_wait(worker);
  tickprof_task_switch(urgent);
  use_lock(TICKPROF_KERNEL_RECEIVE);
#ifdef NAMED_LATE
  // Enough for the blocks above to leave first.
  for (int turn = 0; turn < 2000; ++turn) {
    job(1);
    while (tickprof_drain(board_write_log, NULL)) {
    }
  }
  tickprof_task_create(worker, "worker", 1, 0);
#endif
  write_log();
  return 0;
}
