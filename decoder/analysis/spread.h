#pragma once

#include <algorithm>
#include <cstdint>

namespace tickprof {

/// The range and the mean of some durations, and when the longest began.
struct Spread {
  std::uint64_t count = 0;
  std::uint64_t sum = 0;
  std::uint64_t min = 0;
  std::uint64_t max = 0;
  std::uint64_t min_at = 0;
  std::uint64_t max_at = 0;

  void add(std::uint64_t ticks, std::uint64_t at) {
    if (ticks < min || count == 0) [[unlikely]] {
      min = ticks;
      min_at = at;
    }
    if (ticks > max || !has_max()) [[unlikely]] {
      max = ticks;
      max_at = at;
    }
    ++count;
    sum += ticks;
  }

  /// One that was cut short took at least this long, which bears only on the maximum.
  void add_cut(std::uint64_t ticks, std::uint64_t at) {
    if (ticks > max) {
      max = ticks;
      max_at = at;
    }
  }

  bool has_max() const { return count != 0 || max != 0; }

  double mean() const {
    return count != 0 ? static_cast<double>(sum) / static_cast<double>(count) : 0;
  }
  std::uint64_t range() const { return max - min; }
};

/// Two cores' clocks may disagree, so a later moment is not always a larger number.
inline std::uint64_t ticks_between(std::uint64_t from, std::uint64_t to) {
  return to - std::min(from, to);
}

/// Counts the stretches of a log, which gaps and the ends of runs part. No interval spans two.
using Stretch = std::uint64_t;

/// The periods of something that recurs. Its jitter is their range.
struct Cadence {
  Spread periods;

  void tick(std::uint64_t at, Stretch stretch) {
    // Cores are not in step, so a moment on one may lie before the last on another.
    if (stretch_ == stretch && at >= last_) [[likely]] {
      periods.add(at - last_, last_);
    }
    last_ = at;
    stretch_ = stretch;
  }

 private:
  std::uint64_t last_ = 0;
  Stretch stretch_ = ~Stretch{0};
};

}  // namespace tickprof
