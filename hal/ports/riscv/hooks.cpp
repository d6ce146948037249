// The hooks of RV32 with mcycle or minstret inline. runtime/core/hooks.cpp says the same in C++.

#include "../assembly_hooks.h"

// clang-format off

#define TICKPROF_FOR_ENTRY(text) ".if %[kind] == %[delta_bits]\n" text "\n.endif\n"

// a0 function, a2 ticks, a3 old mstatus, a4 state, a5 cursor, t1 mask bit
#define TICKPROF_HOOK_TEXT                         \
  "  lla    a4, tickprof_state                 \n" \
  "  lw     a1, %[live](a4)                    \n" \
  "  beqz   a1, 8f                             \n" \
  "  csrrci a3, mstatus, %[enabled]            \n" \
  "  lw     a1, %[key](a4)                     \n" \
  "  srli   a2, a0, %[page_shift]              \n" \
  "  xor    a2, a2, a1                         \n" \
  "  li     a1, %[magic]                       \n" \
  "  bne    a1, a2, 2f                         \n" \
  TICKPROF_FOR_ENTRY("andi t1, a3, %[enabled]")    \
  TICKPROF_FOR_ENTRY("slli t1, t1, 28")            \
  "  csrr   a1, " TICKPROF_COUNTER_CSR "       \n" \
  "  lw     a2, %[now](a4)                     \n" \
  "  sw     a1, %[now](a4)                     \n" \
  "  sub    a2, a1, a2                         \n" \
  "  lw     a5, %[cursor](a4)                  \n" \
  "  lw     a1, %[limit](a4)                   \n" \
  "  bgeu   a5, a1, 3f                         \n" \
  "  srli   a1, a2, %[delta_bits]              \n" \
  "  bnez   a1, 3f                             \n" \
  "  ori    a0, a0, 1                          \n" \
  "  slli   a0, a0, %[kind]                    \n" \
  "  or     a0, a0, a2                         \n" \
  TICKPROF_FOR_ENTRY("xor a0, a0, t1")             \
  "  sw     a1, 4(a5)                          \n" \
  "  sw     a0, 0(a5)                          \n" \
  "  addi   a5, a5, 4                          \n" \
  "  sw     a5, %[cursor](a4)                  \n" \
  "  csrs   mstatus, a3                        \n" \
  "8: ret                                      \n" \
  "2: li    a1, %[kind]                        \n" \
  "  mv     a2, a3                             \n" \
  "  tail   tickprof_check_and_log             \n" \
  "3: li    a1, %[kind]                        \n" \
  "  tail   tickprof_log_timed                 \n"

TICKPROF_NAKED_HOOKS([enabled] "i"(tickprof::port::kInterruptsEnabled))

// clang-format on
