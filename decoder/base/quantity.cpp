#include "base/quantity.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <utility>

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace tickprof {
namespace {

using Units = std::initializer_list<std::pair<std::string_view, double>>;

/// The number in `typed`, times the factor of its unit. It is finite and not negative.
std::optional<double> parse_amount(std::string_view typed, Units units) {
  const std::string plain = text::lower(text::trim(typed));
  double amount = 0;
  const auto [rest, failure] = std::from_chars(plain.data(), plain.data() + plain.size(), amount);
  const std::string_view given = text::trim({rest, plain.data() + plain.size()});
  for (const auto& [unit, factor] : units) {
    if (failure == std::errc{} && unit == given && amount >= 0 && std::isfinite(amount * factor)) {
      return amount * factor;
    }
  }
  return std::nullopt;
}

}  // namespace

Span Span::parse(std::string_view text) {
  if (const auto ticks = parse_amount(text, {{"", 1}, {"ticks", 1}, {"cycles", 1}})) {
    return {*ticks, false};
  }
  const Units units{{"ns", 1e-9}, {"us", 1e-6}, {"\u00B5s", 1e-6}, {"\u03BCs", 1e-6},
                    {"ms", 1e-3}, {"s", 1},     {"min", 60}};
  if (const auto seconds = parse_amount(text, units)) {
    return {*seconds, true};
  }
  throw Error(fmt::format(
      "'{}' is not a time\nWrite a number of ticks, or a number and ns, us, ms or s: 2.5ms.",
      text));
}

double Span::exact_ticks(std::uint64_t ticks_per_second) const {
  if (in_seconds && ticks_per_second == 0) {
    throw Error(
        "a time was given in seconds, but the counter's rate is unknown\n"
        "Give it in ticks, add --rate HZ, or call ReportTicksPerSecond() in the firmware.");
  }
  return in_seconds ? amount * static_cast<double>(ticks_per_second) : amount;
}

std::uint64_t Span::ticks(std::uint64_t ticks_per_second) const {
  return static_cast<std::uint64_t>(std::min(std::round(exact_ticks(ticks_per_second)), 1.8e19));
}

std::optional<std::uint64_t> parse_rate(std::string_view text) {
  const Units units{{"", 1},    {"hz", 1},    {"k", 1e3}, {"khz", 1e3},
                    {"m", 1e6}, {"mhz", 1e6}, {"g", 1e9}, {"ghz", 1e9}};
  const double rate = parse_amount(text, units).value_or(0);
  if (rate < 1 || rate > 1e15) return std::nullopt;
  return std::llround(rate);
}

double parse_percent(std::string_view text) {
  const auto amount = parse_amount(text, {{"", 1}, {"%", 1}});
  if (!amount) {
    throw Error(fmt::format("'{}' is not a percentage\nWrite one such as 5% or 0.5%.", text));
  }
  if (*amount > 0 && *amount < 1 && text.find('%') == std::string_view::npos) {
    throw Error(
        fmt::format("'{}' could be {}% or {:g}%\nAdd the % sign.", text, *amount, *amount * 100));
  }
  return *amount;
}

}  // namespace tickprof
