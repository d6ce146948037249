// The main stack goes deepest in an interrupt on top of a recursion. Two tasks' stacks are only
// written to. With DUMP the recording is never stopped.
#include <tickprof/memory.h>
#include <tickprof/task.h>

#include "board.h"

#define NOINLINE __attribute__((noinline))

extern char board_stack_top[];
static uint32_t roomy[100], tight[100], buffer[400];
static uintptr_t lowest;

NOINLINE void format_line(void) {
  volatile char line[1200];
  for (unsigned i = 0; i < sizeof line; ++i) line[i] = 0;
  lowest = (uintptr_t)line;
}

void Software0_IRQHandler(void) {
  format_line();
  __asm__ volatile("");
}

NOINLINE void descend(int levels) {
  volatile char local[200];
  local[0] = 1;
  levels > 1 ? descend(levels - 1) : board_irq_pend(0);
  local[1] = local[0];
}

#ifdef VAST
static uint32_t vast[8000];
static volatile uint32_t alarms;

TICKPROF_NO_INSTRUMENT void Alarm_IRQHandler(void) {
  board_alarm_acknowledge();
  ++alarms;
}
#endif

NOINLINE void shallow(void) { __asm__ volatile(""); }

int main(void) {
  tickprof_task_create(roomy, "roomy", 1, 0);
  tickprof_stack_add(roomy, roomy, sizeof roomy, sizeof roomy - 64, 0xEF);
  tickprof_start(buffer, sizeof buffer, MODE);
  tickprof_task_create(tight, "tight", 1, 0);
  tickprof_stack_add(tight, tight, sizeof tight, sizeof tight - 64, 0xA5);
  board_irq_enable(0, 1);
  descend(3);
  board_print_value("depth", (uintptr_t)board_stack_top - lowest);
#ifdef FLOOD
  for (int i = 0; i < 2000; ++i) shallow();
#endif
  roomy[60] = 0;
  tight[5] = 0;
#ifdef VAST
  tight[0] = 0;
  tickprof_task_create(vast, "vast", 1, 0);
  tickprof_stack_add(vast, vast, sizeof vast, sizeof vast, 0xA5);
  vast[7000] = 0;
  board_alarm_start(1000, true);
  const uint32_t began = board_timer_read();
  tickprof_stop();
  board_alarm_stop();
  board_print_value("alarms_due", (board_timer_read() - began) / 1000);
  board_print_value("alarms", alarms);
#endif
#ifdef DUMP
  for (int i = 0; i < 4 * 3 * 2; ++i) tickprof_stacks_tick();
  board_write_file("profile.tplog", buffer, sizeof buffer);
#else
  tickprof_stop();
  tickprof_drain_all(board_write_log, NULL);
#endif
  return 0;
}
