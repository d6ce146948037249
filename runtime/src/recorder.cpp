// All that the hooks' fast path leaves: escapes, block changes and loss.

#include <tickprof/detail/recorder.h>
#include <tickprof/state_layout.h>

namespace tickprof::detail {

__attribute__((used)) State tickprof_state[TICKPROF_CORES];

static_assert(sizeof(State) == format::state_size(sizeof(void*)) &&
                  offsetof(State, buffer) == format::state_buffer_offset(sizeof(void*)),
              "State has changed: update state_layout.h");

namespace {

constexpr uint32_t kMaxEscapeWords = 2;

/// A call takes room, and is counted, as this record would be.
constexpr uint32_t kLikeACall = format::kCountedKind << format::kRecordKindShift;

TICKPROF_INLINE void add(uint32_t& low, uint32_t& high, uint32_t amount) {
  low += amount;
  high += low < amount ? 1 : 0;
}

/// Member by member: a compiler may turn a struct copy into a call of the firmware's memcpy.
TICKPROF_INLINE void copy(format::Position& to, const format::Position& from) {
  to.sequence = from.sequence;
  to.time_low = from.time_low;
  to.time_high = from.time_high;
  to.events_low = from.events_low;
  to.events_high = from.events_high;
  to.rate = from.rate;
  to.task = from.task;
  to.refused = from.refused;
}

TICKPROF_INLINE uintptr_t number(const uint32_t* word) { return reinterpret_cast<uintptr_t>(word); }

/// False in kModeWithoutBlocks, without the instruction that it takes to make that number.
TICKPROF_INLINE bool has_blocks(const format::BufferHeader& buffer) {
  return buffer.mode <= TICKPROF_STREAM;
}

/// Leaves the cursor null if there is no block to be had.
TICKPROF_INLINE void open_block(State& s) {
  format::BufferHeader* buffer = s.buffer;
  format::Position& now = buffer->session.position;
  const uint32_t kept_from = buffer->mode == TICKPROF_UNTIL_FULL ? 0 : s.unsent;
  if (now.sequence - kept_from >= buffer->blocks) {
    if (buffer->mode != TICKPROF_RING || s.sending == format::kBlockFrame) {
      return;
    }
    ++s.unsent;
  }
  // Slot `sequence % blocks`. The library's division would lie outside TICKPROF_HOOK_SECTION.
  s.block += buffer->block_words;
  if (now.sequence == 0 || s.block == block_slot(buffer, buffer->blocks)) {
    s.block = block_slot(buffer, 0);
  }
  s.key = kNoKey;
  s.cursor = s.block + format::kBlockHeaderWords;
  s.mark = number(s.cursor);
  // With any other handler, every call leaves the fast path. The last word is the checksum's.
  if (s.handler == log_call) {
    s.limit = s.block + buffer->block_words - 1;
  }
  *s.cursor = 0;
  auto* header = reinterpret_cast<format::BlockHeader*>(s.block);
  header->magic = format::kFrameMagic;
  header->head = frame_head(format::kBlockFrame, 0);
  copy(header->position, now);
  // A dump or a reset may come at any instruction: the block must be whole before it counts.
  asm volatile("" ::: "memory");
  ++now.sequence;
}

/// Brings the buffer's position up to the present, less `ticks` that were read but not yet logged.
TICKPROF_HOT void sync_before(State& s, uint32_t ticks) {
  format::Position& now = position(s);
  add(now.time_low, now.time_high, counter::time_of(s.now) - ticks - now.time_low);
  add(now.events_low, now.events_high, static_cast<uint32_t>(number(s.cursor) - s.mark) / 4);
  s.mark = number(s.cursor);
}

/// Writes at the cursor, from back to front: see put_word().
TICKPROF_INLINE void put(State& s, uint32_t address, uint32_t first, uint32_t ticks,
                         const uint32_t* payload, uint32_t length) {
  // The calibration writes no Gap word, and counts a Where word as coming before the reading. So
  // all that can be is done whether or not there are any.
  const uint32_t context = port::context();
  const uint32_t key = key_of(address, context);
  const bool moved = key != s.key;
  const bool late = ticks > format::kDeltaMask;
  const uint32_t words = (moved ? 1 : 0) + (late ? 1 : 0) + 1 + length;
  // A handler that ignores the mask must never find the fast path open: it could be in use.
  s.key = port::is_unmaskable(context) ? kNoKey : key;
  s.mark += uintptr_t{4} * words;
  s.cursor += words;
  volatile uint32_t* word = s.cursor;
  *word = 0;
  while (length != 0) {
    *--word = payload[--length];
  }
  *--word = first | (ticks & format::kDeltaMask);
  if (late) {
    *--word = format::gap_word(ticks);
  }
  if (moved) {
    *--word = format::where_word(address, context);
  }
}

}  // namespace

TICKPROF_HOT bool admit(State& s, port::Mask before, uint32_t address) {
  if (s.live != kLiveMagic) {
    s.gate = kGateStopped;
    return false;
  }
  if (const uint32_t reason = port::refusal(before); reason != 0) {
    if (address != 0) {
      uint32_t& refused = position(s).refused;
      refused = (refused & ~format::kRefusedCountMask) | reason |
                ((refused + 1) & format::kRefusedCountMask);
    }
    return false;
  }
  // Unprivileged code can be interrupted with the gate closed, but then nothing was masked.
  if (counter::kCallsOut && (s.gate & kGateInCounter) != 0 && port::was_masked(before)) {
    if (s.buffer->session.reentered == 0) {
      s.buffer->session.reentered = address;
    }
    return false;
  }
  return true;
}

// In two steps, since the sum of both may not fit 32 bits.
TICKPROF_HOT void sync_position(State& s, uint32_t ticks) {
  sync_before(s, ticks);
  sync_before(s, 0);
}

TICKPROF_HOT void close_block(State& s) {
  if (s.cursor != nullptr) {
    reinterpret_cast<format::BlockHeader*>(s.block)->head |=
        static_cast<uint32_t>(s.cursor + 1 - s.block);
    s.cursor = nullptr;
    s.mark = 0;
    s.limit = nullptr;
  }
}

TICKPROF_HOT void append(uint32_t address, uint32_t first, uint32_t ticks,
                         const uint32_t* payload) {
  State& s = state();
  if (!has_blocks(*s.buffer)) {
    s.handler(first, kDroppedRecord, ticks, port::mask());
    return;
  }
  const uint32_t shape =
      (first & format::kEscapeMask & ~format::kRecordTag) != 0 ? kLikeACall : first;
  const uint32_t length = shape >> format::kRecordLengthShift;
  // While no block is open, the difference wraps to more than any block has.
  if ((number(s.cursor) - number(s.block)) / 4 + kMaxEscapeWords + 1 + length >=
      s.buffer->block_words) {
    sync_before(s, ticks);
    close_block(s);
    open_block(s);
  }
  // From here on it counts, kept or dropped.
  s.mark -= uintptr_t{4} * events_in(shape);
  if (s.cursor == nullptr || ticks >= kMaxUnsyncedTicks) {
    sync_position(s, ticks);
  }
  if (s.cursor != nullptr) {
    put(s, address, first, ticks, payload, length);
  }
}

TICKPROF_HOT void log_call(uint32_t address, Cause cause, uint32_t ticks, port::Mask before) {
  append_call(address, kind_of(cause), ticks);
  port::unmask(before);
}

extern "C" TICKPROF_HOOK void tickprof_leave_unread(uint32_t address, format::CallKind kind,
                                                    port::Mask before) {
  State& s = state();
  if (admit(s, before, address | 1)) {
    const uint32_t ticks = read_ticks(s);
    s.handler(address, kind | kUnchecked, ticks, before);
  } else {
    port::unmask(before);
  }
}

extern "C" TICKPROF_HOOK void tickprof_leave_read(uint32_t address, format::CallKind kind,
                                                  uint32_t ticks, port::Mask before) {
  state().handler(address, kind, ticks, before);
}

}  // namespace tickprof::detail
