// Calls of driver() that are inlined into functions which are not to be instrumented.

#include "record.h"

extern "C" KEPT unsigned driver() { return 1; }

namespace {

__attribute__((always_inline)) inline unsigned step() { return driver(); }

struct Guard {
  __attribute__((always_inline)) Guard() { driver(); }
  __attribute__((always_inline)) ~Guard() { driver(); }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
};

}  // namespace

TICKPROF_NO_INSTRUMENT unsigned QueryAndResetPerformanceCounter() { return step(); }

TICKPROF_NO_INSTRUMENT void scenario() {
  driver();
  step();
  const Guard guard;
}
