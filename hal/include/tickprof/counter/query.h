/// The counter behind QueryAndResetPerformanceCounter(): the firmware's own, or else the core's.
#pragma once

#include <tickprof/detail/config.h>
#include <tickprof/log_format.h>

namespace tickprof::counters::query {

constexpr uint32_t kDescriptor = format::counter_descriptor(format::kCounterOverride, 0);
constexpr bool kCallsOut = true;

uint32_t start();

TICKPROF_INLINE uint32_t advance(uint32_t& now) {
  const uint32_t before = now;  // The default counter moves `now` on itself.
  const uint32_t ticks = QueryAndResetPerformanceCounter();
  now = before + ticks;
  return ticks;
}

TICKPROF_INLINE uint32_t time_of(uint32_t now) { return now; }

}  // namespace tickprof::counters::query

namespace tickprof::counters {
namespace chosen = query;
}  // namespace tickprof::counters
