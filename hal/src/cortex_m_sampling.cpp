// A sample in Thumb-2. runtime/src/sampling.cpp says the same in C++.

#include <tickprof/detail/samples.h>
#include <tickprof/sampling.h>

#if TICKPROF_PORT_HAS_SAMPLES

#include <tickprof/port/thumb_counter.h>

using namespace tickprof;
using namespace tickprof::detail;

namespace {

TICKPROF_NO_INSTRUMENT void append_sample(uint32_t pc, uint32_t ticks, uint32_t exception) {
  const uint32_t payload[] = {pc, 0, exception};
  append_record(kSampleRecord, payload, ticks);
}

}  // namespace

// clang-format off

// The ticks go in the payload, so that a long interval needs no Gap word. A full block and a very
// long interval are for append_sample(). It all starts again in C++ with no limit, as when stopped,
// and with a mask that was set already, since this may then be an NMI inside a hook.
// r0 pc, r1 ticks, r2 exception, r3 state, r4 counter, r6 limit, r7 cursor, r8 last count
TICKPROF_NO_INSTRUMENT __attribute__((naked, aligned(4))) void tickprof_sample(
    uintptr_t /*pc*/, uint32_t /*context*/) {
  asm volatile(
    "  push  {r4-r8, lr}                                \n"
    "  ubfx  r2, r1, #0, %[exception_bits]              \n"
    "  ldrd  r3, lr, 9f                                 \n"
    "  mrs   ip, primask                                \n"
    "  cpsid i                                          \n"
    "  ldm   r3, {r4-r8}                                \n"
    "  cbz   r6, 2f                                     \n"
    "  ldr   r4, [r4]                                   \n"
    "  sub   r1, " TICKPROF_ELAPSED("r4", "r8") "           \n"
    "  add   r8, r7, #20                                \n"
    "  cmp   r8, r6                                     \n"
    "  adcs  r5, ip, r1, lsr #23                        \n"
    "  bne   3f                                         \n"
    "  stmdb r8, {r0-r2, r5}                            \n"
    "  str   lr, [r7], #16                              \n"
    "  strd  r7, r4, [r3, %[cursor]]                    \n"
    "  ldr   r0, [r3, %[mark]]                          \n"
    "  adds  r0, #12                                    \n"
    "  str   r0, [r3, %[mark]]                          \n"
    "1: cpsie i                                         \n"
    "  pop   {r4-r8, pc}                                \n"
    "3: cmp  ip, #0                                     \n"
    "  bne   2f                                         \n"
    "  str   r4, [r3, %[cursor] + 4]                    \n"
    "  bl    %c[append]                                 \n"
    "  b     1b                                         \n"
    "2: msr  primask, ip                                \n"
    "  pop   {r4-r8, lr}                                \n"
    "  mov   r1, r2                                     \n"
    "  b     %c[slow]                                   \n"
    "  .balign 4                                        \n"
    "9: .word %c[state], %c[record]                     \n"
    :: [state] "i"(tickprof_state), [record] "i"(kSampleRecord), [slow] "i"(log_sample),
       [cursor] "i"(offsetof(State, cursor)), [mark] "i"(offsetof(State, mark)),
       [append] "i"(append_sample), [exception_bits] "i"(kExceptionBits) : "memory");
}

// clang-format on

static_assert(kMaxUnsyncedTicks == 1U << 23, "tickprof_sample() has this limit too");

#endif
