#pragma once

namespace tickprof {

/// A doubt that could move a share by less than this is not worth a mark.
inline constexpr double kLeastSlack = 0.005;

/// Whether probes fill more than a fifth of a call, of which `net` is left without them.
template <typename Ticks>
constexpr bool is_dense(Ticks probes, Ticks net) {
  return 4 * probes > net;
}

/// What probes that change the code are taken to add to it, as a part of their own cost. It is less
/// in nine of ten builds: see docs/performance.md.
inline constexpr double kMostCodeChange = 0.25;

/// Of the run: less sleep shows only that a function could sleep, and less work may pass for it.
inline constexpr double kLeastSleep = 0.01;

}  // namespace tickprof
