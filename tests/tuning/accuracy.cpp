#include "tuning/accuracy.h"

#include <cmath>
#include <stdexcept>

#include "support/json.h"
#include "support/truth.h"

namespace tickprof::test {
namespace {

double percent_off(double measured, uint64_t truth) {
  return (measured / static_cast<double>(truth) - 1) * 100;
}

void weigh_self_times(const std::map<std::string, double>& reported, const CallTruth& truth,
                      Accuracy& accuracy) {
  double whole = 0;
  for (const auto& [name, self] : reported) whole += self;
  std::map<std::string, double> excess;
  for (const auto& [name, self] : reported) excess[name] = 100 * self / whole;
  uint64_t hottest = 0;
  for (const auto& [name, function] : truth.functions) {
    excess[name] -=
        100.0 * static_cast<double>(function.self) / static_cast<double>(truth.instructions);
    if (function.self <= hottest) continue;
    hottest = function.self;
    accuracy.shows_hottest = reported.contains(name);
  }
  double worst = 0;
  for (const auto& [name, points] : excess) {
    accuracy.misplaced += std::abs(points) / 2;
    if (std::abs(points) <= worst) continue;
    worst = std::abs(points);
    accuracy.most_misplaced = (points > 0 ? "+" : "-") + name;
  }
}

}  // namespace

Accuracy measure_accuracy(const FirmwareSpec& probed, const CallTruth& truth) {
  const Firmware firmware = build_firmware(probed);
  const Truth counted = run_with_truth(firmware, {.from = "truth_begin", .to = "truth_end"});
  const Json report = tickprof_json({"report", firmware.elf, counted.run.log});
  if (counted.run.value("checksum") != truth.checksum) {
    throw std::runtime_error("the probes changed the result");
  }
  if (report["lost_events"] != 0) {
    throw std::overflow_error(report["lost_events"].dump() + " events do not fit the board's RAM");
  }

  const double instructions_per_tick =
      std::ldexp(1e9, -QemuOptions{}.icount_shift) / report["ticks_per_second"].get<double>();
  const auto names = function_names(firmware);
  std::map<std::string, double> totals;
  std::map<std::string, double> selves;
  for (const Json& row : report["functions"]) {
    const auto known = row["address"].is_number() ? names.find(row["address"]) : names.end();
    const std::string name = known != names.end() ? known->second : row["name"].get<std::string>();
    totals[name] += row["total_ticks"].get<double>() * instructions_per_tick;
    selves[name] += row["self_ticks"].get<double>();
  }

  Accuracy accuracy{.run = counted.run};
  weigh_self_times(selves, truth, accuracy);
  accuracy.overhead = percent_off(static_cast<double>(counted.instructions), truth.instructions);
  accuracy.run_error = percent_off(totals.at("workload_run"), truth.instructions);
  for (const auto& [name, measured] : totals) {
    // The plain flag also reports functions that the true build inlined.
    const auto found = truth.functions.find(name);
    if (found == truth.functions.end() || found->second.total < 500 * found->second.calls) continue;
    ++accuracy.long_functions;
    const double error = percent_off(measured, found->second.total);
    if (std::abs(error) >= std::abs(accuracy.function_error)) {
      accuracy.function_error = error;
      accuracy.worst_function = name;
    }
  }
  return accuracy;
}

std::string tuned_exclusions(const FirmwareRun& run) {
  const Path file = scratch_dir() / "tuned.exclude";
  const ProcessResult result =
      run_tickprof({"tune", run.elf, run.log, "--overhead", "3%", "-o", file});
  if (result.status > 1) throw std::runtime_error(result.err);  // 1: it did what it could
  return "exclude-file=" + file.string();
}

}  // namespace tickprof::test
