/// What the portable way to log a sample and the one in assembly share.
#pragma once

#include <tickprof/detail/fast_record.h>

namespace tickprof::detail {

constexpr uint32_t kSampleRecord = format::record_word(format::kSample, 3);

/// The exception number's bits in xPSR.
constexpr unsigned kExceptionBits = 9;
constexpr uint32_t kExceptionMask = (1U << kExceptionBits) - 1;

void log_sample(uint32_t pc, uint32_t exception);

}  // namespace tickprof::detail
