#pragma once

#include <filesystem>
#include <vector>

namespace tickprof {

/// The file that holds the most of a log, in any form; empty if none holds one.
std::filesystem::path find_log(const std::vector<std::filesystem::path>& files);

}  // namespace tickprof
