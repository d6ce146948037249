// The core's own counter, for firmware that neither chooses nor overrides one. It is not a weak
// QueryAndResetPerformanceCounter(), which would silently win over an override in a library:
// tickprof.ld gives it that name only when nothing else defines it.

#include <tickprof/detail/state.h>

#if defined(TICKPROF_COUNTER_IS_QUERY) && !defined(TICKPROF_DEFAULT_COUNTER)

TICKPROF_NO_INSTRUMENT uint32_t tickprof::counters::query::start() { return kDescriptor; }

#elif defined(TICKPROF_COUNTER_IS_QUERY)

#include TICKPROF_COUNTER_HEADER(TICKPROF_DEFAULT_COUNTER)

namespace own = tickprof::counters::TICKPROF_DEFAULT_COUNTER;

// It is linked even when it is overridden, so it has no variable of its own. The recorder adds the
// ticks to the time that it read before the call, which gives the same.
extern "C" TICKPROF_HOOK unsigned tickprof_default_counter(void) {
  return own::advance(tickprof::detail::state().now);
}

TICKPROF_NO_INSTRUMENT uint32_t tickprof::counters::query::start() {
  // The compiler would take two functions for different without looking.
  unsigned (*linked)() = QueryAndResetPerformanceCounter;
  asm("" : "+r"(linked));
  if (linked != tickprof_default_counter) {
    return kDescriptor;
  }
  return own::start() | format::kCounterIsDefault;
}

#endif
