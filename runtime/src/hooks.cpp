// The hooks for any core. A port may bring its own instead.

#include <tickprof/detail/recorder.h>

#if !TICKPROF_PORT_HAS_HOOKS && !defined(TICKPROF_PIN_MAP)

using namespace tickprof;
using namespace tickprof::detail;

namespace {

TICKPROF_INLINE void hook(const void* function, format::CallKind kind) {
  State& s = state();
  if (counter::kCallsOut ? s.gate == kGateStopped : s.gate != kGateOpen) {
    return;
  }
  const uint32_t address = port::link_address(function);
  const port::Mask before = port::mask();
#ifdef TICKPROF_PORT_IS_HOST
  if (port::turns_away(before)) {
    port::unmask(before);
    return;
  }
#endif
  const uint32_t context = port::kHasExceptionNumber ? port::context() : 0;
  if (TICKPROF_UNLIKELY(s.key != key_of(address, context) || !port::mask_took_effect() ||
                        (counter::kCallsOut && s.gate != kGateOpen))) {
    tickprof_leave_unread(address, kind, before);
    return;
  }
  const uint32_t ticks = read_ticks(s);
  uint32_t* cursor = s.cursor;
  if (TICKPROF_UNLIKELY(ticks > format::kDeltaMask || cursor >= s.limit)) {
    tickprof_leave_read(address, kind, ticks, before);
    return;
  }
  put_word(cursor, (port::kCodeAddressesAreOdd ? address : address | 1) << kind | ticks);
  s.cursor = cursor + 1;
  port::unmask(before);
}

}  // namespace

TICKPROF_HOOK void __cyg_profile_func_enter(void* function, void* /*call_site*/) {
  hook(function, format::kEntry);
}

TICKPROF_HOOK void __cyg_profile_func_exit(void* function, void* /*call_site*/) {
  hook(function, format::kExit);
}

#endif
