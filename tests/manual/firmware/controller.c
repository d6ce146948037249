// A firmware with the functions, tasks, interrupts and messages that the manual's commands name.
// Its tasks share one stack, and so switch only in main().

#include <tickprof/data.h>
#include <tickprof/task.h>
#include <tickprof/trigger.h>

#include "board.h"

#define APART __attribute__((noinline))

enum { kFrames = 20, kMicrosecond = BOARD_TIMER_HZ / 1000000 };

static char logger, control, idle;
static volatile uint32_t frames;

BOARD_INLINE void spin(uint32_t microseconds) {
  const uint32_t start = board_timer_read();
  while (board_timer_read() - start < microseconds * kMicrosecond) {
  }
}

APART void parse(void) { spin(80); }
APART void uart_send(void) { spin(30); }

APART void handle_frame(void) {
  parse();
  uart_send();
}

APART void control_loop(void) {
  handle_frame();
  TICKPROF_UINT("frames", frames);
}

void TIM2_IRQHandler(void) {
  board_alarm_acknowledge();
  tickprof_message(0, 0x120, TICKPROF_RECEIVED, 8);
  tickprof_task_ready(&control);
  ++frames;
}
void Alarm_IRQHandler(void) __attribute__((weak, alias("TIM2_IRQHandler")));

void Software0_IRQHandler(void) { tickprof_task_ready(&control); }

TICKPROF_NO_INSTRUMENT int main(void) {
  static uint32_t buffer[4096];
  tickprof_task_create(&logger, "logger", 1, 0);
  tickprof_task_create(&control, "control", 2, 0);
  tickprof_task_create(&idle, "IDLE", 0, TICKPROF_TASK_IDLE);
  board_irq_enable(0, 1);
  ReportTicksPerSecond(BOARD_TIMER_HZ);
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);

  tickprof_task_switch(&logger);
  spin(305);
  board_irq_pend(0);
  spin(100);
  tickprof_task_wait(&logger);

  board_alarm_start(BOARD_ALARM_HZ / 1000, true);
  for (uint32_t handled = 0; handled < kFrames; ++handled) {
    tickprof_task_switch(&idle);
    while (frames == handled) {
    }
    tickprof_task_switch(&control);
    if (handled == kFrames / 2) tickprof_trigger();
    control_loop();
    tickprof_task_wait(&control);
  }
  board_alarm_stop();

  tickprof_stop();
  while (tickprof_drain(board_write_log, NULL)) {
  }
  return 0;
}
