/// Entries and exits, which are nearly all the words of a block.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "base/bytes.h"
#include "events/event.h"
#include "format/log.h"
#include "reader/log/site_costs.h"
#include "reader/log/time_scale.h"

namespace tickprof {

inline bool is_call_word(std::uint32_t word) {
  return (word & (1U << format::kEntry | 1U << format::kExit)) != 0;
}

// Entries and exits alternate at random, so these two do not branch on that.

inline EventKind kind_of_call(std::uint32_t word) {
  return (word & 1U << format::kEntry) == 0 ? EventKind::kExit : EventKind::kEntry;
}

inline std::uint64_t function_of(std::uint64_t page, std::uint32_t word) {
  static_assert(format::kExit == format::kEntry + 1);
  const std::uint32_t is_exit = (word & 1U << format::kEntry) == 0 ? 1 : 0;
  return page | (word >> format::kEntry >> is_exit & (format::kPageOffsetMask - 1));
}

/// Turns the calls at the start of `words` into events like `pattern`, whose subject is their page.
/// Returns how many there were. `cost` is that of the first, and becomes that of the event after
/// the last.
template <bool kHasSites>
std::size_t expand_calls(Words words, const Event& pattern, const TimeScale& scale,
                         SiteCosts& sites, std::uint64_t& ticks, std::uint32_t& cost, Event* out) {
  const SiteCosts::Cache cache(sites);
  const std::uint64_t page = pattern.subject;
  std::uint64_t now = ticks;
  const std::int64_t ordinary = pattern.cost;
  std::int64_t next = cost;
  std::size_t count = 0;
  for (; count < words.size() && is_call_word(words[count]); ++count) {
    const std::uint32_t word = words[count];
    now += word & format::kDeltaMask;
    out[count].time = now;
    // One store, where a copy of the whole would take two.
    std::memcpy(&out[count].value, &pattern.value, sizeof(Event) - offsetof(Event, value));
    if constexpr (kHasSites) {
      const SiteCosts::Line& own = cache.of(page, word);
      out[count].subject = own.function;
      out[count].kind = own.kind;
      out[count].cost = static_cast<std::uint32_t>(std::max<std::int64_t>(next + own.before, 0));
      next = ordinary + own.after;
    } else {
      out[count].subject = function_of(page, word);
      out[count].kind = kind_of_call(word);
    }
  }
  if constexpr (!kHasSites) {
    out[0].cost = cost;
    next = ordinary;
  }
  cost = static_cast<std::uint32_t>(std::max<std::int64_t>(next, 0));
  ticks = now;
  if (scale.changes_ticks()) {
    for (Event& event : std::span(out, count)) {
      event.time = scale.time(event.time);
    }
  }
  return count;
}

/// For the events that were made of `words`.
inline void note_masks(Words words, std::uint16_t probes, Event* out) {
  const std::uint32_t masked = (probes & format::kSetIfMasked) != 0 ? 1 : 0;
  for (const std::uint32_t word : words) {
    if (out->kind == EventKind::kEntry) {
      const auto page = static_cast<std::uint32_t>(out->subject);
      out->value = format::mask_bit_of(word, page) == masked ? kMasked : kUnmasked;
    }
    ++out;
  }
}

}  // namespace tickprof
