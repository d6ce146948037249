// The hooks for any core. A port may bring its own instead.

#include "recorder.h"

#if !TICKPROF_PORT_HAS_HOOKS && !defined(TICKPROF_PIN_MAP)

namespace tickprof::detail {
namespace {

/// Interrupts are masked, so the task stays on this core.
TICKPROF_INLINE bool is_routine(uint32_t function, port::Mask before) {
  return is_ordinary(before) &&
         state().key == key_of(state(), function, port::kHasExceptionNumber ? port::context() : 0);
}

TICKPROF_INLINE void hook(const void* pointer, format::CallKind kind) {
  if (!may_record()) {
    return;
  }
  const uint32_t function = port::link_address(pointer);
  const port::Mask before = port::mask();
  if (TICKPROF_UNLIKELY(!is_routine(function, before))) {
    tickprof_check_and_log(function, kind, before);
    return;
  }
  State& s = state();
  const uint32_t ticks = read_ticks(s);
  uint32_t* cursor = s.cursor;
  if (TICKPROF_UNLIKELY(ticks > format::kDeltaMask || cursor >= s.limit ||
                        (counter::kMayLog && s.key == hooks::kNoKey))) {
    tickprof_log_timed(function, kind, ticks, before);
    return;
  }
  const uint32_t word = (port::kCodeAddressesAreOdd ? function : function | 1) << kind | ticks;
  put_word(cursor, word ^ mask_bit(kind, before) << format::kMaskBitShift);
  s.cursor = cursor + 1;
  port::unmask(before);
}

}  // namespace
}  // namespace tickprof::detail

TICKPROF_HOOK void __cyg_profile_func_enter(void* function, void* /*call_site*/) {
  tickprof::detail::hook(function, tickprof::format::kEntry);
}

TICKPROF_HOOK void __cyg_profile_func_exit(void* function, void* /*call_site*/) {
  tickprof::detail::hook(function, tickprof::format::kExit);
}

#endif
