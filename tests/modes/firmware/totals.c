// One seeded script of calls, recursion, call sites, nested interrupts and task switches, recorded
// either as totals or in full.

#include <tickprof/task.h>
#include <tickprof/totals.h>

#include "call_site.h"
#include "scripted_counter.h"

#ifndef FUNCTIONS
#define FUNCTIONS 24  // Task names take some, so the table is crowded.
#endif
#ifndef DEPTH
#define DEPTH 24
#endif
#ifndef CONTEXTS
#define CONTEXTS 6
#endif

#ifdef OWN_PENDING_TICKS
volatile uint32_t scripted_pending_ticks;  // No counter reads it.
#endif

#ifdef COSTLY_PROBES
volatile uint32_t scripted_pending_ticks;

// The mean is not a whole number, and is more than many a reading.
TICKPROF_NO_INSTRUMENT unsigned QueryAndResetPerformanceCounter(void) {
  static uint32_t readings;
  const uint32_t ticks = scripted_pending_ticks + ++readings % 7 * 9;
  scripted_pending_ticks = 0;
  return ticks;
}
#endif

#ifdef FULL_LOG
static uint32_t buffer[4096];
#else
static uint32_t buffer[TICKPROF_TOTALS_BYTES(FUNCTIONS, CONTEXTS, DEPTH) / 4];
#endif
static uint32_t seed = 7;
static uint64_t leaf_calls;
static uint64_t leaf_ticks;
static int tasks[2];

BOARD_INLINE uint32_t below(uint32_t limit) {
  seed = seed * 1664525 + 1013904223;
  return (seed >> 16) % limit;
}

__attribute__((noinline)) void leaf(void) {
  const uint32_t ticks = 1 + below(50);
  ++leaf_calls;
  leaf_ticks += ticks;
  work(ticks);
  if (below(9) == 0) board_irq_pend(below(2));
}

// NOLINTNEXTLINE(misc-no-recursion)
__attribute__((noinline)) void recurse(uint32_t levels) {
  work(3);
  levels == 0 ? leaf() : recurse(levels - 1);
  work(2);
}

__attribute__((noinline)) void slow(void) {
  for (int i = 0; i < 3; ++i) {
    work(0x70000000);
    tickprof_heartbeat();
  }
}

// Its sums pass 32 bits in steps that are ordinary, and so does one call of its caller.
__attribute__((noinline)) void step(void) { work(0x01000000 + below(1000)); }

__attribute__((noinline)) void many_steps(uint32_t steps) {
  for (; steps != 0; --steps) step();
}

__attribute__((noinline)) void in_interrupt(void) { work(7 + below(5)); }

void Software0_IRQHandler(void) {
  work(4);
  in_interrupt();
}

void Software1_IRQHandler(void) {
  FROM_ITS_SITE(in_interrupt, in_interrupt());
  board_irq_pend(0);
  work(1);
}

TICKPROF_NO_INSTRUMENT __attribute__((noinline)) void without_probes(void) {
  work(9);
  if (below(2) == 0) FROM_ITS_SITE(leaf, leaf());
}

__attribute__((noinline)) void with_call_sites(void) {
  FROM_ITS_SITE(without_probes, without_probes());
  FROM_ITS_SITE(recurse, work(1); board_irq_pend(below(2)); recurse(below(3)); work(1));
}

// The second task's calls nest inside the first's here, but not in the recording.
__attribute__((noinline)) void yields(void) {
  work(20);
  tickprof_task_switch(&tasks[1]);
  work(1000);
  recurse(below(3));
  tickprof_task_switch(&tasks[0]);
  work(5);
}

__attribute__((noinline)) void begin(void) {
#ifdef FULL_LOG
  tickprof_start(buffer, sizeof buffer, TICKPROF_STREAM);
#else
  if (!tickprof_start_totals(buffer, sizeof buffer, CONTEXTS, DEPTH)) board_exit(1);
#endif
  work(11);
  leaf();
}

__attribute__((noinline)) void end(void) {
  work(13);
  tickprof_stop();
}

TICKPROF_NO_INSTRUMENT int main(void) {
  board_irq_enable(0, 1);
  board_irq_enable(1, 2);
  tickprof_task_switch(&tasks[0]);
  begin();
  for (int i = 0; i < 300; ++i) {
    below(3) == 0 ? yields() : recurse(below(8));
    if (i % 10 == 5) with_call_sites();
    if (i % 100 == 0) slow();
    if (i % 100 == 50) many_steps(i == 150 ? 260 : 100);
    tickprof_drain(board_write_log, NULL);
  }
  tickprof_totals own = {0};
  tickprof_totals_of((const void*)(uintptr_t)leaf, &own);
  board_print_value("read calls", own.calls);
  board_print_value("read self", own.self_ticks);
  size_t rows = 0;
  for (size_t at = 0; tickprof_totals_next(&at, &own);) ++rows;
  board_print_value("rows", rows);
  board_print_value("lost calls", tickprof_totals_lost_calls());
  board_print_value("leaf calls", leaf_calls);
  board_print_value("leaf ticks", leaf_ticks);
  board_write_file("running.bin", buffer, sizeof buffer);
  end();
  board_write_file("buffer.bin", buffer, sizeof buffer);
  while (tickprof_drain(board_write_log, NULL)) {
  }
  return 0;
}
