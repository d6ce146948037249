#pragma once

namespace tickprof {

/// A doubt that could move a share by less than this is not worth a mark.
inline constexpr double kLeastSlack = 0.005;

/// Of the run: less sleep shows only that a function could sleep, and less work may pass for it.
inline constexpr double kLeastSleep = 0.01;

}  // namespace tickprof
