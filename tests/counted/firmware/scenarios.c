// Counting under all that could upset it. SCENARIO names the function to run.
#include <tickprof/totals.h>
#include <tickprof/trigger.h>

#include "counted.h"

#ifndef LONG_CALLS
#define LONG_CALLS 0
#endif

volatile uint32_t sink;
static volatile uint32_t alarms;

SMALL void step(void) { sink += 3; }

UNPROBED static void steps(int count) {
  while (count-- > 0) step();
}

// Its period drifts, so that it strikes at every instruction of the countdown and of a timed call.
UNPROBED void Alarm_IRQHandler(void) {
  board_alarm_acknowledge();
  step();
  step();
  board_alarm_start(600 + ++alarms % 61, false);
}

UNPROBED void interrupted(void) {
  begin(TICKPROF_UNTIL_FULL, 0);
  board_alarm_start(600, false);
  steps(60000);
  board_interrupts_mask();
  finish();
  board_print_value("alarms", alarms);
}

UNPROBED void restarted(void) {
  for (int run = 1; run <= 3; ++run) {
    steps(77);
    begin(TICKPROF_UNTIL_FULL, 0);
    steps(1000 * run);
    finish();
  }
}

UNPROBED void in_a_ring(void) {
  begin(TICKPROF_RING, 1024);
  steps(20000);
  finish();
}

UNPROBED void never_stopped(void) {
  static uint32_t buffer[2048];
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  steps(5000);
  board_write_file("profile.tplog", buffer, sizeof buffer);
}

UNPROBED void seldom(void) {
  begin(TICKPROF_UNTIL_FULL, 0);
  for (int i = 0; i < 80; ++i) {
    const uint32_t start = board_timer_read();
    while (board_timer_read() - start < BOARD_TIMER_HZ / 50)
      for (volatile int pause = 0; pause < 50; ++pause) {
      }
    step();
  }
  finish();
}

UNPROBED void with_totals(void) {
  static uint32_t buffer[TICKPROF_TOTALS_BYTES(4, 1, 4) / 4];
  tickprof_start_totals(buffer, sizeof buffer, 1, 4);
  steps(3000);
  finish();
}

// The compiler cannot see which function this is.
static void (*volatile const watched)(void) = step;

UNPROBED void with_a_trigger(void) {
  tickprof_trigger_on_duration((const void*)(uintptr_t)watched, 1000000, 50);
  begin(TICKPROF_UNTIL_FULL, 0);
  steps(300);
  finish();
}

static uint8_t bytes[4000];

SMALL uint32_t sum_of(const uint8_t* at, uint32_t count) {
  uint32_t sum = 0;
  while (count-- != 0) sum = sum * 3 + *at++;
  return sum;
}

SMALL void pause(uint32_t turns) {
  while (turns-- != 0) sink = turns;
}

// One call in 50 is long if LONG_CALLS is set.
UNPROBED void with_loops(void) {
  static uint32_t buffer[16384];
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  bytes[sink % 8] = 1;
  for (uint32_t i = 1; i <= 3000; ++i) {
    sink = sum_of(bytes + i % 2, LONG_CALLS && i % 50 == 0 ? 3000 : 4 + i % 2);
    pause(2 + i % 2);
  }
  finish();
}

SMALL void refill(void) {
  for (int i = 0; i < 100; ++i) sink = 0;
}

SMALL void take(uint32_t index) {
  if (index % 500 == 499) refill();
  sink = index;
}

SMALL void take_all(void) {
  for (uint32_t i = 0; i < 5000; ++i) take(i);
}

UNPROBED void with_a_timed_callee(void) {
  begin(TICKPROF_UNTIL_FULL, 0);
  take_all();
  finish();
}

#define LAYER(name, callee)         \
  SMALL uint32_t name(uint32_t a) { \
    sink = a;                       \
    return callee(a) + __LINE__;    \
  }
LAYER(inner, )
LAYER(middle, inner)
LAYER(left, middle)
LAYER(right, middle)
LAYER(seldom_called, )

SMALL uint32_t guard(uint32_t a) { return a % 500 == 499 ? seldom_called(a) + 1 : a; }

SMALL void nest(void) {
  for (uint32_t i = 0; i < 3000; ++i) sink = left(i) + right(i) + guard(i);
  sink = seldom_called(sink);
}

