// SysTick stands in at the least urgent priority, and meets what the definition names.
#include "cores/cortex_m.h"
#include "log.h"
#include "spin.h"

enum { kPeriod = 25000, kCoreClock = 7, kSlowClock = 3 };

#ifndef NEW_CLOCK
#define NEW_CLOCK kCoreClock
#endif

static volatile uint32_t ticks;

#ifdef TICKPROF_COUNTER
#include <tickprof/overflow.h>
#else
#define tickprof_systick_overflow()
#endif

TICKPROF_NO_INSTRUMENT void SysTick_Handler(void) {
  tickprof_systick_overflow();
  ++ticks;
}

BOARD_INLINE void start_ticks(uint32_t period, uint32_t control) {
  BOARD_REGISTER(0xE000ED20) |= 0xFF000000U;
  SYSTICK_RELOAD = period - 1;
  SYSTICK_VALUE = 0;
  SYSTICK_CONTROL = control;
}

TICKPROF_NO_INSTRUMENT BOARD_RAM_FUNCTION void tick_in_ram(void) { ++ticks; }

void Alarm_IRQHandler(void) {
  board_alarm_acknowledge();
  spin(300);
}

NOINLINE void work(void) { spin(50000); }

NOINLINE void set_up_and_work(void) {
  start_ticks(kPeriod, NEW_CLOCK);
  spin(50000);
}

NOINLINE void wait(void) {
  for (const uint32_t start = ticks; ticks - start < 20;) {
  }
}

TICKPROF_NO_INSTRUMENT int main(void) {
#if defined(TAKES_OVER)
  tickprof_begin(BOARD_CLOCK_HZ);
  set_up_and_work();
#elif defined(SLOW_CLOCK)
  start_ticks(1000, kSlowClock);
  tickprof_begin(0);
  work();
  for (int i = 0; i < 30; ++i) {
    for (const uint32_t start = ticks; ticks - start < 20;) __asm__ volatile("wfi");
  }
  work();
#elif defined(IN_RAM)
  static __attribute__((aligned(256))) volatile uintptr_t table[16];
  table[15] = (uintptr_t)tick_in_ram;
  BOARD_REGISTER(0xE000ED08) = (uintptr_t)table;
  start_ticks(kPeriod, kCoreClock);
  tickprof_begin(BOARD_CLOCK_HZ);
  wait();
  board_print_value("is_kept", table[15] == (uintptr_t)tick_in_ram);
#elif defined(TICKLESS)
  // As a kernel does, it asks after the interrupt whether the long period has run out.
  start_ticks(kPeriod, kCoreClock);
  tickprof_begin(BOARD_CLOCK_HZ);
  start_ticks(4 * kPeriod, kCoreClock);
  for (const uint32_t start = ticks; ticks == start;) {
  }
  board_print_value("has_counted", SYSTICK_CONTROL >> 16);
#elif defined(WAITS)
  start_ticks(kPeriod, kCoreClock);
  tickprof_begin(BOARD_CLOCK_HZ);
  for (int i = 0; i < 3; ++i) wait();
#else
  // The alarm comes at each instruction around the start of a period in turn.
  start_ticks(kPeriod, kCoreClock);
  tickprof_begin(BOARD_CLOCK_HZ);
  while (SYSTICK_VALUE < 2000) {
  }
  while (SYSTICK_VALUE > FIRST_ALARM) {
  }
  board_alarm_start(ALARM_PERIOD, true);
  spin(ALARMS * (ALARM_PERIOD / 3));
  board_alarm_stop();
#endif
  stop_and_drain();
  return 0;
}
