#pragma once

#include <cstdint>

#include "format/log.h"

namespace tickprof {

constexpr bool is_format_1(std::uint32_t head) { return head >> format::kHeadVersionShift == 1; }

/// By how many words a session with this head is shorter than today's.
constexpr std::uint32_t session_words_missing(std::uint32_t head) {
  return is_format_1(head) ? 4 : 0;
}

/// How much of the target's buffer is in use, with its header.
inline std::uint64_t buffer_bytes(const format::BufferHeader& header) {
  return sizeof header - 4 * session_words_missing(header.session.head) +
         4 * (header.annex_words + std::uint64_t{header.blocks} * header.block_words);
}

}  // namespace tickprof
