/* Figures per function kept on the target, for runs of hours with no link: see docs/rare-events.md.
 */
#pragma once

#include <tickprof/tickprof.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Bytes of buffer for that many functions, for that many tasks and nested interrupts with a call
 * open at once, and for calls nested that deep in each. */
#define TICKPROF_TOTALS_BYTES(functions, contexts, depth) \
  (336 + 64 * (functions) +                               \
   (contexts) * (36 + 4 * sizeof(void*) + (20 + sizeof(void*)) * ((depth) + 1)))

/* Starts a recording that keeps totals instead of events. The table takes what the stacks leave of
 * the buffer, up to 1023 functions. Stop and drain it like any other. Returns false as
 * tickprof_start() does, and if no room is left for a table. */
bool tickprof_start_totals(void* buffer, size_t size, unsigned contexts, unsigned depth);

/* Times are in ticks, less the probes' cost. Open calls count only in `calls` and `self_ticks`. */
typedef struct {
  uint32_t address; /* As in the ELF file, with bit 0 set. */
  uint64_t calls, self_ticks, total_ticks, min_ticks, max_ticks;
} tickprof_totals;

/* While recording or after the stop. Returns false for a function that has not been called. */
bool tickprof_totals_of(const void* function, tickprof_totals* totals);

/* Walks the table: set `*position` to 0, then call it until it returns false. */
bool tickprof_totals_next(size_t* position, tickprof_totals* totals);

/* Calls that were not counted because the table was full or a stack too deep. */
uint64_t tickprof_totals_lost_calls(void);

#ifdef __cplusplus
}
#endif
