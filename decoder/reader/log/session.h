/// A session of any released format, in today's form.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "events/buffer_size.h"
#include "format/log.h"
#include "reader/reader.h"

namespace tickprof {

/// `frame` starts at the magic of a Session or End frame. What it lacks reads as zero.
inline format::Session read_session(Words frame) {
  auto session = read_as<format::Session>(frame);
  if (is_format_1(session.head) && frame.size() > 7) {
    // Format 1 has three words of costs, then the function that the counter called.
    std::vector<std::uint32_t> words(frame.begin(), frame.end());
    words.insert(words.begin() + 8, 2, 0);
    words.insert(words.begin() + 7, 2, 0);
    session = read_as<format::Session>(words);
    constexpr int kNarrow = format::kCostFractionBits - format::kExtraCostFractionBits;
    session.costs.block = static_cast<std::uint16_t>(
        std::clamp(static_cast<std::int32_t>(frame[6]) >> kNarrow, 0, 0xFFFF));
    session.costs.after_where = session.costs.gap;
  }
  return session;
}

}  // namespace tickprof
