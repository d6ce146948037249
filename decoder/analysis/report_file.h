#pragma once

#include <string>

#include "analysis/comparison.h"

namespace tickprof {

/// Whether the file starts like JSON. A pipe, which cannot be looked into, is taken for a report.
bool is_report(const std::string& path);

/// Reads what `tickprof report --format json` wrote. Throws Error.
Snapshot read_report(const std::string& path);

}  // namespace tickprof
