/// What the hooks in assembly share. For TICKPROF_NAKED_HOOKS, TICKPROF_HOOK_TEXT is their text.
#pragma once

#include <tickprof/detail/recorder.h>

// clang-format off
#define TICKPROF_HOOK_OPERANDS(call_kind)                                                   \
  [kind] "i"(call_kind), [magic] "i"(tickprof::detail::kKeyMagic),                          \
  [key] "i"(offsetof(tickprof::detail::State, key)),                                        \
  [limit] "i"(offsetof(tickprof::detail::State, limit)),                                    \
  [cursor] "i"(offsetof(tickprof::detail::State, cursor)),                                  \
  [now] "i"(offsetof(tickprof::detail::State, now)),                                        \
  [gate] "i"(offsetof(tickprof::detail::State, gate)),                                      \
  [page_shift] "i"(tickprof::format::kPageShift), [delta_bits] "i"(tickprof::format::kDeltaBits)

#define TICKPROF_NAKED_HOOK(name, call_kind, ...)                                           \
  TICKPROF_HOOK __attribute__((naked, aligned(4))) void name(void*, void*) {                \
    asm volatile(TICKPROF_HOOK_TEXT :: TICKPROF_HOOK_OPERANDS(call_kind), ##__VA_ARGS__     \
                 : "memory");                                                               \
  }

/// Defines both hooks. The arguments are further operands of the text.
#define TICKPROF_NAKED_HOOKS(...)                                                           \
  TICKPROF_NAKED_HOOK(__cyg_profile_func_enter, tickprof::format::kEntry, ##__VA_ARGS__)    \
  TICKPROF_NAKED_HOOK(__cyg_profile_func_exit, tickprof::format::kExit, ##__VA_ARGS__)
// clang-format on

#ifdef __arm__
static_assert(offsetof(tickprof::detail::State, gate) == 20 &&
                  offsetof(tickprof::detail::State, now) == 16 &&
                  offsetof(tickprof::detail::State, cursor) == 12 &&
                  offsetof(tickprof::detail::State, limit) == 8 &&
                  offsetof(tickprof::detail::State, key) == 4 &&
                  offsetof(tickprof::detail::State, hook_operand) == 0,
              "The hooks load the first members of State with one instruction, in this order");
#endif
