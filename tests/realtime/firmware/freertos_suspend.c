// `boss` suspends `worker`, which is ready, and resumes it 10 ms later, just before it sleeps.
#include <tickprof/tickprof.h>

#include "FreeRTOS.h"
#include "board.h"
#include "task.h"

static TaskHandle_t worker_task;

static void worker(void* unused) {
  (void)unused;
  tickprof_stop();
  while (tickprof_drain(board_write_log, NULL)) {
  }
  board_exit(0);
}

static void boss(void* unused) {
  (void)unused;
  vTaskSuspend(worker_task);
  vTaskDelay(10);
  vTaskResume(worker_task);
  for (;;) vTaskDelay(10);
}

int main(void) {
  static uint32_t buffer[1024];
  ReportTicksPerSecond(BOARD_TIMER_HZ);
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  xTaskCreate(worker, "worker", configMINIMAL_STACK_SIZE, NULL, 1, &worker_task);
  xTaskCreate(boss, "boss", configMINIMAL_STACK_SIZE, NULL, 2, NULL);
  vTaskStartScheduler();
  return 1;
}
