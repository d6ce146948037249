/// A firmware with probes, measured against the same firmware without.
#pragma once

#include <string>

#include "flags/plugin_flags.h"
#include "support/qemu.h"
#include "tuning/call_truth.h"

namespace tickprof::test {

/// All figures are percentages of the truth.
struct Accuracy {
  FirmwareRun run;
  double overhead = 0;   ///< More instructions executed.
  double run_error = 0;  ///< Of the report's total for workload_run().
  /// Half the sum, over functions, of the difference between true and reported share of self time.
  double misplaced = 0;
  std::string most_misplaced;
  bool shows_hottest = false;  ///< Whether the function with the most self time has a row.
  /// The largest error in the total of a function that averages 500 instructions a call or more.
  double function_error = 0;
  std::string worst_function;
  int long_functions = 0;
};

/// Builds, runs and decodes one of bench/workloads. Throws if the probes changed its result, or if
/// the log is not whole.
Accuracy measure_accuracy(const FirmwareSpec& probed, const CallTruth& truth);

/// Runs `tickprof tune --overhead 3%`, and returns the plugin's argument for the file it wrote.
std::string tuned_exclusions(const FirmwareRun& run);

}  // namespace tickprof::test
