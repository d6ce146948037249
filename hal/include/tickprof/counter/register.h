/// Any 32-bit register that the firmware keeps running freely over its whole range.
#pragma once

#include <tickprof/detail/config.h>
#include <tickprof/log_format.h>

/// Setting: TICKPROF_COUNTER_ADDRESS
/// The register's address.
#ifndef TICKPROF_COUNTER_ADDRESS
#error "TICKPROF_COUNTER=register needs TICKPROF_COUNTER_ADDRESS, the register's address"
#endif

/// Setting: TICKPROF_COUNTER_DOWN
/// 1 if it counts down.
#ifndef TICKPROF_COUNTER_DOWN
#define TICKPROF_COUNTER_DOWN 0
#endif

#define TICKPROF_COUNTER_REGISTER (TICKPROF_COUNTER_ADDRESS)

namespace tickprof::counters::chosen {

constexpr uint32_t kDescriptor = format::counter_descriptor(format::kCounterRegister, 32);
constexpr bool kCallsOut = false;

TICKPROF_INLINE uint32_t start() { return kDescriptor; }

TICKPROF_INLINE uint32_t time_of(uint32_t now) { return TICKPROF_COUNTER_DOWN ? ~now : now; }

TICKPROF_INLINE uint32_t advance(uint32_t& now) {
  const uint32_t last = now;
  now = *reinterpret_cast<const volatile uint32_t*>(TICKPROF_COUNTER_REGISTER);
  return TICKPROF_COUNTER_DOWN ? last - now : now - last;
}

}  // namespace tickprof::counters::chosen
