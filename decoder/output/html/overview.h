#pragma once

#include <cstdint>
#include <vector>

#include <nlohmann/json.hpp>

#include "analysis/profile.h"
#include "analysis/timeline/tracks.h"
#include "output/json.h"

namespace tickprof {

/// Who had the CPU: over the whole run, and stretch by stretch for the chart above the timeline.
struct Overview {
  /// By context: ticks, or samples if there is nothing else.
  std::vector<std::uint64_t> context_weights;
  Json chart;
};

Overview make_overview(const Model& model, const Tracks& tracks, const Profile& profile,
                       bool only_samples);

}  // namespace tickprof
