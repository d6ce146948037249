/// For a feature that chooses which events the buffer keeps. Except where noted, interrupts must be
/// masked and the recorder live.
#pragma once

#include "recorder.h"

namespace tickprof::detail {

/// For Feature::prepare. A ring keeps and gives up whole blocks, so it wants several.
TICKPROF_INLINE void divide_finer(State& s) {
  format::BufferHeader& buffer = *s.buffer;
  while (buffer.blocks < 4 && buffer.block_words >= 2 * kLeastBlockWords) {
    buffer.blocks *= 2;
    buffer.block_words /= 2;
  }
  buffer.check = format::buffer_check(buffer);
}

TICKPROF_INLINE uint32_t blocks_in_all(const State& s) { return s.buffer->blocks; }

TICKPROF_INLINE tickprof_mode mode_when_full(const State& s) {
  return static_cast<tickprof_mode>(s.buffer->mode);
}

/// What was a ring can no longer keep its first events, only its oldest: TICKPROF_STREAM does that.
TICKPROF_INLINE void set_mode_when_full(State& s, tickprof_mode mode) {
  s.buffer->mode = static_cast<uint16_t>(mode);
}

/// Gives up all but the newest blocks, unless one is being sent.
TICKPROF_INLINE void keep_last_blocks(State& s, uint32_t blocks) {
  const uint32_t opened = position(s).sequence;
  if (s.sending != format::kBlockFrame && opened - s.unsent > blocks) {
    s.unsent = opened - blocks;
  }
}

/// Lets time pass, and counts `events` as lost. No block may be open.
TICKPROF_INLINE void drop(State& s, uint32_t events, uint32_t ticks) {
  s.mark -= uintptr_t{4} * events;
  sync_position(s, ticks);
}

/// What drop() has counted was not wanted after all.
TICKPROF_INLINE void forgive_dropped(State& s) {
  position(s).events_low = 0;
  position(s).events_high = 0;
}

/// Whether the next call might find no room in the block, once `words` more are written.
TICKPROF_INLINE bool is_at_block_end(const State& s, uint32_t words = 0) {
  constexpr uint32_t kRoomForACall = 4;
  // While no block is open, the difference wraps to more than any block has.
  return (reinterpret_cast<uintptr_t>(s.cursor) - reinterpret_cast<uintptr_t>(s.block)) / 4 +
             words + kRoomForACall >
         s.buffer->block_words;
}

/// Whether it might find none in any.
TICKPROF_INLINE bool is_full(State& s, uint32_t words = 0) {
  return is_at_block_end(s, words) && position(s).sequence - s.unsent >= s.buffer->blocks;
}

}  // namespace tickprof::detail
