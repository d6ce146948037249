// A thousand steps of 10 ticks, of which step 600 takes 500 and calls fault(). SETUP arms a
// trigger.

#include <tickprof/data.h>
#include <tickprof/trigger.h>

#include "call_site.h"
#include "scripted_counter.h"

#ifndef MODE
#define MODE TICKPROF_UNTIL_FULL
#endif
#ifndef SETUP
#define SETUP
#endif

static uint32_t buffer[512];

__attribute__((noinline)) void before(void) { work(10); }
__attribute__((noinline)) void after(void) { work(10); }
__attribute__((noinline)) void finish(void) { work(1); }

__attribute__((noinline)) void fault(void) {
#ifdef REQUEST
  tickprof_trigger();
#endif
  work(500);
}

__attribute__((noinline)) void step(int number) {
#ifdef CALL_SITE
  if (number == 600) FROM_ITS_SITE(fault, fault());
#else
  if (number == 600) fault();
#endif
  if (number < 600) before();
  if (number > 600) after();
  if (number == 605) finish();
}

TICKPROF_NO_INSTRUMENT int main(void) {
  SETUP;
  if (!tickprof_start(buffer, sizeof buffer, MODE)) return 1;
  for (int number = 0; number < 1000; ++number) {
#ifdef CLEAR_AT
    if (number == CLEAR_AT) tickprof_trigger_clear();
#endif
#ifdef HEARTBEAT
    tickprof_heartbeat();
#endif
#ifdef VALUES
    for (int i = 0; i < 9; ++i) TICKPROF_INT("number", number);
#endif
    step(number);
    if (MODE == TICKPROF_STREAM) tickprof_drain(board_write_log, NULL);
  }
  board_print_value("triggered", tickprof_has_triggered());
  board_print_value("recording", tickprof_is_recording());
  tickprof_stop();
  while (tickprof_drain(board_write_log, NULL)) {
  }
  return 0;
}
