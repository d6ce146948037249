// Totals' common calls in Thumb-2. runtime/src/totals_counting.cpp says the same in C++, and the
// same tests run both. All that is rare is found before the first store, and starts again there.

#include <tickprof/detail/totals_state.h>

#if TICKPROF_PORT_HAS_TOTALS

using namespace tickprof;
using namespace tickprof::detail;
using namespace tickprof::detail::counting;

static_assert(offsetof(Totals, last_return) == 0 && offsetof(Totals, fraction) == 4 &&
                  offsetof(Totals, ticks_left) == 8 && offsetof(Totals, cost_fraction) == 12 &&
                  offsetof(Totals, cost) == 16 && offsetof(Totals, current) == 20 &&
                  offsetof(Totals, first_self) == 24 && offsetof(Totals, row_count) == 28 &&
                  offsetof(Stack, top) == 0 && offsetof(Stack, clock) == 4 &&
                  offsetof(Stack, last) == 12 && offsetof(Frame, address) == 0 &&
                  offsetof(Frame, self) == 4 && offsetof(Frame, start) == 8 &&
                  offsetof(Row, calls) == offsetof(Row, address) + 4 &&
                  offsetof(Row, max) == offsetof(Row, self) + 24 && sizeof(Row) == 1 << 6,
              "Neighbouring members are loaded with one instruction, in this order");
static_assert(format::kEntry == 12 && format::kExit == 13 && (format::kExit | kUnchecked) == 15,
              "The table of branches has these causes");

// clang-format off

// From the member of a Row at which a Frame points.
#define TICKPROF_FROM_SELF(member) (int{offsetof(Row, member)} - int{offsetof(Row, self)})

// With r4 the fraction, r5 the ticks left, r6 and r7 the cost. Leaves the net ticks in r6.
#define TICKPROF_TAKE_OUT_COST(rare)                      \
  "  subs  r5, r5, r2                                 \n" \
  "  bls   " rare "                                   \n" \
  "  subs  r4, r4, r6                                 \n" \
  "  sbc   r6, r2, r7                                 \n"

#define TICKPROF_ADD_NET(low, high)                       \
  "  adds  " low ", " low ", r6                       \n" \
  "  adc   " high ", " high ", r6, asr #31            \n"

#define TICKPROF_RETURN                                   \
  "  msr   primask, r3                                \n" \
  "  pop   {r4-r11, pc}                               \n"

// r0 function, r1 row, r2 ticks, r3 old mask, r7 top, r8 stack, r9 and r10 clock, r11 calls
#define TICKPROF_ENTER                                    \
  "10: push {r4-r11, lr}                              \n" \
  "  ldrd  r1, lr, 9f                                 \n" \
  "  ldm   lr, {r4-r10}                               \n" \
  TICKPROF_TAKE_OUT_COST("19f")                           \
  "  muls  r1, r0, r1                                 \n" \
  "  umull r1, ip, r1, r10                            \n" \
  "  add   r1, r9, ip, lsl #6                         \n" \
  "  ldrd  ip, r11, [r1, %[address]]                  \n" \
  "  cmp   ip, r0                                     \n" \
  "  bne   12f                                        \n" \
  "11: adds r11, #1                                   \n" \
  "  bcs   19f                                        \n" \
  "  ldm   r8, {r7, r9, r10, ip}                      \n" \
  "  cmp   r7, ip                                     \n" \
  "  beq   19f                                        \n" \
  "  strd  r4, r5, [lr]                               \n" \
  "  str   r11, [r1, %[calls]]                        \n" \
  "  ldr   r4, [r1, %[open]]                          \n" \
  "  adds  r4, #1                                     \n" \
  "  str   r4, [r1, %[open]]                          \n" \
  "  ldr   r2, [r7, #4]                               \n" \
  "  ldrd  r4, r5, [r2]                               \n" \
  TICKPROF_ADD_NET("r4", "r5")                            \
  "  strd  r4, r5, [r2]                               \n" \
  TICKPROF_ADD_NET("r9", "r10")                           \
  "  stmdb r7!, {r0, r1, r9, r10}                     \n" \
  "  stm   r8, {r7, r9, r10}                          \n" \
  TICKPROF_RETURN                                         \
  /* The row is another's: try the next. A longer search would count as the function's time. */ \
  "12: add r9, r9, r10, lsl #6                        \n" \
  "  adds  r1, #(1 << 6)                              \n" \
  "  cmp   r1, r9                                     \n" \
  "  beq   19f                                        \n" \
  "  ldrd  ip, r11, [r1, %[address]]                  \n" \
  "  cmp   ip, r0                                     \n" \
  "  beq   11b                                        \n" \
  "19: movs r1, #12                                   \n" \
  "  b     2f                                         \n"

