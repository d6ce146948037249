// Periodic interrupts over either a superloop or two tasks and an idle loop, with polling waits.
// The seed, which the test loads into RAM, sets the shape and the loads. Each context runs only
// functions whose names start with its own, so the emulator's counts tell what time each one took.
#define BUFFER_WORDS 200000

#include <tickprof/task.h>

#include "markers.h"
#include "recording.h"

#ifdef UNPROBED
#define tickprof_task_switch(task) (void)(task)
#endif

enum { kMillisecond = BOARD_TIMER_HZ / 1000, kLength = 98 * kMillisecond };

static uint32_t seed;
static uint32_t tick_load, alarm_load, control_load, own_load, wait_ticks, leaf_turns;
static uint32_t waited, waits;
static volatile uint32_t ticks;
static char control, radio, idle;

BOARD_INLINE uint32_t pick(uint32_t from, uint32_t to) {
  seed = seed * 1664525U + 1013904223U;
  return from + (seed >> 16) % (to - from + 1);
}

// Two instructions a turn, whatever the compiler does around it.
BOARD_INLINE void spin(uint32_t turns) {
  __asm__ volatile("1: subs %0, #1\n bne 1b" : "+r"(turns) : : "cc");
}

#define WORK(name)                                                    \
  __attribute__((noipa)) void name##_leaf(void) { spin(leaf_turns); } \
  __attribute__((noipa)) void name##_work(uint32_t calls) {           \
    while (calls-- != 0) name##_leaf();                               \
  }

#define WAIT(name)                                                                \
  __attribute__((noipa)) uint32_t name##_now(void) { return board_timer_read(); } \
  __attribute__((noipa)) void name##_wait(void) {                                 \
    const uint32_t from = name##_now();                                           \
    while (name##_now() - from < wait_ticks) {                                    \
    }                                                                             \
    waited += board_timer_read() - from;                                          \
    ++waits;                                                                      \
  }

WORK(SysTick)
WORK(Alarm)
WORK(control)
WORK(main)
WORK(idle)
WAIT(radio)
WAIT(main)

void SysTick_Handler(void) {
  ++ticks;
  SysTick_work(tick_load);
}

void Alarm_IRQHandler(void) {
  board_alarm_acknowledge();
  Alarm_work(alarm_load);
}

__attribute__((noipa)) void main_loop(uint32_t from) {
  while (board_timer_read() - from < kLength) {
    spin(own_load);
    main_work(20);
    main_wait();
  }
}

__attribute__((noipa)) void idle_loop(uint32_t from) {
  for (uint32_t due = 0; board_timer_read() - from < kLength;) {
    if (ticks >= due) {
      due += 10;
      tickprof_task_switch(&control);
      control_work(control_load);
      tickprof_task_switch(&radio);
      radio_wait();
      tickprof_task_switch(&idle);
    }
    idle_leaf();
  }
}

TICKPROF_NO_INSTRUMENT int main(void) {
  seed = BOARD_REGISTER(0x20300000);
  const bool has_tasks = seed % 2 != 0;
  leaf_turns = pick(90, 150);
  tick_load = pick(1, 4);
  alarm_load = pick(1, 6);
  control_load = pick(40, 100);
  own_load = pick(1000, 30000);
  wait_ticks = pick(2 * kMillisecond, 3 * kMillisecond);
  if (has_tasks) {
    tickprof_task_create(&control, "control", 2, 0);
    tickprof_task_create(&radio, "radio", 1, 0);
    tickprof_task_create(&idle, "idle", 0, TICKPROF_TASK_IDLE);
    tickprof_task_switch(&idle);
  }
  begin(TICKPROF_UNTIL_FULL);
  truth_begin();
  BOARD_REGISTER(0xE000E014) = BOARD_CLOCK_HZ / 1000 - 1;
  BOARD_REGISTER(0xE000E010) = 7;
  board_alarm_start(pick(BOARD_ALARM_HZ / 900, BOARD_ALARM_HZ / 400), true);
  (has_tasks ? idle_loop : main_loop)(board_timer_read());
  board_interrupts_mask();
  truth_end();
  tickprof_stop();
  board_print_value("wait", waited / waits);
  finish();
}
