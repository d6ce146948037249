// Task switches, values and messages in Thumb-2. detail/fast_record.h says the same in C++, and
// the same tests run both. The hooks' file explains the sum that checks the key.

#define TICKPROF_TASK_DECLARATIONS_ONLY

#include <tickprof/detail/fast_record.h>
#include <tickprof/detail/tasks.h>
#include <tickprof/task.h>

#if TICKPROF_PORT_HAS_RECORDS

#include <tickprof/port/thumb_counter.h>

using namespace tickprof;
using namespace tickprof::detail;

static_assert(offsetof(State, gate) == 20 && offsetof(State, now) == 16 &&
                  offsetof(TaskState, running) == 0,
              "One instruction loads State up to the gate, and one stores the gate with the time");

namespace {

// The ways out take the registers as they are: `first` may hold the delta already.

TICKPROF_NO_INSTRUMENT void append_one(uint32_t a, uint32_t /*unused*/, uint32_t first,
                                       uint32_t ticks) {
  append_words<uint32_t>(a, first & ~format::kDeltaMask, ticks);
}

TICKPROF_NO_INSTRUMENT void append_two(uint32_t a, uint32_t b, uint32_t first, uint32_t ticks) {
  append_words<uint32_t, uint32_t>(a, b, first & ~format::kDeltaMask, ticks);
}

TICKPROF_NO_INSTRUMENT void log_two(uint32_t a, uint32_t b, uint32_t first) {
  log_words<uint32_t, uint32_t>(a, b, first);
}

}  // namespace

// clang-format off

// r0 and r1 payload, r2 first word, r3 state, r4 counter's address and then ticks, r5 key and then
// mark, r6 limit, r7 cursor, r8 now, r10 gate and so zero, r11 old mask, lr one

#ifdef TICKPROF_COUNTER_REGISTER
#define TICKPROF_READ_TICKS                               \
  "  ldr   ip, [r4]                                   \n" \
  "  sub   r4, " TICKPROF_ELAPSED("ip", "r8") "       \n" \
  "  str   ip, [r3, %[now]]                           \n"
#else
#define TICKPROF_READ_TICKS                               \
  "  push  {r0-r3}                                    \n" \
  "  str   lr, [r3, %[now] + 4]                       \n" \
  "  bl    QueryAndResetPerformanceCounter            \n" \
  "  mov   r4, r0                                     \n" \
  "  pop   {r0-r3}                                    \n" \
  "  add   r8, r4                                     \n" \
  "  strd  r8, r10, [r3, %[now]]                      \n"
#endif

#define TICKPROF_MASK_AND_LOAD                            \
  "  push  {r4-r8, r10, r11, lr}                      \n" \
  "  ldrd  ip, r3, 9f                                 \n" \
  "  mrs   r11, primask                               \n" \
  "  cpsid i                                          \n" \
  "  ldm   r3, {r4-r8, r10}                           \n" \
  "  mrs   lr, primask                                \n"

// `store` writes the payload and the zero behind it. One carry chain checks the room, with a word
// to spare for a gap, and the delta's size.
#define TICKPROF_APPEND(store)                            \
  TICKPROF_READ_TICKS                                     \
  "  ldr   r5, [r3, %[mark]]                          \n" \
  "  bfi   r2, r4, #0, %[delta_bits]                  \n" \
  "  add   ip, r7, %[bytes] + 4                       \n" \
  "  cmp   ip, r6                                     \n" \
  "  adcs  lr, r10, r4, lsr %[delta_bits]             \n" \
  "  bne   6f                                         \n" \
  "2:" store                                              \
  "  str   r2, [r7], %[bytes] + 4                     \n" \
  "  adds  r5, %[bytes]                               \n" \
  "  str   r7, [r3, %[cursor]]                        \n" \
  "  str   r5, [r3, %[mark]]                          \n"

// Label 4 is for what does not fit here.
#define TICKPROF_APPEND_GAP                               \
  "6: cmp  ip, r6                                     \n" \
  "  bhs   4f                                         \n" \
  "  cmp   r4, %[max_ticks]                           \n" \
  "  bhs   4f                                         \n" \
  "  and   lr, lr, #15                                \n" \
  "  orr   lr, lr, %[gap_tag]                         \n" \
  "  bfi   r4, lr, #0, #16                            \n" \
  "  strd  r4, r10, [r7], #4                          \n" \
  "  adds  r5, #4                                     \n" \
  "  b     2b                                         \n"

