// `worker` is busy for 2.5 ms in every 10, on a kernel that carries probes too.
#include <tickprof/tickprof.h>

#include "FreeRTOS.h"
#include "board.h"
#include "task.h"

unsigned own_starts;

__attribute__((noinline)) void job(void) {
  for (const uint32_t from = board_timer_read();
       board_timer_read() - from < BOARD_TIMER_HZ / 400;) {
  }
}

static void worker(void* unused) {
  (void)unused;
  for (int round = 0; round < 10; ++round) {
    job();
    vTaskDelay(8);
  }
  tickprof_stop();
  while (tickprof_drain(board_write_log, NULL)) {
  }
  board_print_value("own_starts", own_starts);
  board_exit(0);
}

int main(void) {
  static uint32_t buffer[200000];
  xTaskCreate(worker, "worker", configMINIMAL_STACK_SIZE, NULL, 1, NULL);
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  vTaskStartScheduler();
  return 1;
}
