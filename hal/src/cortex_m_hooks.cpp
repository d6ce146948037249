// The hooks in Thumb-2. runtime/src/hooks.cpp says the same in C++, and the same tests run both.
//
// One sum checks all that could make the fast path wrong before the counter is touched:
//     key + PRIMASK * magic + (IPSR << 13) - (function >> 19)
// is zero only if the recorder is live, the code is privileged (else PRIMASK reads as zero), and
// the context and the page are those of the last event. One carry chain then checks the delta's
// size and the room in the block, and leaves the zero that is stored to end the block.

#include <tickprof/detail/recorder.h>

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M' && __ARM_ARCH_ISA_THUMB >= 2 && \
    TICKPROF_PORT_HAS_HOOKS

#include <tickprof/port/assembly_hooks.h>

using namespace tickprof::detail;

// clang-format off

#define TICKPROF_LOAD_AND_TEST_GATE(state)     \
  "  ldrd  r2, " state ", 9f               \n" \
  "  ldr   r1, [" state ", %[gate]]        \n" \
  "  cbnz  r1, 8f                          \n"

#define TICKPROF_CHECK_KEY(key, scratch)                          \
  "  mrs   " scratch ", primask                               \n" \
  "  mla   " key ", " scratch ", r2, " key "                  \n" \
  "  mrs   r2, ipsr                                           \n" \
  "  add   " key ", " key ", r2, lsl %[context_shift]         \n" \
  "  subs  " key ", " key ", r0, lsr %[page_shift]            \n"

#define TICKPROF_LITERALS                      \
  "  .balign 4                             \n" \
  "9: .word %c[magic], %c[state]           \n"

#ifndef TICKPROF_COUNTER_IS_QUERY

#include <tickprof/port/thumb_counter.h>

#define TICKPROF_QUERY_OPERAND

// r0 function, r1 counter, r3 old mask, r4 key, r5 limit, r6 cursor, r7 last count, ip state
#define TICKPROF_HOOK_TEXT                                \
  TICKPROF_LOAD_AND_TEST_GATE("ip")                       \
  "  push  {r4-r7, lr}                                \n" \
  "  mrs   r3, primask                                \n" \
  "  cpsid i                                          \n" \
  "  ldm   ip, {r1, r4-r7}                            \n" \
  TICKPROF_CHECK_KEY("r4", "lr")                          \
  "  bne   2f                                         \n" \
  TICKPROF_READ_COUNTER                                   \
  "  cmp   r6, r5                                     \n" \
  "  adcs  r4, r4, r2, lsr %[delta_bits]              \n" \
  "  bne   3f                                         \n" \
  "  orr   r2, r2, r0, lsl %[kind]                    \n" \
  "  strd  r2, r4, [r6], #4                           \n" \
  "  strd  r6, r1, [ip, %[cursor]]                    \n" \
  "  msr   primask, r3                                \n" \
  "  pop   {r4-r7, pc}                                \n" \
  "8: bx   lr                                         \n" \
  "2: movs r1, %[kind]                                \n" \
  "  mov   r2, r3                                     \n" \
  "  pop   {r4-r7, lr}                                \n" \
  "  b     %c[unread]                                 \n" \
  "3: str  r1, [ip, %[now]]                           \n" \
  "  movs  r1, %[kind]                                \n" \
  "  pop   {r4-r7, lr}                                \n" \
  "  ldr   pc, [ip, %[handler]]                       \n" \
  TICKPROF_LITERALS

#else

#define TICKPROF_QUERY_OPERAND , [query] "i"(QueryAndResetPerformanceCounter)

// The function's address, which is odd, closes the gate while the counter function runs; loading
// it back with the rest puts it in a register that survives the call.
// r4 &cursor, r5 key, r6 limit, r7 cursor, r8 now, r10 function, r11 old mask
#define TICKPROF_HOOK_TEXT                                \
  TICKPROF_LOAD_AND_TEST_GATE("r3")                       \
  "  push  {r4-r8, r10, r11, lr}                      \n" \
  "  mrs   r11, primask                               \n" \
  "  cpsid i                                          \n" \
  "  str   r0, [r3, %[gate]]                          \n" \
  "  ldm   r3, {r4-r8, r10}                           \n" \
  TICKPROF_CHECK_KEY("r5", "lr")                          \
  "  bne   2f                                         \n" \
  "  bl    %c[query]                                  \n" \
  "  add   r8, r0                                     \n" \
  "  cmp   r7, r6                                     \n" \
  "  adcs  ip, r5, r0, lsr %[delta_bits]              \n" \
  "  bne   3f                                         \n" \
  "  orr   r0, r0, r10, lsl %[kind]                   \n" \
  "  strd  r0, ip, [r7], #4                           \n" \
  "  stm   r4, {r7, r8, ip}                           \n" \
  "  msr   primask, r11                               \n" \
  "  pop   {r4-r8, r10, r11, pc}                      \n" \
  "8: cmp  r1, %[stopped]                             \n" \
  "  bne   5f                                         \n" \
  "  bx    lr                                         \n" \
  "5: mrs  r2, primask                                \n" \
  "  cpsid i                                          \n" \
  "  b     4f                                         \n" \
  "2: str  r1, [r3, %[gate]]                          \n" \
  "  mov   r2, r11                                    \n" \
  "  pop   {r4-r8, r10, r11, lr}                      \n" \
  "4: movs r1, %[kind]                                \n" \
  "  b     %c[unread]                                 \n" \
  "3: strd r8, r5, [r4, %[now] - %c[cursor]]          \n" \
  "  mov   r2, r0                                     \n" \
  "  mov   r0, r10                                    \n" \
  "  movs  r1, %[kind]                                \n" \
  "  mov   r3, r11                                    \n" \
  "  mov   ip, r4                                     \n" \
  "  pop   {r4-r8, r10, r11, lr}                      \n" \
  "  ldr   pc, [ip, %[handler] - %c[cursor]]          \n" \
  TICKPROF_LITERALS

#endif

TICKPROF_NAKED_HOOKS([state] "i"(tickprof_state), [handler] "i"(offsetof(State, handler)),
                     [context_shift] "i"(kKeyContextShift), [stopped] "i"(kGateStopped),
                     [unread] "i"(tickprof_leave_unread) TICKPROF_QUERY_OPERAND)

// clang-format on

#endif
