// In a Linux program the mask keeps out neither other threads nor signals, so the hooks ask here.

#include <tickprof/detail/state.h>

#ifdef TICKPROF_PORT_IS_HOST

using namespace tickprof;
using namespace tickprof::detail;

namespace {

/// For a probe that runs under the mask. The others that do are the calibration's, before the magic
/// is set, and those in a counter function of the firmware's own.
TICKPROF_INLINE bool is_in_signal_handler(const State& s) {
  return s.buffer != nullptr && s.buffer->magic == format::kBufferMagic &&
         (s.gate == kGateOpen ||
          (s.buffer->session.counter & format::kCounterIdMask) != format::kCounterOverride);
}

}  // namespace

TICKPROF_HOT bool port::turns_away(Mask before) {
  const State& s = state();
  uint32_t reason = refusal(before);
  if (reason == 0 && was_masked(before) && is_in_signal_handler(s)) {
    reason = format::kRefusedUnmaskable;
  }
  if (format::BufferHeader* buffer = s.buffer; reason != 0 && buffer != nullptr) {
    __atomic_fetch_add(&buffer->session.position.refused, 1, __ATOMIC_RELAXED);
    __atomic_fetch_or(&buffer->session.position.refused, reason, __ATOMIC_RELAXED);
  }
  return reason != 0;
}

#endif
