// All that the hooks' fast path leaves: escapes, block changes and loss.

#include "recorder.h"

#include "../format/state_layout.h"

namespace tickprof::detail {

__attribute__((used)) State tickprof_state[TICKPROF_CORES];

static_assert(sizeof(State) == format::state_size(sizeof(void*)) &&
                  sizeof(hooks::State) + sizeof(void*) ==
                      format::state_buffer_offset(sizeof(void*)),
              "State has changed: update state_layout.h");

#define TICKPROF_IS_AT(member, offset) (offsetof(hooks::State, member) == format::state32::offset)
static_assert(sizeof(void*) != 4 ||
                  (TICKPROF_IS_AT(key, kKey) && TICKPROF_IS_AT(limit, kLimit) &&
                   TICKPROF_IS_AT(cursor, kCursor) && TICKPROF_IS_AT(now, kNow) &&
                   TICKPROF_IS_AT(operand, kOperand) && TICKPROF_IS_AT(mark, kMark) &&
                   hooks::kMagic == format::state32::kMagic &&
                   hooks::kMaxUnsyncedTicks == 1U << format::state32::kLongGapBits),
              "State has changed: update state_layout.h and decoder/patch/hooks.cpp");

// Tells the decoder, through the symbol table alone, how many cores' logs to wait for.
#if TICKPROF_CORES > 1
asm(".global tickprof_cores\n.set tickprof_cores, " TICKPROF_QUOTE(TICKPROF_CORES));
#endif

namespace {

/// Past State::limit lie a Gap word's event, a Where word, and the end word that the checksum
/// replaces.
constexpr uint32_t kWordsPastLimit = 3;

TICKPROF_INLINE void add(uint32_t& low, uint32_t& high, uint32_t amount) {
  high += __builtin_add_overflow(low, amount, &low) ? 1 : 0;
}

/// By hand: a compiler may turn a struct copy into a call of the firmware's memcpy.
TICKPROF_INLINE void copy(format::Position& to, const format::Position& from) {
  using Pair = uint64_t __attribute__((aligned(4), may_alias));
  static_assert(sizeof to == 4 * sizeof(Pair));
  auto* out = reinterpret_cast<volatile Pair*>(&to);
  const auto* in = reinterpret_cast<const Pair*>(&from);
  out[0] = in[0];
  out[1] = in[1];
  out[2] = in[2];
  out[3] = in[3];
}

TICKPROF_INLINE uintptr_t number(const uint32_t* word) { return reinterpret_cast<uintptr_t>(word); }

// The steps of a block change do not nest, since a probe's stack must hold the deepest of them.

TICKPROF_HOT __attribute__((noinline)) void begin_block() {
  State& s = state();
  format::BufferHeader* buffer = s.buffer;
  format::Position& now = buffer->session.position;
  // Slot `sequence % blocks`. The library's division would lie outside TICKPROF_HOOK_SECTION.
  const uint32_t words = buffer->block_words;
  uint32_t* block = s.block + words;
  if (now.sequence == 0 || block == block_slot(buffer, buffer->blocks)) {
    block = block_slot(buffer, 0);
  }
  s.block = block;
  s.key = hooks::kNoKey;
  if (s.sink == nullptr) {
    s.limit = block + words - kWordsPastLimit;
  }
  volatile uint32_t* cursor = block + format::kBlockHeaderWords;
  *cursor = 0;
  auto* header = reinterpret_cast<format::BlockHeader*>(block);
  header->magic = format::kFrameMagic;
  header->head = frame_head(format::kBlockFrame, 0);
  copy(header->position, now);
  // Each block decodes alone.
  if (TICKPROF_UNLIKELY((s.pace & 0xFFFF) != 0)) {
    cursor[1] = s.pace;
    cursor[2] = 0;
    cursor[0] = format::record_word(format::kPace, 1);
    cursor += 2;
  }
  s.cursor = const_cast<uint32_t*>(cursor);
  s.mark = number(s.cursor);
  // A dump or a reset may come at any instruction: the block must be whole before it counts.
  asm volatile("" ::: "memory");
  ++now.sequence;
  note_room(s);
}

/// If a block is needed and there is none to be had, counts `events` as lost.
TICKPROF_HOT __attribute__((noinline)) void open_block(uint32_t events) {
  State& s = state();
  if (s.cursor != nullptr || !is_live(s)) {
    return;
  }
  format::BufferHeader* buffer = s.buffer;
  format::Position& now = buffer->session.position;
  const uint32_t kept_from = buffer->mode == TICKPROF_UNTIL_FULL ? 0 : s.unsent;
  if (now.sequence - kept_from >= buffer->blocks) {
    if (buffer->mode != TICKPROF_RING || s.sending == format::kBlockFrame) {
      add(now.events_low, now.events_high, events);
      return;
    }
    ++s.unsent;
  }
  begin_block();
}

/// The position must be up to date.
TICKPROF_HOT __attribute__((noinline)) void end_block() {
  State& s = state();
  if (s.cursor != nullptr) {
    reinterpret_cast<format::BlockHeader*>(s.block)->head |=
        static_cast<uint32_t>(s.cursor + 1 - s.block);
    s.cursor = nullptr;
    s.mark = 0;
    s.limit = nullptr;
    note_room(s);
  }
}

TICKPROF_INLINE bool has_room(const State& s, uint32_t payload_words) {
  // While no block is open, the difference wraps to more than any block has.
  return (number(s.cursor) - number(s.block)) / 4 + payload_words + kWordsPastLimit <
         s.buffer->block_words;
}

TICKPROF_INLINE bool has_room_for_call(const State& s) {
#ifdef TICKPROF_PORT_WRITES_ESCAPES
  return s.cursor < s.limit;
#else
  return has_room(s, 0);  // The calibration feigns a gap by lowering the limit.
#endif
}

/// Returns the ticks that this took: so the time is spent before the event, as in a hook.
TICKPROF_INLINE uint32_t turn_block(State& s, uint32_t events, uint32_t ticks) {
  close_block(ticks);
  open_block(events);
  return s.cursor != nullptr ? read_ticks(s) : 0;
}

/// Returns where the event goes. `place` is an address in its page, with kPlaced if it has a
/// context.
TICKPROF_INLINE uint32_t* put_escapes(State& s, uint32_t place, uint32_t ticks) {
  uint32_t* out = s.cursor;
  const uint32_t context = port::context();
  if ((place & kPlaced) != 0 && move_key(s, place, context)) {
    put_word(out++, where_word(place, context));
    s.mark += 4;
  }
  if (ticks > format::kDeltaMask) {
    put_word(out++, format::gap_word(ticks));
    s.mark += 4;
  }
  return out;
}

TICKPROF_INLINE void end_event(State& s, uint32_t* end, uint32_t ticks) {
  s.cursor = end;
  note_room(s);
  if (ticks >= hooks::kMaxUnsyncedTicks) {
    sync_position(s, ticks);
  }
}

/// The block must have room.
TICKPROF_HOT __attribute__((noinline)) void put_call(uint32_t function, format::CallKind kind,
                                                     uint32_t ticks) {
  State& s = state();
  const uint32_t word = ((function | 1) << kind | (ticks & format::kDeltaMask)) ^
                        (kMaskBit != 0 ? function << format::kMaskBitShift : 0);
  uint32_t* const out = put_escapes(s, function | kPlaced, ticks);
  put_word(out, word);
  end_event(s, out + 1, ticks);
}

#ifdef TICKPROF_PORT_IS_HOST
/// In a Linux program the mask keeps out no signal. The other probes that run under it are the
/// calibration's, before the magic is set, and those in a counter function of the firmware's own.
TICKPROF_INLINE bool is_in_signal_handler(const State& s, port::Mask before) {
  return port::was_masked(before) && s.buffer->magic == format::kBufferMagic &&
         (s.key > hooks::kInCounter ||
          (s.buffer->session.counter & format::kCounterIdMask) != format::kCounterOverride);
}
#endif

TICKPROF_INLINE void count_refusal(State& s, uint32_t reason) {
  uint32_t& refused = position(s).refused;
#ifdef TICKPROF_PORT_IS_HOST
  __atomic_fetch_add(&refused, 1, __ATOMIC_RELAXED);
  __atomic_fetch_or(&refused, reason, __ATOMIC_RELAXED);
#else
  refused =
      (refused & ~format::kRefusedCountMask) | reason | ((refused + 1) & format::kRefusedCountMask);
#endif
}

}  // namespace

TICKPROF_HOT State* admit(port::Mask before, uint32_t function) {
  uint32_t reason = port::refusal(before);
#ifdef TICKPROF_PORT_PROTECTS
  if (reason == format::kRefusedUnprivileged) {
    return nullptr;
  }
#endif
  State& s = state();
  if (!is_live(s)) {
    return nullptr;
  }
#ifdef TICKPROF_PORT_IS_HOST
  if (reason == 0 && function > 1 && is_in_signal_handler(s, before)) {
    reason = format::kRefusedUnmaskable;
  }
#endif
  if (reason != 0) {
    if (function != 0) {
      count_refusal(s, reason);
    }
    return nullptr;
  }
  if (counter::kCallsOut && s.key <= hooks::kInCounter) {
    if (s.buffer->session.reentered == 0) {
      s.buffer->session.reentered = function;
    }
    return nullptr;
  }
  return &s;
}

TICKPROF_HOT __attribute__((noinline)) void sync_position(State& s, uint32_t ticks) {
  format::Position& now = position(s);
  // In two steps, since the sum of both may not fit 32 bits.
  add(now.time_low, now.time_high, counter::time_of(s.now) - ticks - now.time_low);
  add(now.time_low, now.time_high, ticks);
  add(now.events_low, now.events_high, static_cast<uint32_t>(number(s.cursor) - s.mark) / 4);
  s.mark = number(s.cursor);
}

TICKPROF_HOT __attribute__((noinline)) void close_block(uint32_t ticks) {
  sync_position(state(), ticks);
  end_block();
}

TICKPROF_HOT void append_call(uint32_t function, format::CallKind kind, uint32_t ticks) {
  State& s = state();
  ticks = has_room(s, 0) ? ticks : turn_block(s, 1, ticks);
  if (s.cursor != nullptr) {
    put_call(function, kind, ticks);
  }
}

TICKPROF_HOT void append_record(uint32_t first, const uint32_t* payload, uint32_t ticks) {
  State& s = state();
  // A record has no function, so it keeps the page of the events around it.
  const uint32_t place = s.key << format::kPageShift | (first & kPlaced);
  const uint32_t length = first >> format::kRecordLengthShift;
  ticks = has_room(s, length) ? ticks : turn_block(s, events_in(first), ticks);
  if (s.cursor == nullptr) {
    return;
  }
  uint32_t* const start = put_escapes(s, place, ticks);
  volatile uint32_t* const out = start;
  for (uint32_t i = 0; i < length; ++i) {
    out[1 + i] = payload[i];
  }
  out[1 + length] = 0;
  out[0] = (first & ~kPlaced) | (ticks & format::kDeltaMask);  // See put_word().
  s.mark += uintptr_t{4} * (1 + length - events_in(first));
  end_event(s, start + 1 + length, ticks);
}

namespace {

/// So that the caller need not keep the state's address on the stack.
TICKPROF_HOT __attribute__((noinline)) void sync_this_core(uint32_t ticks) {
  sync_position(state(), ticks);
}

/// Interrupts get their turn before a block is opened and after it, and the hook then starts over.
TICKPROF_HOT __attribute__((noinline)) void log_in_next_block(uint32_t function,
                                                              format::CallKind kind, uint32_t ticks,
                                                              port::Mask before) {
  sync_this_core(ticks);
  end_block();
  port::unmask(before);
  port::mask();
  open_block(1);
  const bool is_open = state().cursor != nullptr;
  port::unmask(before);
  if (is_open) {
    // The bias is that of a position-independent program.
    const uintptr_t bias =
        reinterpret_cast<uintptr_t>(tickprof_state) - port::link_address(tickprof_state);
    (kind == format::kEntry ? __cyg_profile_func_enter : __cyg_profile_func_exit)(
        reinterpret_cast<void*>(function + bias), nullptr);
  }
}

}  // namespace

extern "C" TICKPROF_HOOK void tickprof_check_and_log(uint32_t function, format::CallKind kind,
                                                     port::Mask before) {
  if (State* s = admit(before, function | 1)) {
    tickprof_log_timed(function, kind, read_ticks(*s), before);
  } else {
    port::unmask(before);
  }
}

extern "C" TICKPROF_HOOK void tickprof_log_timed(uint32_t function, format::CallKind kind,
                                                 uint32_t ticks, port::Mask before) {
  if constexpr (kMaskBit != 0) {
    function = (function & ~1U) | mask_bit(kind, before);
  }
  if (const Sink* sink = state().sink) {
    sink->call(function, kind, ticks);
  } else if (has_room_for_call(state())) {
    put_call(function, kind, ticks);
  } else {
    log_in_next_block(function, kind, ticks, before);
    return;
  }
  port::unmask(before);
}

}  // namespace tickprof::detail
