// What probes add to real code, and how much of its time the report then gives to the wrong
// function.
// `./dev bench overhead +json.c +gcc-Os` measures one build of one workload.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

#include "bench/bench.h"
#include "bench/workloads/workloads.h"
#include "support/cycles.h"
#include "support/json.h"
#include "support/truth.h"
#include "tuning/accuracy.h"

namespace tickprof::test {
namespace {

const Strings kBuilds = {"gcc-O2", "gcc-Os", "clang-O2", "clang-Os"};

struct Group {
  std::string title;
  Strings workloads;
  double most_added;  ///< The target, in percent.
};

const std::vector<Group> kGroups = {
    {"the workloads on which the defaults were chosen", kWorkloads, 10},
    {"the held-out workloads", kHeldOutWorkloads, 10},
    {"tiny functions and callbacks", kTinyWorkloads, 30}};

struct Row {
  Accuracy probed;
  Accuracy tuned;
};

FirmwareSpec optimized(FirmwareSpec spec, const std::string& build) {
  spec.optimization = build.substr(build.find('-'));
  return spec;
}

std::string compiler_of(const std::string& build) { return build.substr(0, build.find('-')); }

/// It depends on nothing of tickprof's, so it is kept from run to run.
CallTruth truth_of(const std::string& workload, const std::string& build) {
  const FirmwareSpec spec = optimized(unprobed_workload_spec(workload, compiler_of(build)), build);
  std::string key =
      build + run_ok({board_setting(spec.board, spec.compiler, "CC")[0], "--version"}).out;
  for (const Path& file :
       {spec.sources[0], spec.plain_sources[0], Path("tests/tuning/call_truth.cpp")}) {
    key += read_file(source_path(file));
  }
  const Path file = build_path("truth-cache") / std::to_string(std::hash<std::string>()(key));
  if (!std::filesystem::exists(file)) {
    const CallTruth truth = true_calls(build_firmware(spec));
    Json kept = {truth.instructions, truth.checksum, Json::object()};
    for (const auto& [name, each] : truth.functions)
      kept[2][name] = {each.calls, each.total, each.self};
    write_file(file, kept.dump());
  }
  const Json kept = Json::parse(read_file(file));
  CallTruth truth{kept[0], kept[1], {}};
  for (const auto& [name, each] : kept[2].items())
    truth.functions[name] = {each[0], each[1], each[2]};
  return truth;
}

Row measure(const std::string& workload, const std::string& build, Strings arguments, bool tunes) {
  const CallTruth truth = truth_of(workload, build);
  const FirmwareSpec spec = optimized(workload_spec(workload, compiler_of(build)), build);
  // These are little else than the C++ library, whose headers have no probes by default.
  if (workload.ends_with(".cpp")) arguments.emplace_back("rule=+file:c++");
  Row row{.probed = measure_accuracy(with_plugin(spec, arguments), truth)};
  row.tuned = row.probed;
  if (tunes) {
    const std::string rules = tuned_exclusions(row.probed.run);
    arguments.push_back(rules);
    // With only the file's heading, the same firmware would be built again.
    if (split(read_file(rules.substr(rules.find('=') + 1))).size() > 1) {
      row.tuned = measure_accuracy(with_plugin(spec, arguments), truth);
    }
  }
  const auto cells = [](const Accuracy& each) {
    return fmt::format("{:>7.1f}%{:>7.1f}%{:>+7.1f}% {:<25.24}", each.overhead, each.misplaced,
                       each.run_error, each.most_misplaced);
  };
  remark(fmt::format("{:<14}{:<9}{}{}", workload, build, cells(row.probed),
                     tunes ? cells(row.tuned) : ""));
  return row;
}

struct Summary {
  Summary(const std::vector<Row>& rows, Accuracy Row::*which) {
    const auto count = static_cast<double>(rows.size());
    for (const Row& row : rows) {
      const Accuracy& each = row.*which;
      added += std::log1p(each.overhead / 100) / count;
      worst_added = std::max(worst_added, each.overhead);
      misplaced += each.misplaced / count;
      worst_misplaced = std::max(worst_misplaced, each.misplaced);
      worst_run_error = std::max(worst_run_error, std::abs(each.run_error));
      hidden += each.shows_hottest ? 0 : 1;
    }
    added = std::expm1(added) * 100;
  }

