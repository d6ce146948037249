#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

namespace tickprof {

using Bytes = std::span<const std::uint8_t>;
using Words = std::span<const std::uint32_t>;

inline std::uint64_t join_words(std::uint32_t low, std::uint32_t high) {
  return std::uint64_t{high} << 32 | low;
}

/// A T whose words from the `first` on are the front of `words`, with zeros for what is missing.
template <typename T>
T read_as(Words words, std::size_t first = 0) {
  T value{};
  std::copy_n(std::as_bytes(words).begin(), std::min(sizeof value - 4 * first, words.size_bytes()),
              reinterpret_cast<std::byte*>(&value) + 4 * first);
  return value;
}

}  // namespace tickprof
