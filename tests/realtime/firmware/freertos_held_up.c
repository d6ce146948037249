// `boss` keeps the scheduler suspended for 5 ms. After 2 of them an interrupt wakes four tasks, and
// the delay of a fifth ends.
#include <tickprof/tickprof.h>

#include "FreeRTOS.h"
#include "board.h"
#include "queue.h"
#include "task.h"

enum { kMillisecond = BOARD_TIMER_HZ / 1000 };

unsigned own_ticks, own_delays;  // Counted by the trace macros that the test defines.

static QueueHandle_t empty, full;
static TaskHandle_t notified_task, resumed_task;
static uint8_t item;

static void receiver(void* unused) {
  for ((void)unused;;) xQueueReceive(empty, &item, portMAX_DELAY);
}

static void sender(void* unused) {
  for ((void)unused;;) xQueueSend(full, &item, portMAX_DELAY);
}

static void notified(void* unused) {
  for ((void)unused;;) ulTaskNotifyTake(pdTRUE, portMAX_DELAY);
}

static void resumed(void* unused) {
  for ((void)unused;;) vTaskSuspend(NULL);
}

static void sleeper(void* unused) {
  for ((void)unused;;) vTaskDelay(12);
}

void Software0_IRQHandler(void) {
  xQueueSendFromISR(empty, &item, NULL);
  xQueueReceiveFromISR(full, &item, NULL);
  vTaskNotifyGiveFromISR(notified_task, NULL);
  xTaskResumeFromISR(resumed_task);
}

static void spin(uint32_t ticks) {
  for (const uint32_t began = board_timer_read(); board_timer_read() - began < ticks;) {
  }
}

static void boss(void* unused) {
  (void)unused;
  while (xTaskGetTickCount() < 10) {
  }
  vTaskSuspendAll();
  spin(2 * kMillisecond);
  board_irq_pend(0);
  spin(3 * kMillisecond);
  xTaskResumeAll();
  const unsigned ticks = own_ticks, delays = own_delays;
  tickprof_stop();
  board_print_value("own_ticks", ticks);
  board_print_value("own_delays", delays);
  tickprof_drain_all(board_write_log, NULL);
  board_exit(0);
}

int main(void) {
  static uint32_t buffer[2048];
  ReportTicksPerSecond(BOARD_TIMER_HZ);
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  empty = xQueueCreate(1, 1);
  full = xQueueCreate(1, 1);
  board_irq_enable(0, 3);
  xTaskCreate(receiver, "receiver", configMINIMAL_STACK_SIZE, NULL, 2, NULL);
  xTaskCreate(sender, "sender", configMINIMAL_STACK_SIZE, NULL, 2, NULL);
  xTaskCreate(notified, "notified", configMINIMAL_STACK_SIZE, NULL, 2, &notified_task);
  xTaskCreate(resumed, "resumed", configMINIMAL_STACK_SIZE, NULL, 2, &resumed_task);
  xTaskCreate(sleeper, "sleeper", configMINIMAL_STACK_SIZE, NULL, 2, NULL);
  xTaskCreate(boss, "boss", configMINIMAL_STACK_SIZE, NULL, 1, NULL);
  vTaskStartScheduler();
  return 1;
}
