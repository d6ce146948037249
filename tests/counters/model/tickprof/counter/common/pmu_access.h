/// Takes the place of the HAL's header of this name, and keeps the PMU's registers in variables.
#pragma once

#include <tickprof/detail/config.h>

/// Returns what a register holds once `value` has been written to it.
TICKPROF_NO_INSTRUMENT uint32_t model_store(const uint32_t& target, uint32_t value);

#define TICKPROF_PMU_REGISTER(name, cp15)                 \
  inline uint32_t name;                                   \
  TICKPROF_INLINE uint32_t read_##name() { return name; } \
  TICKPROF_INLINE void write_##name(uint32_t value) { (name) = model_store(name, value); }

namespace tickprof::counters::pmu_registers {

TICKPROF_INLINE bool has_filters() { return true; }

}  // namespace tickprof::counters::pmu_registers
