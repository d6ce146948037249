#pragma once

#include <algorithm>
#include <cstdint>

#include "format/overflow.h"

namespace tickprof {

/// Finds the interrupts that extend one core's counter. Times are the counter's own ticks, and
/// costs 1/256 of them.
class OverflowCosts {
 public:
  /// Until the next record, nothing is known of them.
  void forget() { next_ = kNever; }

  bool is_due(std::uint64_t now) const { return now >= next_; }

  /// What those up to `now` have cost, since the last call.
  std::uint64_t take_until(std::uint64_t now) {
    if (!is_due(now)) {
      return 0;
    }
    const std::uint64_t count = (now - next_) / period_ + 1;
    next_ += count * period_;
    return std::min(std::min(count, kMost) * cost_, kMost);
  }

  /// For a record at `now`, after take_until(). Returns what that has left out of its interrupt.
  std::uint64_t follow(const format::OverflowRecord& record, std::uint64_t now) {
    period_ = record.period;
    cost_ = (record.costs & 0xFFFF) << format::kCostFractionBits;
    const std::uint64_t own = next_ == kNever ? cost_ : 0;
    const std::uint32_t since = static_cast<std::uint32_t>(now) - record.wrap;
    next_ = period_ != 0 ? now + (period_ - since % period_) : kNever;
    const std::uint64_t more = (now - (record.costs >> 16)) & 0xFFFF;
    return own + (more << format::kCostFractionBits);
  }

 private:
  static constexpr std::uint64_t kNever = ~std::uint64_t{0};
  static constexpr std::uint64_t kMost = 1U << 30;

  std::uint64_t next_ = kNever;
  std::uint64_t period_ = 1;
  std::uint64_t cost_ = 0;
};

}  // namespace tickprof
