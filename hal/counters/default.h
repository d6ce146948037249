/// The counter of a firmware that neither chooses nor overrides one.
#pragma once

#include "../ports/hooks.h"
#include "common/laps.h"
#include "counter.h"

#ifdef TICKPROF_COUNTER_IS_PICO_TIMER
#undef TICKPROF_DEFAULT_COUNTER
#define TICKPROF_DEFAULT_COUNTER pico_timer
#endif

#include TICKPROF_COUNTER_HEADER(TICKPROF_DEFAULT_COUNTER)

namespace tickprof::counter::query {

namespace own = TICKPROF_DEFAULT_COUNTER;

/// It is linked even when it is overridden, so its last reading is State::now where that will do.
TICKPROF_INLINE uint32_t read_default() {
#ifdef TICKPROF_SYSTICK_MAY_STAND_IN
  if (stand_in != nullptr) {
    return stand_in->read();
  }
#endif
#if defined(TICKPROF_PIN_MAP) && TICKPROF_CORES == 1
  static uint32_t now;  // Or lld, which always keeps this function, would keep the recorder too.
  return own::advance(now);
#elif defined(TICKPROF_DEFAULT_SEES_LAPS)
  return laps::read();
#else
  uint32_t& now = hooks::counter_now();
  uint32_t copy = now;
  return own::advance(kDefaultMovesNow ? now : copy);
#endif
}

}  // namespace tickprof::counter::query
