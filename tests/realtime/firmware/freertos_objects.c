// Each kind of object for 20 rounds of 5 ticks, or with HANG a deadlock that outlasts the ring.
#include "FreeRTOS.h"
#include "event_groups.h"
#include "recording.h"
#include "semphr.h"
#include "task.h"
#include "timers.h"

unsigned own_events;  // For trace macros that a test defines.

static QueueHandle_t samples;
static EventGroupHandle_t flags;
static SemaphoreHandle_t locks[2];
static TaskHandle_t listener;

static void blink(TimerHandle_t timer) {
  (void)timer;
  xEventGroupSetBits(flags, 1);
}

static void produce(void* unused) {
  (void)unused;
  for (int round = 0; round < 20; ++round) {
    vTaskDelay(5);
    for (int i = 0; i < 3; ++i) xQueueSend(samples, &i, 0);
    xTaskNotifyGive(listener);
  }
  vTaskDelay(1);
  board_print_value("own_events", own_events);
  write_log();
  board_exit(0);
}

static void consume(void* unused) {
  (void)unused;
  for (int sample = 0;;) xQueueReceive(samples, &sample, portMAX_DELAY);
}

static void listen(void* unused) {
  (void)unused;
  for (;;) ulTaskNotifyTake(pdTRUE, 3);
}

static void follow(void* unused) {
  (void)unused;
  for (;;) xEventGroupWaitBits(flags, 1, pdTRUE, pdTRUE, portMAX_DELAY);
}

static void hang(void* first) {
  xSemaphoreTake(first, portMAX_DELAY);
  vTaskDelay(1);
  xSemaphoreTake(locks[first == locks[0]], portMAX_DELAY);
}

// In V9 the kernel lacks stream buffers. This does as V11's do.
typedef struct {
  size_t bytes;
} Stream;
#define prvBytesInBuffer(stream) ((stream)->bytes)
static Stream uart;
static TaskHandle_t reader;

static void read_stream(void* unused) {
  (void)unused;
  for (Stream* const pxStreamBuffer = &uart;;) {
    traceBLOCKING_ON_STREAM_BUFFER_RECEIVE(pxStreamBuffer);
    xTaskNotifyWait(0, 0, NULL, portMAX_DELAY);
    uart.bytes = 0;
    traceSTREAM_BUFFER_RECEIVE(pxStreamBuffer, 10);
  }
}

static void write_stream(void* unused) {
  (void)unused;
  for (Stream* const pxStreamBuffer = &uart;;) {
    vTaskDelay(25);
    uart.bytes = 10;
    traceSTREAM_BUFFER_SEND(pxStreamBuffer, 10);
    xTaskNotify(reader, 0, eNoAction);
  }
}

int main(void) {
  enum { kStack = configMINIMAL_STACK_SIZE };
  samples = xQueueCreate(8, sizeof(int));
  vQueueAddToRegistry(samples, "samples");
  flags = xEventGroupCreate();
  tickprof_object_name(flags, "flags");
  tickprof_object_name(&uart, "uart");
  xTimerStart(xTimerCreate("blink", 10, pdTRUE, NULL, blink), 0);
  xTaskCreate(produce, "producer", kStack, NULL, 3, NULL);
  xTaskCreate(consume, "consumer", kStack, NULL, 1, NULL);
  xTaskCreate(listen, "listener", kStack, NULL, 2, &listener);
  xTaskCreate(follow, "follower", kStack, NULL, 2, NULL);
  xTaskCreate(read_stream, "reader", kStack, NULL, 2, &reader);
  xTaskCreate(write_stream, "writer", kStack, NULL, 1, NULL);
  for (int i = 0; HANG && i < 2; ++i) {
    locks[i] = xSemaphoreCreateMutex();
    vQueueAddToRegistry(locks[i], i == 0 ? "A" : "B");
    xTaskCreate(hang, i == 0 ? "left" : "right", kStack, locks[i], 2, NULL);
  }
  static uint32_t ring[1200];
  ReportTicksPerSecond(BOARD_TIMER_HZ);
  HANG ? tickprof_start(ring, sizeof ring, TICKPROF_RING)
       : tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  vTaskStartScheduler();
  return 1;
}
