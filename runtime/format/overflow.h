/// What the interrupt that extends a counter costs. It is logged only now and then, and a reader
/// finds the interrupts in between by their period.
#pragma once

#include "log.h"

namespace tickprof::format {

constexpr auto kOverflow = static_cast<RecordKind>(0x12);

/// Its payload. The interrupt that logs it is the first that it stands for.
struct OverflowRecord {
  uint32_t period;  ///< In ticks.
  uint32_t wrap;    ///< The low word of the time at which this period began.
  uint32_t costs;   ///< See overflow_costs.
};

constexpr uint32_t kOverflowWords = sizeof(OverflowRecord) / 4;

/// `each`: the ticks of a routine interrupt. From the time `since` up to the record, this one did
/// more.
TICKPROF_FORMAT_FUNCTION uint32_t overflow_costs(uint32_t each, uint32_t since) {
  return (each < 0xFFFF ? each : 0xFFFF) | since << 16;
}

}  // namespace tickprof::format
