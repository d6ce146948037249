// The counter function of a firmware that has none, for linkers that cannot read tickprof.ld. It is
// no member of the runtime's library, where it would beat a function in a later library.

#include <tickprof/detail/unit.h>

#include "../../hal/counters/default.h"

extern "C" TICKPROF_HOOK unsigned tickprof_default_counter(void) {
  return tickprof::counter::query::read_default();
}

unsigned QueryAndResetPerformanceCounter(void) __attribute__((alias("tickprof_default_counter")));
