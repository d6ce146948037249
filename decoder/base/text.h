#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/bytes.h"

namespace tickprof::text {

inline constexpr std::string_view kBlanks = " \t\r\n";

inline std::string_view view(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::string_view trim(std::string_view text, std::string_view junk = kBlanks) {
  while (!text.empty() && junk.find(text.front()) != junk.npos) text.remove_prefix(1);
  while (!text.empty() && junk.find(text.back()) != junk.npos) text.remove_suffix(1);
  return text;
}

inline std::string lower(std::string_view text) {
  std::string result(text);
  for (char& each : result) each = static_cast<char>(std::tolower(each & 0xff));
  return result;
}

/// Removes and returns what comes before the first of `separators`, or all of `text`.
inline std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view taken = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

/// Nothing unless all of `text` is a number that fits.
template <typename Number = std::uint64_t, typename... Base>
std::optional<Number> number(std::string_view text, Base... base) {
  Number value{};
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value, base...);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

/// The same for a decimal number, or a hexadecimal one after 0x.
template <typename Number = std::uint64_t>
std::optional<Number> integer(std::string_view text) {
  const bool is_hex = text.starts_with("0x") || text.starts_with("0X");
  return number<Number>(text.substr(is_hex ? 2 : 0), is_hex ? 16 : 10);
}

}  // namespace tickprof::text
