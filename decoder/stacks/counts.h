#pragma once

#include <algorithm>
#include <cstdint>

#include "stacks/model.h"

namespace tickprof {

/// How much the analysed part of the input holds, and how much it lacks.
struct Counts {
  std::uint64_t events = 0;  ///< Of the chosen contexts. What is lost has none.
  std::uint64_t lost_events = 0;
  std::uint64_t unkept_events = 0;  ///< Those of them that were given up while a trigger waited.
  std::uint64_t gaps = 0;
  std::uint64_t runs = 0;
};

/// A gap that the window touches counts whole, and so does what was lost at no known time.
inline Counts counts_of(const Model& model) {
  const Recording& all = model.recording;
  const auto& part = model.in_scope;
  if (model.has_all_time) {
    return {model.has_all_contexts ? all.events : part.events, all.lost_events, all.unkept_events,
            all.gaps, all.runs};
  }
  // Only a log says how much a gap took. Elsewhere each loss counts as one event.
  const std::uint64_t lost = all.kind == Source::kLog ? part.lost_events + all.untimed_events
                                                      : std::min(part.gaps, all.lost_events);
  return {part.events, lost, 0, std::min(part.gaps, all.gaps), std::min(part.runs, all.runs)};
}

}  // namespace tickprof
