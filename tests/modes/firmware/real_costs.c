// Functions of 200 instructions, timed by the board's timer. START begins the recording.

#include <tickprof/data.h>
#include <tickprof/totals.h>
#include <tickprof/trigger.h>

#include "board.h"
#include "call_site.h"

#ifndef START
#define START tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL)
#endif

static uint32_t buffer[8192];
static volatile int last;

// The store tells the functions apart, so that the compiler keeps each.
BOARD_INLINE void spin(int number) {
  uint32_t turns = 98;
  __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(turns)::"cc");
  last = number;
}

#define DEFINE(n) \
  __attribute__((noinline)) void plain##n(void) { spin(n); }
#ifdef CALL_SITES
#define CALL(n) FROM_ITS_SITE(plain##n, plain##n());
#else
#define CALL(n) plain##n();
#endif
#define TEN(DO, n) \
  DO(n##0) DO(n##1) DO(n##2) DO(n##3) DO(n##4) DO(n##5) DO(n##6) DO(n##7) DO(n##8) DO(n##9)
#define ALL(DO) TEN(DO, 1) TEN(DO, 2) TEN(DO, 3) TEN(DO, 4)

ALL(DEFINE)

__attribute__((noinline)) void with_value(void) {
  spin(1);
  TICKPROF_UINT("value", 1);
}

void Software0_IRQHandler(void) { spin(2); }

__attribute__((noinline)) void interrupted(void) {
  spin(3);
  board_irq_pend(0);
}

TICKPROF_NO_INSTRUMENT int main(void) {
  board_irq_enable(0, 1);
  START;
  for (int round = 0; round < 20; ++round) {
    ALL(CALL)
    with_value();
    interrupted();
  }
  tickprof_stop();
  while (tickprof_drain(board_write_log, NULL)) {
  }
  return 0;
}
