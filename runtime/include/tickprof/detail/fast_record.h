/// The inline path for records that are logged often. It writes what append_record() would, and
/// leaves to that and log_record() all that is rare: a full block, a new context, a refusal.
#pragma once

#include <tickprof/detail/recorder.h>

namespace tickprof::detail {

/// Whether the decoder takes a record to belong to the running interrupt or task. One that it does
/// not needs no Where word, which also keeps the hooks of the interrupted code on their fast path.
enum class Placed : bool { kNo, kYes };

/// True only where admit() would agree and the record needs no Where word. Interrupts are masked.
template <Placed kPlaced>
TICKPROF_INLINE bool admit_quickly(const State& s, port::Mask before) {
  if (counter::kCallsOut && s.gate != kGateOpen) {
    return false;
  }
  if constexpr (kPlaced == Placed::kYes) {
    // Any page will do. The key is kNoKey while stopped, and for a context that ignores the mask.
    const uint32_t page = s.key - key_of(0, port::context());
    return page >> kKeyContextShift == 0 && port::mask_took_effect();
  }
  return s.live == kLiveMagic && port::refusal(before) == 0;
}

// The two ways off the fast path. The payload comes first, so that it can stay in its registers.

template <typename... Words>
TICKPROF_NO_INSTRUMENT __attribute__((noinline)) void append_words(Words... payload, uint32_t first,
                                                                   uint32_t ticks) {
  const uint32_t words[] = {payload...};
  append_record(first, words, ticks);
}

template <typename... Words>
TICKPROF_NO_INSTRUMENT __attribute__((noinline)) void log_words(Words... payload, uint32_t first) {
  const uint32_t words[] = {payload...};
  log_record(first, words);
}

/// Writes a counted record at the present time. admit_quickly() must have agreed.
template <typename... Words>
TICKPROF_INLINE void append_quickly(State& s, uint32_t first, Words... payload) {
  constexpr uint32_t kPayloadWords = sizeof...(payload);
  uint32_t ticks = read_ticks(s);
  uint32_t* out = s.cursor;
  // As numbers, since both pointers are null while no block is open. One word is for a gap.
  if (TICKPROF_UNLIKELY(reinterpret_cast<uintptr_t>(out) + (1 + kPayloadWords) * 4 >=
                        reinterpret_cast<uintptr_t>(s.limit))) {
    append_words<Words...>(payload..., first, ticks);
    return;
  }
  if (ticks > format::kDeltaMask) {
    if (TICKPROF_UNLIKELY(ticks >= kMaxUnsyncedTicks)) {
      append_words<Words...>(payload..., first, ticks);
      return;
    }
    put_word(out++, format::gap_word(ticks));
    s.mark += 4;
    ticks &= format::kDeltaMask;
  }
  out[1 + kPayloadWords] = 0;
  uint32_t* word = out;
  ((*++word = payload), ...);
  asm volatile("" ::: "memory");  // See put_word().
  *out = first | ticks;
  s.cursor = out + 1 + kPayloadWords;
  s.mark += uintptr_t{4} * kPayloadWords;
}

/// log_record() for a counted kind, from any context and in any state. `first` is a
/// format::record_word() for as many words as `payload` has.
template <Placed kPlaced, typename... Words>
TICKPROF_INLINE void fast_record(uint32_t first, Words... payload) {
  State& s = state();
  const port::Mask before = port::mask();
  if (TICKPROF_UNLIKELY(!admit_quickly<kPlaced>(s, before))) {
    port::unmask(before);
    log_words<Words...>(payload..., first);
    return;
  }
  append_quickly(s, first, payload...);
  port::unmask(before);
}

/// fast_record<Placed::kYes>() of two words, for all that share one copy of it.
extern "C" void tickprof_log_pair(uint32_t a, uint32_t b, uint32_t first);

}  // namespace tickprof::detail
