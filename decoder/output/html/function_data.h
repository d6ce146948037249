#pragma once

#include <cstdint>

#include <nlohmann/json.hpp>

#include "analysis/call_paths.h"
#include "analysis/profile.h"
#include "output/json.h"
#include "output/names.h"

namespace tickprof {

/// The page's list of functions, by FunctionId. Times count from `origin`.
Json function_data(const Model& model, const Names& names, const Profile& profile,
                   const CallPaths& paths, std::uint64_t origin);

/// Adds to that list the source text of each function whose file can be read.
void add_sources(Json& functions, const Model& model);

}  // namespace tickprof
