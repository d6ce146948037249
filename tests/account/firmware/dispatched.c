// Handlers with ordinary names behind dispatchers without probes. They only ever interrupt code
// that calls through pointers itself. The alarm's dispatcher keeps interrupts masked and has its
// table in RAM; the software interrupt's lets them nest, and has a constant table.
#include <tickprof/interrupt.h>

#include "recording.h"
#include "scripted_counter.h"

#ifdef SCRIPTED
#define WORK(ticks) work(ticks)
#else
#define WORK(ticks) (spent = (ticks))
static volatile unsigned spent;
#endif

static volatile int alarms;
static volatile unsigned source;

APART void job(void) { WORK(7); }
APART void guarded(void) { WORK(2); }
APART void notify(void) { WORK(11); }
APART void on_left(void) { WORK(30); }
APART void on_right(void) { WORK(40); }
APART void enqueue(void) { WORK(5); }

static void (*volatile next_job)(void) = job;
static void (*volatile listener)(void) = notify;
static void (*volatile registered)(void);

APART void on_tick(void) {
  WORK(500);
  listener();
}

TICKPROF_NO_INSTRUMENT void Alarm_IRQHandler(void) {
  board_alarm_acknowledge();
  board_alarm_stop();
  registered();
  enqueue();
  alarms = 1;
}

TICKPROF_NO_INSTRUMENT void Software0_IRQHandler(void) {
  static void (*const kTable[])(void) = {on_left, on_right};
  kTable[source]();
}

#ifdef ANNOUNCED
static void (*volatile announced)(void) = notify;

TICKPROF_NO_INSTRUMENT void Software1_IRQHandler(void) {
  const uint32_t interrupted = tickprof_interrupt_enter(1);
  announced();
  tickprof_interrupt_leave(interrupted);
}
#endif

BOARD_INLINE void await_alarm(void) {
  alarms = 0;
  board_alarm_start(BOARD_ALARM_HZ / 10000, false);
  while (alarms == 0) {
  }
}

APART void run_jobs(void) {
  WORK(100);
  next_job();
  enqueue();
  await_alarm();
  source = 0;
  board_irq_pend(0);
  source = 1;
  board_irq_pend(0);
}

// Its critical section has no call through a pointer, so no entry there is a handler's.
APART void run_guarded(void) {
  board_interrupts_mask();
  guarded();
  board_interrupts_unmask();
  next_job();
}

APART void call_back(void) { next_job(); }

APART void run_locked(void) {
  board_interrupts_mask();
#ifdef LOCKED_POINTER
  next_job();
#else
  call_back();
#endif
  board_interrupts_unmask();
}

TICKPROF_NO_INSTRUMENT int main(void) {
  registered = on_tick;
  board_irq_enable(0, 1);
  begin(TICKPROF_UNTIL_FULL);
  for (int round = 0; round < 3; ++round) {
    run_jobs();
    run_guarded();
    run_locked();
  }
  finish();
}
