#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include "analysis/profile.h"
#include "analysis/timeline/tracks.h"
#include "output/json.h"
#include "output/names.h"

namespace tickprof {

/// The page's timeline. decoder/viewer/src/profile.ts describes the JSON, and load.ts the bytes.
struct TimelineData {
  Json gaps = Json::array();
  Json lanes = Json::array();
  std::vector<std::uint64_t> triggers;
  std::vector<std::string> texts;
  std::string bytes;
  /// 0, or the length below which neighbours were merged to keep to the limit.
  std::uint64_t grain = 0;
  /// 0, or the depth below which calls were left out.
  std::size_t cut_at_depth = 0;
};

/// Each function's slowest call is kept whole, however much is merged.
TimelineData make_timeline(const Model& model, const Names& names, const Tracks& tracks,
                           const Profile& profile, std::uint64_t max_slices);

}  // namespace tickprof