#define TICKPROF_RETURN                                   \
  "1: msr  primask, r11                               \n" \
  "  pop   {r4-r8, r10, r11, pc}                      \n"

// Label 5 starts again in C++, with the arguments as they came.
#define TICKPROF_HAND_OVER                                \
  "5: msr  primask, r11                               \n" \
  "  bl    %c[slow]                                   \n" \
  "  pop   {r4-r8, r10, r11, pc}                      \n"

#define TICKPROF_OPERANDS(payload_words, append_function, slow_function)                     \
  [bytes] "i"(4 * (payload_words)), [append] "i"(append_function), [slow] "i"(slow_function), \
  [state] "i"(tickprof_state), [cursor] "i"(offsetof(State, cursor)),                        \
  [now] "i"(offsetof(State, now)), [mark] "i"(offsetof(State, mark)),                        \
  [delta_bits] "i"(format::kDeltaBits), [gap_tag] "i"(format::kGapTag),                      \
  [max_ticks] "i"(kMaxUnsyncedTicks)

TICKPROF_NO_INSTRUMENT __attribute__((naked, aligned(4))) void tickprof::detail::tickprof_log_pair(
    uint32_t /*a*/, uint32_t /*b*/, uint32_t /*first*/) {
  asm volatile(
    TICKPROF_MASK_AND_LOAD
    "  mla   r5, lr, ip, r5                             \n"
    "  mrs   ip, ipsr                                   \n"
    "  add   r5, r5, ip, lsl %[context_shift]           \n"
    "  orrs  r5, r10, r5, lsr %[context_shift]          \n"
    "  bne   5f                                         \n"
    TICKPROF_APPEND(
    "  str   r10, [r7, #12]                             \n"
    "  strd  r0, r1, [r7, #4]                           \n")
    TICKPROF_RETURN
    TICKPROF_APPEND_GAP
    "4: mov  r3, r4                                     \n"
    "  bl    %c[append]                                 \n"
    "  b     1b                                         \n"
    TICKPROF_HAND_OVER
    "  .balign 4                                        \n"
    "9: .word %c[magic], %c[state]                      \n"
    :: TICKPROF_OPERANDS(2, append_two, log_two), [magic] "i"(kKeyMagic),
       [context_shift] "i"(kKeyContextShift) : "memory");
}

// The gate is below PRIMASK only if it is open and the caller privileged. That is enough here: no
// kernel runs before .data is set up, and none switches tasks in NMI or HardFault.
TICKPROF_NO_INSTRUMENT __attribute__((naked, aligned(4))) void tickprof_task_switch(
    const void* /*task*/) {
  asm volatile(
    TICKPROF_MASK_AND_LOAD
    "  cmp   r10, lr                                    \n"
    "  bhs   5f                                         \n"
    "  ldr   r1, [ip]                                   \n"
    "  cmp   r1, r0                                     \n"
    "  beq   1f                                         \n"
    "  str   r0, [ip]                                   \n"
    "  ldr   r2, 8f                                     \n"
    TICKPROF_APPEND(
    "  strd  r0, r10, [r7, #4]                          \n")
    "3: ldr  r3, [r3, %[buffer]]                        \n"
    "  str   r0, [r3, %[task]]                          \n"
    TICKPROF_RETURN
    TICKPROF_APPEND_GAP
    "4: push {r0, r3}                                   \n"
    "  mov   r3, r4                                     \n"
    "  bl    %c[append]                                 \n"
    "  pop   {r0, r3}                                   \n"
    "  b     3b                                         \n"
    TICKPROF_HAND_OVER
    "  .balign 4                                        \n"
    "9: .word %c[tasks], %c[state]                      \n"
    "8: .word %c[record]                                \n"
    :: TICKPROF_OPERANDS(1, append_one, tickprof_switch_task),
       [buffer] "i"(offsetof(State, buffer)),
       [task] "i"(offsetof(format::BufferHeader, session.position.task)),
       [tasks] "i"(tickprof_task_state),
       [record] "i"(format::record_word(format::kTaskSwitch, 1)) : "memory");
}

// clang-format on

#endif
