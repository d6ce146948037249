// Calls whose entry or exit is not recorded. START begins the recording.

#include <setjmp.h>
#include <tickprof/task.h>
#include <tickprof/totals.h>
#include <tickprof/trigger.h>

#include "scripted_counter.h"

#ifndef START
#define START tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL)
#endif
#ifndef LAST_WAY
#define LAST_WAY 0
#endif

static uint32_t buffer[2048];
static int tasks[3];
static jmp_buf way_out;

volatile uint32_t scripted_pending_ticks;
static bool strikes_at_next_reading;

TICKPROF_NO_INSTRUMENT unsigned QueryAndResetPerformanceCounter(void) {
  const uint32_t ticks = scripted_pending_ticks;
  scripted_pending_ticks = 0;
  if (strikes_at_next_reading) board_irq_pend(0);
  strikes_at_next_reading = false;
  return ticks;
}

TICKPROF_NO_INSTRUMENT void Software0_IRQHandler(void) {
  board_print_value("recording in the interrupt", tickprof_is_recording());
}

void job(uint32_t ticks, int way);

// At the start, task 0 is in here once, with 100 ticks to go, and task 1 twice, with 200 each.
// NOLINTNEXTLINE(misc-no-recursion)
__attribute__((noinline)) void waits(int level) {
  if (level == 0) tickprof_task_switch(&tasks[1]);
  if (level < 2) {
    waits(level + 1);
  } else {
    START;
    tickprof_task_switch(&tasks[2]);
    work(9000);
    tickprof_task_switch(&tasks[1]);
  }
  if (level == 0) tickprof_task_switch(&tasks[0]);
  work(level == 0 ? 100 : 200);
}

TICKPROF_NO_INSTRUMENT static void abandon(bool by_deletion) {
  if (by_deletion) {
    tickprof_task_delete(&tasks[2]);
    tickprof_task_switch(&tasks[0]);
    // Not the wrapped longjmp: the recording is to see nothing but the deletion.
    __builtin_longjmp((void**)way_out, 1);
  }
  longjmp(way_out, 1);
}

// It is left by its task's deletion (way 1) or a jump (2), or is the target of one (3).
__attribute__((noinline)) void job(uint32_t ticks, int way) {
  if (way == 3 && setjmp(way_out) == 0) abandon(false);
  work(ticks);
  if (way == 1 || way == 2) abandon(way == 1);
}

__attribute__((noinline)) void successor(void) { work(5000); }

TICKPROF_NO_INSTRUMENT int main(void) {
  board_irq_enable(0, 1);
  waits(0);

  tickprof_task_create(&tasks[2], "first", 1, 0);
  tickprof_task_switch(&tasks[2]);
  if (__builtin_setjmp((void**)way_out) == 0) job(30, 1);
  tickprof_task_create(&tasks[2], "second", 1, 0);
  tickprof_task_switch(&tasks[2]);
  successor();
#ifdef JUMPS
  if (setjmp(way_out) == 0) job(0, 2);
#endif
  board_print_value("triggered early", tickprof_has_triggered());
  job(700, LAST_WAY);
  board_print_value("triggered", tickprof_has_triggered());

  strikes_at_next_reading = true;
  tickprof_stop();
  while (tickprof_drain(board_write_log, NULL)) {
  }
  return 0;
}
