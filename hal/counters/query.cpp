// The core's own counter, for firmware that neither chooses nor overrides one. tickprof.ld picks
// it.

#include "../ports/hooks.h"
#include "counter.h"

#if defined(TICKPROF_COUNTER_IS_QUERY) && !defined(TICKPROF_DEFAULT_COUNTER)

TICKPROF_NO_INSTRUMENT uint32_t tickprof::counter::query::start() { return kDescriptor; }

#elif defined(TICKPROF_COUNTER_IS_QUERY)

#include "default.h"

extern "C" TICKPROF_HOOK unsigned tickprof_default_counter(void) {
  return tickprof::counter::query::read_default();
}

#ifdef TICKPROF_COUNTER_IS_PICO_TIMER
// For `tickprof check`, which would name the core's counter.
asm(".global tickprof_default_is_timer\n.set tickprof_default_is_timer, 1");
#endif

namespace tickprof::counter::query {

#ifdef TICKPROF_SYSTICK_MAY_STAND_IN
StandIn* stand_in;
#endif

TICKPROF_NO_INSTRUMENT uint32_t start() {
  // The compiler would take two functions for different without looking.
  unsigned (*linked)() = TICKPROF_COUNTER_FUNCTION;
  asm("" : "+r"(linked));
  if (linked != tickprof_default_counter) {
    return kDescriptor;
  }
#ifdef TICKPROF_SYSTICK_MAY_STAND_IN
  if (stand_in != nullptr) {
    return stand_in->start();
  }
#endif
  const uint32_t descriptor = own::start();
#ifdef TICKPROF_DEFAULT_SEES_LAPS
  laps::start();
#endif
  return descriptor | format::kCounterIsDefault;
}

}  // namespace tickprof::counter::query

#endif
