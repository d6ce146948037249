/// Running the tickprof command and reading its report. For other JSON, see json.h.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/process.h"
#include "support/qemu.h"

namespace tickprof::test {

Path tickprof_path();
ProcessResult run_tickprof(const Strings& arguments, const ProcessOptions& options = {});
/// Throws unless the exit status is 0.
ProcessResult run_tickprof_ok(const Strings& arguments, const ProcessOptions& options = {});

struct FunctionRow {
  std::string name;
  uint64_t calls, self_ticks, total_ticks, elapsed_ticks, min_ticks, max_ticks, samples;
};

struct Report {
  std::string json;  ///< As printed.
  uint64_t ticks_per_second, events, lost_events;
  std::vector<FunctionRow> functions;
  Strings warnings;  ///< Their codes.
};

Report parse_report(const std::string& json);
/// Runs `tickprof report ARGUMENTS --format json`.
Report report(const Strings& arguments);
inline Report report(std::initializer_list<std::string> arguments) {
  return report(Strings(arguments));
}
/// The same on the run's firmware and profile.tplog.
Report report(const FirmwareRun& run, const Strings& options = {});

/// Throws, with the report, if there is none. A C++ function needs no parameter list.
FunctionRow function(const Report& report, const std::string& name);
bool has_function(const Report& report, const std::string& name);
bool has_warning(const Report& report, const std::string& code);

}  // namespace tickprof::test