UNPROBED void with_counted_callees(void) {
  static uint32_t buffer[8192];
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  nest();
  finish();
}

UNPROBED void SVC_Handler(void) {
  step();
  __asm__ volatile("msr control, %0\n isb" ::"r"(0));
}

SMALL uint32_t pure(uint32_t a, uint32_t b, uint32_t c) { return a * b + c; }

// The task may touch its code and its stack, and nothing else.
UNPROBED void under_an_mpu(void) {
  BOARD_REGISTER(0xE000ED9C) = 0x10;
  BOARD_REGISTER(0xE000EDA0) = 6U << 24 | 21 << 1 | 1;
  BOARD_REGISTER(0xE000ED9C) = ((uintptr_t)__builtin_frame_address(0) & ~0xFFFU) | 0x11;
  BOARD_REGISTER(0xE000EDA0) = 1U << 28 | 3U << 24 | 11 << 1 | 1;
  BOARD_REGISTER(0xE000ED94) = 5;
  uint32_t sum = sink;
  begin(TICKPROF_UNTIL_FULL, 0);
  sum += pure(0, sum, 0);
  __asm__ volatile("dsb\n msr control, %0\n isb" ::"r"(1) : "memory");
  for (uint32_t i = 0; i < 100; ++i) sum = pure(i, i, sum);
  __asm__ volatile("svc 0" : "+r"(sum)::"memory");
  finish();
  board_print_value("sum", sum);
}

// clang-format off
#define FIVE(make, n) make(n##0) make(n##1) make(n##2) make(n##3) make(n##4)
#define THIRTY(make) \
  FIVE(make, 1) FIVE(make, 2) FIVE(make, 3) FIVE(make, 4) FIVE(make, 5) FIVE(make, 6)
#define DEFINE(n) SMALL void small_##n(void) { sink += n; }
#define CALL(n) small_##n();
THIRTY(DEFINE)

static volatile uint32_t last_tick;
// clang-format on
static volatile uint32_t longest_wait;

UNPROBED void SysTick_Handler(void) {
  const uint32_t now = board_timer_read();
  if (now - last_tick > longest_wait) longest_wait = now - last_tick;
  last_tick = now;
}

// Prints the longest time between two ticks that are due every 100.
UNPROBED void stopped_under_interrupts(void) {
  static uint32_t buffer[16384];
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  for (int i = 0; i < 200; ++i) {
    THIRTY(CALL)
  }
  BOARD_REGISTER(0xE000E014) = 99;
  last_tick = board_timer_read();
  BOARD_REGISTER(0xE000E010) = 7;
  tickprof_stop();
  BOARD_REGISTER(0xE000E010) = 0;
  finish();
  board_print_value("wait", longest_wait);
}

extern uint32_t board_data_start[], board_bss_end[];

// As before start-up code has run.
UNPROBED void with_garbage(void) {
  static const uint32_t kPatterns[] = {0, 0xFFFFFFFF, 0xA5A5A5A5, 0x5A5A5A5A, 1};
  uint32_t sum = 0;
  for (unsigned i = 0; i < sizeof kPatterns / 4; ++i) {
    for (volatile uint32_t* at = board_data_start; at != board_bss_end; ++at) *at = kPatterns[i];
    for (uint32_t call = 0; call < 300; ++call) sum = pure(call, i, sum);
  }
  board_exit(sum != (0 + 1 + 2 + 3 + 4) * 299 * 300 / 2);
}

#if TICKPROF_CORES > 1
static volatile uint32_t turn;

UNPROBED static void run_core(void) {
  static uint32_t buffers[2][2048];
  const uint32_t core = board_core_id();
  tickprof_start(buffers[core], sizeof buffers[core], TICKPROF_UNTIL_FULL);
  for (int i = 0; i < 30; ++i) {
    steps(100 + 100 * core);
    __asm__ volatile("yield");
  }
  while (turn != core) __asm__ volatile("yield");
  finish();
  for (++turn; turn != 2 || core == 1;) __asm__ volatile("yield");
}

UNPROBED void on_two_cores(void) {
  board_start_second_core(run_core);
  run_core();
}
#endif

UNPROBED int main(void) {
  SCENARIO();
  return 0;
}
