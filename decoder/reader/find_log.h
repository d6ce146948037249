#pragma once

#include <filesystem>
#include <vector>

namespace tickprof {

/// The files that hold a log in any form, the longest log first.
std::vector<std::filesystem::path> find_logs(const std::vector<std::filesystem::path>& files);

}  // namespace tickprof
