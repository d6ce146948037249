/// For a default counter that has 64 bits: a gap that the lower half cannot hold saturates, and so
/// is marked, where it would else leave only its remainder.
#pragma once

#include <tickprof/tickprof.h>

#include "../../ports/hooks.h"
#include "wide_reading.h"

#if defined(TICKPROF_COUNTER_IS_QUERY) && !defined(TICKPROF_PORT) && !defined(TICKPROF_PIN_MAP) && \
    !defined(TICKPROF_PORT_IS_HOST) &&                                                             \
    (defined(__aarch64__) || (defined(__riscv) && !TICKPROF_RISCV_MPCCR))
#define TICKPROF_DEFAULT_SEES_LAPS 1

namespace tickprof::counter::laps {

inline uint64_t last_counts[TICKPROF_CORES];

TICKPROF_INLINE uint64_t& last_count() {
  return last_counts[TICKPROF_CORES > 1 ? port::core() : 0];
}

/// The next reading brings State::now to the lower half, by which the decoder knows a zeroing.
TICKPROF_INLINE void start() {
  if (!tickprof_is_recording()) {
    const uint64_t count = wide::read(0);
    last_count() = count - (static_cast<uint32_t>(count) - hooks::counter_now());
  }
}

/// Returns the ticks since the last reading.
TICKPROF_INLINE uint32_t read() {
  const uint64_t count = wide::read(0);
  const uint64_t span = count - last_count();
  last_count() = count;
  // It is negative if the counter was set back.
  return static_cast<int32_t>(span >> 32) > 0 ? UINT32_MAX : static_cast<uint32_t>(span);
}

}  // namespace tickprof::counter::laps

#endif
