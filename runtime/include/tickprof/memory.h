/* The heap and the stacks, for `tickprof memory`. docs/memory.md is the manual.
 *
 * All of these may be called from any privileged context, whether a recording runs or not. */
#pragma once

#include <tickprof/tickprof.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As the two below, with the address to which the allocator will return. */
void tickprof_heap_alloc_for(const void* address, size_t size, const void* caller);
void tickprof_heap_free_for(const void* address, const void* caller);

/* The empty statement keeps the call from becoming a jump, which would hide who made it. */
#define TICKPROF_DETAIL_HEAP_CALL(function, ...)        \
  do {                                                  \
    function(__VA_ARGS__, __builtin_return_address(0)); \
    __asm__ __volatile__("");                           \
  } while (0)

/* A block has been handed out. With a null `address`, the request has failed. */
static inline TICKPROF_NO_INSTRUMENT __attribute__((always_inline)) void tickprof_heap_alloc(
    const void* address, size_t size) {
  TICKPROF_DETAIL_HEAP_CALL(tickprof_heap_alloc_for, address, size);
}

/* A block comes back. Call it before another context can get that block. Null is ignored. */
static inline TICKPROF_NO_INSTRUMENT __attribute__((always_inline)) void tickprof_heap_free(
    const void* address) {
  TICKPROF_DETAIL_HEAP_CALL(tickprof_heap_free_for, address);
}

/* As the size of a task's stack: it ends somewhere above its unused bytes. */
#define TICKPROF_STACK_SIZE_UNKNOWN ((size_t)-1)

/* Follows the stack of a task that has yet to run, or with a null `task` this core's main stack.
 * It grows down from `lowest + size`. The first `unused` bytes hold nothing yet, and are painted
 * with `fill`; of the main stack, only those below the stack pointer. Two cores must not add or
 * remove at once. */
void tickprof_stack_add(const void* task, void* lowest, size_t size, size_t unused, uint8_t fill);

/* Takes a last reading. Call it before tickprof_task_delete(). */
void tickprof_stack_remove(const void* task);

/* Reads all stacks now, as tickprof_stop() does. Interrupts are masked for 32 words at a time. */
void tickprof_stacks_read(void);

/* Reads a little at every fourth call, so that a tick handler can keep the log up to date. */
void tickprof_stacks_tick(void);

/* Not for the firmware to use. */
void tickprof_detail_heap_move(const void* address, const void* caller);
void tickprof_detail_heap_refuse(const void* address, const void* caller);
void tickprof_detail_heap_asker(const void* caller);
void tickprof_detail_follow_stacks(void);
#ifndef TICKPROF_MEMORY_DECLARATIONS_ONLY
#include <tickprof/detail/before_start.h>
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
TICKPROF_DETAIL_BEFORE_START(tickprof_with_stacks, tickprof_detail_follow_stacks);
#endif

#ifdef __cplusplus
}
#endif
