/// Times, rates and percentages as users type them: in any letter case, with or without a blank
/// before the unit.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tickprof {

/// An amount of time as a user gave it: ticks, or seconds, which need the rate.
struct Span {
  double amount = 0;
  bool in_seconds = false;

  /// Reads "1200", "1200ticks", "15us", "2.5 ms", "1s". Throws Error.
  static Span parse(std::string_view text);
  /// Throws Error if it is in seconds and the rate is unknown.
  double exact_ticks(std::uint64_t ticks_per_second) const;
  /// The same, to the nearest tick.
  std::uint64_t ticks(std::uint64_t ticks_per_second) const;
};

/// "24 MHz" or "1000000" in hertz; nothing for any other text.
std::optional<std::uint64_t> parse_rate(std::string_view text);

/// "5%" and "5" give 5. Throws Error, also for a bare number below 1, which may be meant as a
/// fraction.
double parse_percent(std::string_view text);

}  // namespace tickprof
