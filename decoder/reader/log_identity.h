#pragma once

#include <cstdint>

#include "symbols/image.h"

namespace tickprof {

/// What the runtime would put in Session::firmware if it ran `image`; 0 if it could not tell.
std::uint32_t firmware_hash(const symbols::Image& image);

/// How many cores the firmware was built to record on; 1 if there is no image.
unsigned core_count(const symbols::Image* image);

}  // namespace tickprof
