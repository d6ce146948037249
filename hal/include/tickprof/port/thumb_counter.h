/// How Cortex-M's hooks in assembly read an inline counter. r1 holds State::hook_operand and r7
/// State::now; afterwards r1 holds the new State::now and r2 the ticks.
#pragma once

#include <tickprof/counter.h>

// TICKPROF_ELAPSED is the operands of the subtraction that gives the ticks, for any registers.
#if defined(TICKPROF_COUNTER_DOWN) && TICKPROF_COUNTER_DOWN
#define TICKPROF_ELAPSED(count, last) last ", " count
#define TICKPROF_MOVE_ON "subs r1, r7, r2\n"
#else
#define TICKPROF_ELAPSED(count, last) count ", " last
#define TICKPROF_MOVE_ON "adds r1, r7, r2\n"
#endif

#define TICKPROF_SUBTRACT "subs r2, " TICKPROF_ELAPSED("r1", "r7") "\n"

#define TICKPROF_WIDTH TICKPROF_QUOTE(TICKPROF_COUNTER_BITS)

#if !defined(TICKPROF_COUNTER_TIMER) || TICKPROF_COUNTER_BITS == 32
#define TICKPROF_TICKS_FROM_COUNT TICKPROF_SUBTRACT
#elif __ARM_ARCH_ISA_THUMB >= 2
#define TICKPROF_TICKS_FROM_COUNT \
  TICKPROF_SUBTRACT "ubfx r2, r2, #0, #" TICKPROF_WIDTH "\n" TICKPROF_MOVE_ON
#else
#define TICKPROF_SHIFT(operation) operation " r2, r2, #(32 - " TICKPROF_WIDTH ")\n"
#define TICKPROF_TICKS_FROM_COUNT \
  TICKPROF_SUBTRACT TICKPROF_SHIFT("lsls") TICKPROF_SHIFT("lsrs") TICKPROF_MOVE_ON
#endif

// The check of the key has left PRIMASK, which is 1, in lr or else in r2.
#define TICKPROF_CAPTURED TICKPROF_QUOTE(TICKPROF_COUNTER_CAPTURE_OFFSET)
#ifndef TICKPROF_COUNTER_CAPTURE_OFFSET
#define TICKPROF_READ_COUNT "ldr r1, [r1]\n"
#elif __ARM_ARCH_ISA_THUMB >= 2
#define TICKPROF_READ_COUNT "str lr, [r1]\n ldr r1, [r1, #" TICKPROF_CAPTURED "]\n"
#else
#define TICKPROF_READ_COUNT "str r2, [r1]\n ldr r2, 7f\n ldr r1, [r1, r2]\n"
#define TICKPROF_COUNTER_LITERAL "7: .word " TICKPROF_CAPTURED "\n"
#endif

#ifndef TICKPROF_COUNTER_LITERAL
#define TICKPROF_COUNTER_LITERAL ""
#endif

#define TICKPROF_READ_COUNTER TICKPROF_READ_COUNT TICKPROF_TICKS_FROM_COUNT
