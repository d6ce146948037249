// The hooks of AArch64 with the cycle counter inline. runtime/core/hooks.cpp says the same in C++.
// GCC has no naked functions here, so the fast path is an asm goto in a function without a frame.

#include "../assembly_hooks.h"

using namespace tickprof;
using hooks::State;

static_assert(offsetof(State, limit) == offsetof(State, key) + 8 &&
                  offsetof(State, now) == offsetof(State, cursor) + 8,
              "The hooks load these members of State in pairs");

namespace {

template <format::CallKind kKind>
TICKPROF_INLINE void hook(const void* function) {
  if (TICKPROF_UNLIKELY(!port::may_mask())) {
    return;
  }
  State* s = &first_state;
  asm("" : "+r"(s));  // Or the address is built anew for each member.
  if (TICKPROF_UNLIKELY(s->live == 0)) {
    return;
  }
  const uint32_t address = port::link_address(function);
  const port::Mask before = port::mask();
  // Half of this work lies on either side of the reading, so that all events cost the same.
  uint32_t masked = kKind == format::kEntry ? static_cast<uint32_t>(before & port::kIrqMasked) : 0;
  if constexpr (kKind == format::kEntry) {
    asm volatile("" : "+r"(masked));
  }
  const uint32_t count = counter::pmu_registers::read_pmccntr();
  // clang-format off
  // x9 key, x10 limit, x11 cursor, x12 last count
  asm goto(
      "  ldp   x9, x10, [%[state], %[key]]            \n"
      "  ldp   x11, x12, [%[state], %[cursor]]        \n"
      "  eor   w9, w9, %w[magic_word]                 \n"
      "  cmp   w9, %w[address], lsr %[page_shift]     \n"
      "  b.ne  %l[unread]                             \n"
      "  sub   w12, %w[count], w12                    \n"
      "  cmp   w12, #(1 << %c[delta_bits])            \n"
      "  ccmp  x11, x10, #2, lo                       \n"
      "  b.hs  %l[no_room]                            \n"
      "  orr   w12, w12, %w[address], lsl %[kind]     \n"
      "  orr   w12, w12, #(1 << %c[kind])             \n"
      ".if %c[kind] == %c[delta_bits]                 \n"
      "  eor   w12, w12, %w[masked], lsl #24          \n"
      ".endif                                         \n"
      "  stp   w12, wzr, [x11], #4                    \n"
      "  str   x11, [%[state], %[cursor]]             \n"
      "  str   %w[count], [%[state], %[now]]          \n"
      :: [state] "r"(s), [address] "r"(address), [count] "r"(count),
         [magic_word] "r"(hooks::kMagic), [masked] "rZ"(masked),
         TICKPROF_HOOK_OPERANDS(kKind)
      : "x9", "x10", "x11", "x12", "cc", "memory" : unread, no_room);
  // clang-format on
  port::unmask(before);
  return;
unread:
  tickprof_check_and_log(address, kKind, before);
  return;
no_room:
  tickprof_log_timed(address, kKind, counter::advance_to(s->now, count), before);
}

}  // namespace

TICKPROF_HOOK void __cyg_profile_func_enter(void* function, void* /*call_site*/) {
  hook<format::kEntry>(function);
}

TICKPROF_HOOK void __cyg_profile_func_exit(void* function, void* /*call_site*/) {
  hook<format::kExit>(function);
}
