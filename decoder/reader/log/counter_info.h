#pragma once

#include <cstdint>
#include <string>

#include "events/doubt.h"

namespace tickprof {

/// What a session's counter descriptor means.
struct CounterInfo {
  std::string name;
  std::string unit = "ticks";
  bool measures_time = true;   ///< False for a counter of events, which no rate applies to.
  bool counts_cycles = false;  ///< Of the core, whose clock stops in sleep.
  bool is_override = false;
  bool is_per_core = false;      ///< Each core has its own, so their times do not line up.
  bool left_core_clock = false;  ///< The firmware has moved SysTick to its second clock.
  unsigned bits = 0;             ///< The width at which it wraps unseen; 0 if it saturates.
  unsigned divider_log2 = 0;
  std::uint32_t fixed_rate = 0;  ///< If not 0, it holds whatever rate the firmware reports.
  /// If its overflow handler should have run and did not: what to do. Else empty.
  std::string unextended;
  std::string if_stuck;  ///< Why it may stand still, and what to do.
  Doubts doubts = 0;     ///< All that the target has raised.

  /// Of format::CounterDoubt bits.
  static Doubts doubts_of(std::uint32_t bits);
  static CounterInfo of(std::uint32_t descriptor);
};

}  // namespace tickprof