  double added = 0;
  double worst_added = 0;
  double misplaced = 0;
  double worst_misplaced = 0;
  double worst_run_error = 0;
  double hidden = 0;
};

void summarize(const Group& group, const std::vector<Row>& rows, bool is_default) {
  const auto target = [&](double limit) { return is_default ? at_most(limit) : Target{}; };
  remark(fmt::format("On {}, {} builds", group.title, rows.size()));
  const Summary probed(rows, &Row::probed);
  figure("instructions added, geometric mean", probed.added, "%", target(group.most_added));
  figure("instructions added, worst", probed.worst_added, "%");
  figure("misplaced time, mean", probed.misplaced, "%", target(4));
  figure("misplaced time, worst", probed.worst_misplaced, "%", target(15));
  figure("builds whose hottest function has no row", probed.hidden, "", target(0));
  figure("error of the whole run, worst", probed.worst_run_error, "%");
  if (!is_default) {
    const auto is_beyond = [](const Row& row) {
      return 4 * row.probed.run_error > row.probed.overhead - row.probed.run_error;
    };
    figure("builds whose error is over a quarter of the probes' cost",
           static_cast<double>(std::ranges::count_if(rows, is_beyond)), "");
    return;
  }
  const Summary tuned(rows, &Row::tuned);
  figure("after tune: instructions added, geometric mean", tuned.added, "%");
  figure("after tune: instructions added, worst", tuned.worst_added, "%", at_most(3));
  figure("after tune: misplaced time, mean", tuned.misplaced, "%", at_most(5));
  figure("after tune: misplaced time, worst", tuned.worst_misplaced, "%", at_most(15));
  figure("after tune: builds whose hottest function has no row", tuned.hidden, "", at_most(0));
}

void run_all(bool is_default) {
  remark("Cortex-M3 on QEMU, timer read inline. The truth: instructions without probes.");
  const std::string columns =
      fmt::format("{:>8}{:>8}{:>8} {:<25}", "added", "mispl.", "run", "most");
  remark(fmt::format("{:<23}{}{}", "", columns, is_default ? columns + "after tune" : ""));
  Strings all;
  for (const Group& group : kGroups) append(all, group.workloads);
  for (const Group& group : kGroups) {
    std::vector<Row> rows;
    for (const std::string& workload : group.workloads) {
      for (const std::string& build : kBuilds) {
        if (!is_wanted(workload, all) || !is_wanted(build, kBuilds)) continue;
        try {
          rows.push_back(measure(workload, build,
                                 is_default ? Strings{"after-inlining"} : Strings{}, is_default));
        } catch (const std::overflow_error& error) {
          if (is_default) throw;
          remark(fmt::format("{:<14}{:<9} left out: {}", workload, build, error.what()));
        }
      }
    }
    if (!rows.empty()) summarize(group, rows, is_default);
  }
}

TICKPROF_BENCHMARK(counted, "What a counted call costs, with its share of those that are timed") {
  constexpr int kCalls = 100000;
  const Path source = scratch_file("counted.c", fmt::format(R"(#include <stdint.h>
    __attribute__((noinline)) uint32_t tiny(uint32_t a) {{ return a * 3 + 1; }}
    void workload_prepare(void) {{}}
    uint32_t workload_run(void) {{
      static volatile uint32_t sum;
      for (int i = 0; i < {}; ++i) sum = tiny(sum);
      return sum | 1;
    }})",
                                                            kCalls));
  for (const std::string compiler : {"gcc", "clang"}) {
    const auto cycles = [&](FirmwareSpec spec) {
      spec.sources = {source};
      return static_cast<double>(modelled_cycles(build_firmware(spec)));
    };
    const double probed = cycles(with_plugin(workload_spec("", compiler), {"after-inlining"}));
    figure("Cortex-M3, " + compiler,
           (probed - cycles(unprobed_workload_spec("", compiler))) / kCalls, "cycles", at_most(10));
  }
}

TICKPROF_BENCHMARK(overhead, "Instructions added and time misplaced by the default probes") {
  run_all(true);
}

FirmwareSpec repeated(FirmwareSpec spec, const std::string& build) {
  spec.plain_sources.emplace_back("tests/bench/workloads/firmware/sampled.c");
  spec.link_flags = {"-Wl,--wrap=workload_prepare,--wrap=workload_run"};
  return optimized(spec, build);
}

/// The truth is by symbol, since samples give the C library rows of its own.
Accuracy tuned_with_samples(const std::string& workload, const std::string& build) {
  const TruthOptions span = {.from = "truth_begin", .to = "truth_end"};
  const Firmware plain =
      build_firmware(repeated(unprobed_workload_spec(workload, compiler_of(build)), build));
  const Truth truth = run_with_truth(plain, span);
  const auto whole = static_cast<double>(truth.instructions);
  std::map<std::string, double> excess;
  const auto true_names = function_names(plain);
  for (const auto& [pc, count] : truth.counts) {
    excess[std::prev(true_names.upper_bound(pc))->second] -= static_cast<double>(count) / whole;
  }
  const std::string hottest =
      std::ranges::min_element(excess, {}, [](const auto& each) { return each.second; })->first;

  FirmwareSpec spec = repeated(workload_spec(workload, compiler_of(build)), build);
  spec.plain_sources.emplace_back("examples/boards/sampling.c");
  Strings arguments = {"after-inlining", "rule=+file:c++"};
  arguments.push_back(tuned_exclusions(build_and_run(with_plugin(spec, arguments))));
  const Firmware tuned = build_firmware(with_plugin(spec, arguments));
  const Truth counted = run_with_truth(tuned, span);
  Accuracy result{.overhead = 100 * (static_cast<double>(counted.instructions) / whole - 1)};
  const auto names = function_names(tuned);
  const Json report = tickprof_json({"report", tuned.elf, counted.run.log});
  for (const Json& row : report["functions"]) {
    const auto known = row["address"].is_number() ? names.find(row["address"]) : names.end();
    const std::string name = known != names.end() ? known->second : "";
    excess[name] += row["share"].get<double>();
    result.shows_hottest = result.shows_hottest || name == hottest;
  }
  for (const auto& [name, share] : excess) result.misplaced += 50 * std::abs(share);
  return result;
}

TICKPROF_BENCHMARK(overhead_sampled, "After tune --overhead 3% on a log that has samples too") {
  Strings workloads = kHeldOutWorkloads;
  append(workloads, kTinyWorkloads);
  std::vector<Row> rows;
  for (const std::string& workload : workloads) {
    for (const std::string& build : kBuilds) {
      if (!is_wanted(workload, workloads) || !is_wanted(build, kBuilds)) continue;
      rows.push_back({.tuned = tuned_with_samples(workload, build)});
      remark(fmt::format("{:<14}{:<9}{:>7.1f}% added{:>7.1f}% misplaced", workload, build,
                         rows.back().tuned.overhead, rows.back().tuned.misplaced));
    }
  }
  const Summary tuned(rows, &Row::tuned);
  figure("instructions added, geometric mean", tuned.added, "%");
  figure("instructions added, worst", tuned.worst_added, "%", at_most(3));
  figure("misplaced time, mean", tuned.misplaced, "%", at_most(5));
  figure("misplaced time, worst", tuned.worst_misplaced, "%", at_most(15));
  figure("builds whose hottest function has no row", tuned.hidden, "", at_most(0));
}

TICKPROF_BENCHMARK(overhead_every_call, "The same for EVERY_CALL") { run_all(false); }

}  // namespace
}  // namespace tickprof::test
