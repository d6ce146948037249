#pragma once

#include <cstdint>

#include <tickprof/log_format.h>

namespace tickprof {

/// How much of the target's buffer is in use, with its header.
inline std::uint64_t buffer_bytes(const format::BufferHeader& header) {
  return sizeof header +
         4 * (header.annex_words + std::uint64_t{header.blocks} * header.block_words);
}

}  // namespace tickprof
