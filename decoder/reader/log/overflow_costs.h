#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "events/event.h"
#include "format/overflow.h"
#include "reader/log/time_scale.h"

namespace tickprof {

/// As the subject of a kHeartbeat: since the event before, the counter's overflow interrupt has run
/// and nothing else.
constexpr std::uint64_t kAfterOverflow = ~std::uint64_t{1};

/// Finds the interrupts that extend one core's counter, and gives their time an interval of its
/// own at the start of the one that holds them.
class OverflowCosts {
 public:
  /// Takes a record at `ticks`. `event` is the heartbeat that stands for it.
  void take(const format::OverflowRecord& record, std::uint64_t ticks, const TimeScale& scale,
            Event& event);

  /// The events of a block, for which take() has been called, as they are to be passed on.
  std::span<const Event> rewrite(std::span<const Event> events);

 private:
  /// In reported ticks.
  struct Interrupt {
    double wrap = 0;
    double period = 0;  ///< 0 while nothing is known.
    double cost = 0;
    double more = 0;
  };

  double take_until(double time);
  double take_logged(const Interrupt& logged);
  void put_before(const Event& event, double ticks);

  std::vector<Interrupt> logged_;  ///< In this block.
  Interrupt next_;
  std::uint64_t time_ = 0;  ///< Of the last event.
  std::vector<Event> out_;
};

}  // namespace tickprof
