/// Writing to the buffer. Except where noted, interrupts must be masked and the recorder live.
#pragma once

#include "state.h"

#ifdef TICKPROF_PORT_WRITES_ESCAPES
#include "../../hal/ports/cortex_m/escapes.h"
#endif

namespace tickprof::detail {

/// In any state, before port::mask(): false where that could trap.
TICKPROF_INLINE bool may_mask() {
#if defined(TICKPROF_PORT_PROTECTS) && !defined(TICKPROF_PORT_MASKS_ANYWHERE)
  return port::may_mask();
#else
  return true;
#endif
}

/// In any state, before port::mask(): false if an event can be turned away already.
TICKPROF_INLINE bool may_record() {
#ifdef TICKPROF_PORT_MASKS_ANYWHERE
  return true;
#else
  return may_mask() && state().live != 0;
#endif
}

/// Whether this context needs no closer look by admit(), unless it ignores the mask.
TICKPROF_INLINE bool is_ordinary([[maybe_unused]] port::Mask before) {
#ifdef TICKPROF_PORT_IS_HOST
  return !port::was_masked(before) && port::refusal(before) == 0;
#else
  return port::mask_took_effect();
#endif
}

/// The state, if this context may read the counter and write now; else null. It is safe in any
/// state, whatever RAM holds. `before` is what port::mask() returned. `function` is the one that
/// asks, or 0 if it has no event to lose.
State* admit(port::Mask before, uint32_t function);

/// Ticks since the last event.
TICKPROF_INLINE uint32_t read_ticks(State& s) {
  if constexpr (!counter::kCallsOut) {
    return counter::advance(s.now);
  }
  const uint32_t key = s.key;
  s.key = hooks::kInCounter;
  asm volatile("" ::: "memory");
  const uint32_t ticks = counter::advance(s.now);
  asm volatile("" ::: "memory");
  s.key = key;
  return ticks;
}

/// Brings the buffer's position up to the present. `ticks` is what the last reading returned.
void sync_position(State& s, uint32_t ticks);

/// A dump or a reset may come at any instruction, and reads a block up to its end word. So whatever
/// replaces that is written last, after its payload and the new end word.
TICKPROF_INLINE void put_word(volatile uint32_t* out, uint32_t word) {
  out[1] = 0;
  out[0] = word;
}

#ifdef TICKPROF_PORT_MASK_BIT
constexpr uint16_t kMaskBit = format::TICKPROF_PORT_MASK_BIT;
#else
constexpr uint16_t kMaskBit = 0;
#endif

/// 0 or 1.
TICKPROF_INLINE uint32_t mask_bit(format::CallKind kind, port::Mask before) {
  return kMaskBit != 0 && kind == format::kEntry &&
                 port::was_masked(before) == (kMaskBit == format::kSetIfMasked)
             ? 1
             : 0;
}

TICKPROF_INLINE uint32_t where_word(uint32_t function, uint32_t context) {
#ifdef TICKPROF_PORT_PROTECTS
  context |= port::thread_is_unprivileged() ? 1U << format::kWhereUnprivilegedShift : 0;
#endif
  return format::where_word(function, context);
}

/// 1 if the record counts as an event, else 0.
TICKPROF_INLINE uint32_t events_in(uint32_t record) {
  return (record >> format::kRecordKindShift & format::kCountedKind) != 0 ? 1 : 0;
}

/// In a record's first word, in place of the delta: the decoder takes the record to belong to the
/// running interrupt or task. Others need no Where word.
constexpr uint32_t kPlaced = 1;

// These write to the log, with any escapes, or count the event as lost. With kMaskBit, that is
// bit 0 of `function`.
void append_call(uint32_t function, format::CallKind kind, uint32_t ticks);
void append_record(uint32_t first, const uint32_t* payload, uint32_t ticks);

/// To `sink`, or with none to the log.
TICKPROF_INLINE void deliver_call(const Sink* sink, uint32_t function, format::CallKind kind,
                                  uint32_t ticks) {
  (sink != nullptr ? sink->call : append_call)(function, kind, ticks);
}

TICKPROF_INLINE void deliver_record(const Sink* sink, uint32_t first, const uint32_t* payload,
                                    uint32_t ticks) {
  (sink != nullptr ? sink->record : append_record)(first, payload, ticks);
}

/// Lets the hooks' next events in this page and context come by the shorter way. Returns whether
/// this one came by the longer.
TICKPROF_INLINE bool move_key(State& s, uint32_t function, uint32_t context) {
  const uint32_t key = key_of(s, function, context);
  const bool moved = key != s.key;
  // A handler that ignores the mask must never find the fast path open: it could be in use.
  s.key = port::is_unmaskable(context) ? hooks::kNoKey : key;
  return moved;
}

/// sync_position(), and ends the open block, if any, so that the drain can take it.
void close_block(uint32_t ticks);

/// Keeps hooks::kNoRoom true after the cursor or the limit has changed.
TICKPROF_INLINE void note_room([[maybe_unused]] State& s) {
#ifdef TICKPROF_PORT_WRITES_ESCAPES
  s.live = (s.live & ~hooks::kNoRoom) | (s.cursor >= s.limit ? hooks::kNoRoom : 0);
#endif
}

/// The buffer must be laid out.
TICKPROF_INLINE void go_live(State& s) {
#ifdef TICKPROF_PORT_WRITES_ESCAPES
  s.live = port::prepare_hooks(s, s.buffer->session.counter);
#else
  s.live = hooks::kMagic;
#endif
  note_room(s);
}

TICKPROF_INLINE void go_quiet(State& s) {
  s.live = 0;
  s.key = hooks::kNoKey;
}

}  // namespace tickprof::detail
