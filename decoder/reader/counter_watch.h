#pragma once

#include <cstdint>
#include <span>

#include "events/event.h"
#include "events/recording.h"
#include "reader/counter_info.h"

namespace tickprof {

/// Looks for signs that one core's counter does not tell the truth.
class CounterWatch {
 public:
  /// A delta too long for an event's own word, in the counter's ticks.
  void on_long_delta(std::uint64_t ticks);

  /// A block's events, and the time before the first of them.
  void on_block(std::span<const Event> events, std::uint64_t time_before);

  /// A function's figures, kept on the target.
  void on_total(std::uint64_t calls, std::int64_t self_ticks);

  /// `rate` and `probe_cost` are in the counter's own ticks, and 0 if unknown.
  void warn(const CounterInfo& counter, double rate, double probe_cost, Warnings& warnings) const;

 private:
  /// Events during which the counter stood still.
  struct Stall {
    std::uint64_t entries = 0;
    std::uint64_t others = 0;

    /// A long recursion may well unwind within one tick, so only calls both made and ended count.
    std::uint64_t calls() const { return entries < others ? entries : others; }
  };

  Stall current_;
  Stall longest_;
  std::uint64_t events_ = 0;
  bool moved_ = false;
  std::uint64_t longest_delta_ = 0;
};

}  // namespace tickprof