// r0 function, r1 Totals::last_return, r3 old mask, r4 and r5 the call's total, r7 top, ip row
#define TICKPROF_LEAVE                                    \
  "20: push {r4-r11, lr}                              \n" \
  "  ldr   lr, 8f                                     \n" \
  "  ldm   lr, {r1, r4-r8}                            \n" \
  TICKPROF_TAKE_OUT_COST("29f")                           \
  "  ldm   r8, {r7, r9, r10}                          \n" \
  "  ldrd  r11, ip, [r7], #16                         \n" \
  "  cmp   r11, r0                                    \n" \
  "  bne   29f                                        \n" \
  "  strd  r4, r5, [lr, #4]                           \n" \
  TICKPROF_ADD_NET("r9", "r10")                           \
  "  stm   r8, {r7, r9, r10}                          \n" \
  "  ldrd  r4, r5, [r7, #-8]                          \n" \
  "  subs  r4, r9, r4                                 \n" \
  "  sbc   r5, r10, r5                                \n" \
  "  ldm   ip!, {r8-r11}                              \n" \
  TICKPROF_ADD_NET("r8", "r9")                            \
  "  ldr   r2, [ip, %[open] - 16]                     \n" \
  "  subs  r2, #1                                     \n" \
  "  str   r2, [ip, %[open] - 16]                     \n" \
  "  bne   25f                                        \n" \
  "21: adds r10, r4                                   \n" \
  "  adc   r11, r11, r5                               \n" \
  "22: stmdb ip, {r8-r11}                             \n" \
  "  ldm   ip, {r8-r11}                               \n" \
  "  cmp   r4, r8                                     \n" \
  "  sbcs  r2, r5, r9                                 \n" \
  "  blt   26f                                        \n" \
  "23: cmp r10, r4                                    \n" \
  "  sbcs  r2, r11, r5                                \n" \
  "  blt   27f                                        \n" \
  "24: cmp r7, r1                                     \n" \
  "  beq   28f                                        \n" \
  TICKPROF_RETURN                                         \
  /* Another call is open: the total is `inner` if that is on this stack. */ \
  "25: mov lr, r7                                     \n" \
  "3: ldr  r2, [lr], #16                              \n" \
  "  cmp   r2, #0                                     \n" \
  "  beq   21b                                        \n" \
  "  cmp   r2, r0                                     \n" \
  "  bne   3b                                         \n" \
  "  ldrd  r2, r6, [ip, %[inner] - 16]                \n" \
  "  adds  r2, r4                                     \n" \
  "  adcs  r6, r5                                     \n" \
  "  strd  r2, r6, [ip, %[inner] - 16]                \n" \
  "  b     22b                                        \n" \
  "26: strd r4, r5, [ip]                              \n" \
  "  b     23b                                        \n" \
  "27: strd r4, r5, [ip, #8]                          \n" \
  "  b     24b                                        \n" \
  "28: pop {r4-r11, lr}                               \n" \
  "  mov   r0, r3                                     \n" \
  "  b     %c[end_interrupt]                          \n" \
  "29: movs r1, #13                                   \n"

TICKPROF_HOT __attribute__((naked, aligned(4))) void tickprof::detail::counting::count_common_call(
    uint32_t /*address*/, Cause /*cause*/, uint32_t /*ticks*/, port::Mask /*before*/) {
  asm volatile(
    "  tbb   [pc, r1]                                   \n"
    "0: .rept 12                                        \n"
    "  .byte (1f - 0b) / 2                              \n"
    "  .endr                                            \n"
    "  .byte (10f - 0b) / 2, (20f - 0b) / 2             \n"
    "  .byte (1f - 0b) / 2, (1f - 0b) / 2               \n"
    TICKPROF_ENTER
    TICKPROF_LEAVE
    "2: pop  {r4-r11, lr}                               \n"
    "1: b    %c[any_call]                               \n"
    "  .balign 4                                        \n"
    "9: .word %c[spread], %c[totals] + 4                \n"
    "8: .word %c[totals]                                \n"
    :: [totals] "i"(all_totals), [spread] "i"(kSpread), [any_call] "i"(count_rare_call),
       [end_interrupt] "i"(end_interrupt), [address] "i"(TICKPROF_FROM_SELF(address)),
       [calls] "i"(TICKPROF_FROM_SELF(calls)), [open] "i"(TICKPROF_FROM_SELF(open)),
       [inner] "i"(TICKPROF_FROM_SELF(inner)) : "memory");
}

// clang-format on

#endif
