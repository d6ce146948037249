// The hooks of Cortex-A and Cortex-R with the cycle counter inline, for ARM or Thumb state.
// runtime/core/hooks.cpp says the same in C++.
//
// User and FIQ mode leave before they touch RAM. One carry chain checks the delta's size and the
// room in the block, and leaves the zero that ends it. Half the work for an entry's mask bit lies
// on either side of the reading, so that all events cost the same.

#include "../assembly_hooks.h"

// clang-format off

#ifdef __thumb__
#define TICKPROF_STORE_EVENT "strd r0, r4, [r6], #4"
#else
#define TICKPROF_STORE_EVENT "stm r6, {r0, r4}\n add r6, r6, #4"
#endif

#define TICKPROF_FOR_ENTRY(text) ".if %c[kind] == %c[delta_bits]\n" text "\n.endif\n"

// r0 function, r3 state, r5 limit, r6 cursor, r7 count, lr last count, ip old CPSR
#define TICKPROF_HOOK_TEXT                         \
  "  push  {r3-r7, lr}                         \n" \
  "  mrs   ip, cpsr                            \n" \
  "  cpsid if                                  \n" \
  "  tst   ip, %[ordinary_mode]                \n" \
  "  beq   2f                                  \n" \
  TICKPROF_ADDRESS_OF_STATE("r3")                  \
  "  ldm   r3, {r1, r2, r5, r6, lr}            \n" \
  "  eor   r1, r1, r0, lsr %[page_shift]       \n" \
  "  eors  r4, r1, %[magic]                    \n" \
  "  bne   1f                                  \n" \
  TICKPROF_FOR_ENTRY("and r1, ip, #0x80")          \
  "  mrc   p15, 0, r7, c9, c13, 0              \n" \
  "  sub   r2, r7, lr                          \n" \
  "  cmp   r6, r5                              \n" \
  "  adcs  r4, r4, r2, lsr %[delta_bits]       \n" \
  "  bne   3f                                  \n" \
  "  orr   r0, r0, #1                          \n" \
  "  orr   r0, r2, r0, lsl %[kind]             \n" \
  TICKPROF_FOR_ENTRY("eor r0, r0, r1, lsl #24")    \
  "  " TICKPROF_STORE_EVENT "                  \n" \
  "  strd  r6, r7, [r3, %[cursor]]             \n" \
  "7: msr  cpsr_c, ip                          \n" \
  "  pop   {r3-r7, pc}                         \n" \
  "1: cmp  r2, #0                              \n" \
  "  beq   7b                                  \n" \
  "2: mov  r1, %[kind]                         \n" \
  "  mov   r2, ip                              \n" \
  "  bl    tickprof_check_and_log              \n" \
  "  pop   {r3-r7, pc}                         \n" \
  "3: str  r7, [r3, %[now]]                    \n" \
  "  mov   r1, %[kind]                         \n" \
  "  mov   r3, ip                              \n" \
  "  bl    tickprof_log_timed                  \n" \
  "  pop   {r3-r7, pc}                         \n"

TICKPROF_NAKED_HOOKS([ordinary_mode] "i"(1U << tickprof::port::kOrdinaryModeBit))

// clang-format on
