#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <set>

#include "bench/workloads/workloads.h"
#include "support/json.h"
#include "support/log_writer.h"
#include "support/stored_firmware.h"
#include "tuning/accuracy.h"

namespace tickprof::test {
namespace {

Json report_of(const FirmwareRun& run, const Strings& options = {}) {
  Strings arguments = {"report", run.elf, run.log};
  append(arguments, options);
  return tickprof_json(arguments);
}

Json row_of(const Json& report, const std::string& name) {
  for (const Json& row : report["functions"]) {
    if (row["name"] == name) return row;
  }
  throw std::runtime_error("no row for " + name + " in " + report.dump());
}

bool is_marked(const Json& row, const std::string& doubt) {
  return std::count(row["uncertain"].begin(), row["uncertain"].end(), doubt) != 0;
}

struct Target {
  std::string name;
  FirmwareSpec spec;
};

class Signatures : public testing::TestWithParam<Target> {};
INSTANTIATE_TEST_SUITE_P(
    On, Signatures,
    testing::Values(Target{"m3_gcc", {}}, Target{"m3_clang", {.compiler = "clang"}},
                    Target{"m3_gcc_O0", {.optimization = "-O0"}},
                    Target{"m3_gcc_lto", {.lto = true}},
                    Target{"m3_clang_lto", {.compiler = "clang", .lto = true}},
                    Target{"m3_gcc_pure_code", {.flags = {"-mpure-code"}}},
                    Target{"m0_gcc", {.board = "microbit", .optimization = "-Os"}},
                    Target{"m0_clang", {.board = "microbit", .compiler = "clang"}},
                    Target{"m4_gcc", {.board = "mps2-an386"}},
                    Target{"a53", {.board = "cortex-a53", .compiler = "clang"}}),
    [](const auto& test) { return test.param.name; });

TEST_P(Signatures, CountsAreExactAndResultsUnchanged) {
  FirmwareSpec spec = GetParam().spec;
  spec.sources = {"tests/counted/firmware/signatures.c"};
  spec.counter = Counter::kTimer;
  spec.definitions = {"CALLS=500"};
  const Json report = report_of(build_and_run(with_plugin(spec, {"after-inlining", "rule=~*"})));
  ASSERT_EQ(report["lost_events"], 0);
  for (const char* name :
       {"two_words", "four_words", "on_the_stack", "in_memory", "floats", "varying"}) {
    EXPECT_EQ(row_of(report, name)["calls"], 500) << name;
    EXPECT_TRUE(is_marked(row_of(report, name), "estimated")) << name;
    EXPECT_FALSE(is_marked(row_of(report, name), "count-incomplete")) << name;
  }
  EXPECT_EQ(row_of(report, "cold")["calls"], 20);
  EXPECT_EQ(row_of(report, "cold")["uncertain"], Json::array());
  EXPECT_LT(report["events"], 6 * 2 * 80);
}

FirmwareSpec layers(FirmwareSpec spec) {
  spec.sources = {"tests/counted/firmware/layers.c"};
  spec.flags = {"-I" + source_path("tests/bench/workloads/firmware").string()};
  return spec;
}

class Estimate : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(With, Estimate, testing::Values("gcc", "clang"),
                         [](const auto& test) { return test.param; });

TEST_P(Estimate, MatchesTheBuildWithoutProbesInReportAndTree) {
  const CallTruth truth =
      true_calls(build_firmware(layers(unprobed_workload_spec("", GetParam()))));
  const Accuracy probed = measure_accuracy(
      with_plugin(layers(workload_spec("", GetParam())), {"after-inlining", "rule=~wrapper"}),
      truth);
  ASSERT_GT(probed.overhead, 80);
  EXPECT_LT(probed.misplaced, 6);
  EXPECT_LT(std::abs(probed.run_error), 6);

  const Json report = report_of(probed.run);
  std::map<std::string, std::pair<uint64_t, double>> in_tree;
  const Json tree = tickprof_json({"tree", probed.run.elf, probed.run.log});
  for (const Json& node : tree["nodes"]) {
    in_tree[node["name"]].first += node["calls"].get<uint64_t>();
    in_tree[node["name"]].second += node["self_ticks"].get<double>();
  }
  for (const char* name : {"tiny", "uneven", "wrapper", "first_half", "second_half"}) {
    const Json row = row_of(report, name);
    EXPECT_EQ(row["calls"], truth.functions.at(name).calls) << name;
    EXPECT_EQ(in_tree[name].first, truth.functions.at(name).calls) << name;
    EXPECT_NEAR(in_tree[name].second, row["self_ticks"].get<double>(), 5) << name;
    EXPECT_TRUE(is_marked(row, "estimated")) << name;
  }
  const Json run = row_of(report, "workload_run");
  EXPECT_NEAR(run["max_ticks"].get<double>(), run["total_ticks"].get<double>(), 1);

  // Each tick is in one row, whether or not the probes' part is taken out.
  for (const Json& each : {report, report_of(probed.run, {"--raw"})}) {
    double ticks = 0;
    for (const Json& row : each["functions"]) ticks += row["self_ticks"].get<double>();
    EXPECT_NEAR(ticks, each["duration_ticks"].get<double>(), 5);
  }
}

// A call takes 20 ticks and its countdown 2, but only 1,000 ticks lie where 99 calls were skipped.
TEST(Estimates, ThatExceedTheCallersTimeStillAddUpToTheRun) {
  constexpr uint32_t kCountedCall = 0x18;
  constexpr uint32_t kCountedCosts = 0x1B;
  const uint32_t control = stored_address("control");
  const uint32_t filter = stored_address("filter");
  LogWriter log;
  log.annex(kCountedCosts, {2 * 256, 0, 0, 0, 0, 0, 0, 0});
  log.enter(control);
  for (uint32_t i = 0; i < 20; ++i) {
    log.enter(filter, i != 0 ? 1000 : 1);
    log.leave(filter, 20);
    log.record(kCountedCall,
               {1, (i != 0 ? 99U : 0) | (i != 19 ? 99U : 0) << 16, filter, control + 4}, 0);
  }
  log.leave(control);
  const Json report =
      tickprof_json({"report", stored_firmware().elf, scratch_file("log.tplog", log.finish())});
  EXPECT_NEAR(row_of(report, "filter")["self_ticks"].get<double>(),
              19 * 1000 + 20 * 20 - (19 * 99 + 20) * 2, 5);
  EXPECT_LE(row_of(report, "filter")["share"].get<double>(), 1.001);
}

FirmwareRun run_scenario(const std::string& name, FirmwareSpec spec = {}, Strings arguments = {}) {
  spec.sources = {"tests/counted/firmware/scenarios.c"};
  spec.counter = Counter::kInline;
  spec.definitions.push_back("SCENARIO=" + name);
  arguments.emplace_back("after-inlining");
  return build_and_run(with_plugin(spec, arguments));
}

TEST(Counts, AreExactUnderInterruptsThatCallTheSameFunction) {
  for (const Strings& arguments : {Strings{}, Strings{"count-by-calls=1"}}) {
    const FirmwareRun run = run_scenario("interrupted", {}, arguments);
    ASSERT_GT(run.value("alarms"), 1500);
    const Json step = row_of(report_of(run), "step");
    EXPECT_EQ(step["calls"], 60000 + 2 * run.value("alarms"));
    EXPECT_FALSE(is_marked(step, "count-incomplete"));
  }
}

TEST(Counts, AreExactOverRestartsAndIncompleteInAWindow) {
  const FirmwareRun run = run_scenario("restarted");
  const Json whole = report_of(run);
  EXPECT_EQ(row_of(whole, "step")["calls"], 1000 + 2000 + 3000);
  EXPECT_FALSE(is_marked(row_of(whole, "step"), "count-incomplete"));
  const uint64_t late = whole["raw_duration_ticks"].get<uint64_t>() * 9 / 10;
  for (const Strings& window :
       {Strings{"--from", std::to_string(late)}, Strings{"--to", std::to_string(late)},
        Strings{"--from", std::to_string(late), "--to", std::to_string(late + 50)}}) {
    EXPECT_TRUE(is_marked(row_of(report_of(run, window), "step"), "count-incomplete"));
  }
}

TEST(Counts, AreIncompleteInARingAndInADumpBeforeTheStop) {
  for (const char* scenario : {"in_a_ring", "never_stopped"}) {
    const Json step = row_of(report_of(run_scenario(scenario)), "step");
    EXPECT_GT(step["calls"], 1000) << scenario;
    EXPECT_TRUE(is_marked(step, "count-incomplete")) << scenario;
  }
}

TEST(Counts, AreExactOnTwoCores) {
  const FirmwareSpec spec = {
      .board = "mps2-an521",
      .definitions = {"TICKPROF_CORES=2", "TICKPROF_CORE_ID_ADDRESS=0x5001F000"}};
  const Json step =
      row_of(report_of(run_scenario("on_two_cores", spec, {"count-by-calls=2"})), "step");
  EXPECT_EQ(step["calls"], 30 * (100 + 200));
  EXPECT_FALSE(is_marked(step, "count-incomplete"));
}

// step() is a load of an address, a load, an addition, a store and a return, at 1.6 ticks each.
TEST(EveryCallIsTimed, WhereCallsAreSeldomOrWatchedOrAddedUpOnTheTarget) {
  const std::pair<std::string, int> scenarios[] = {
      {"seldom", 80}, {"with_a_trigger", 300}, {"with_totals", 3000}};
  for (const auto& [scenario, calls] : scenarios) {
    const Json step = row_of(report_of(run_scenario(scenario)), "step");
    EXPECT_EQ(step["calls"], calls) << scenario;
    EXPECT_EQ(step["uncertain"], Json::array()) << scenario;
    if (scenario == "with_a_trigger") continue;  // The trigger reads the counter anew.
    EXPECT_NEAR(step["self_ticks"].get<double>() / calls / 1.6, 5,
                scenario == "with_totals" ? 3 : 1)
        << scenario;
  }
}

TEST(Loops, AreCountedOnlyWhileShortAndNeverIfTheyMayWait) {
  for (const std::string compiler : {"gcc", "clang"}) {
    const Json quick = report_of(run_scenario("with_loops", {.compiler = compiler}));
    EXPECT_EQ(row_of(quick, "sum_of")["calls"], 3000);
    EXPECT_EQ(row_of(quick, "sum_of")["uncertain"], Json::array({"estimated"}));
    EXPECT_EQ(row_of(quick, "pause")["uncertain"], Json::array());
    EXPECT_LT(quick["events"], 2 * (3000 + 150));

    const Json mixed = report_of(
        run_scenario("with_loops", {.compiler = compiler, .definitions = {"LONG_CALLS=1"}}));
    EXPECT_EQ(mixed["events"], 2 * (3000 + 3000));
    EXPECT_EQ(row_of(mixed, "sum_of")["uncertain"], Json::array());
  }
}

TEST(Tree, HasATimedCalleeUnderItsCountedCaller) {
  for (const std::string compiler : {"gcc", "clang"}) {
    const FirmwareRun run =
        run_scenario("with_a_timed_callee", {.compiler = compiler}, {"rule=~take"});
    const Json report = report_of(run);
    const Json take = row_of(report, "take");
    EXPECT_EQ(take["calls"], 5000);
    EXPECT_TRUE(is_marked(take, "estimated"));
    EXPECT_NEAR(take["total_ticks"].get<double>() - take["self_ticks"].get<double>(),
                row_of(report, "refill")["total_ticks"].get<double>(), 2);
    const Path folded = scratch_dir() / "stacks.txt";
    run_tickprof_ok({"export", run.elf, run.log, "--format", "folded", "-o", folded});
    EXPECT_PRED2(contains, read_file(folded), "take_all;take;refill ");
    const Json tree = tickprof_json({"tree", run.elf, run.log});
    EXPECT_EQ(std::ranges::count(tree["nodes"], Json("refill"),
                                 [](const Json& node) { return node["name"]; }),
              1);
  }
}

TEST(Tree, HasEachCallOfACountedFunctionUnderItsCountedCaller) {
  for (const std::string compiler : {"gcc", "clang"}) {
    const FirmwareRun run = run_scenario("with_counted_callees", {.compiler = compiler});
    const Json tree = tickprof_json({"tree", run.elf, run.log});
    std::set<std::string> calls;
    Strings path;
    for (const Json& node : tree["nodes"]) {
      path.resize(node["depth"]);
      path.push_back(node["name"]);
      if (node["calls"] == 0 || node["calls"].is_null() || path.back() == "nest") continue;
      // The log cannot tell who made these few calls.
      if (path.back() == "seldom_called") {
        EXPECT_TRUE(is_marked(node, "estimated")) << compiler;
      } else {
        calls.insert(path[path.size() - 2] + ">" + path.back());
      }
    }
    EXPECT_EQ(calls, (std::set<std::string>{"nest>left", "nest>right", "nest>guard", "left>middle",
                                            "right>middle", "middle>inner"}))
        << compiler;
    EXPECT_EQ(row_of(report_of(run), "seldom_called")["uncertain"], Json::array());
  }
}

// A count's record takes some 150 instructions, or 240 ticks, and there are 30 of them.
TEST(NoHarm, TheStopLetsInterruptsInBetweenCounts) {
  const FirmwareRun run = run_scenario("stopped_under_interrupts");
  EXPECT_LT(run.value("wait"), 600);
  EXPECT_EQ(row_of(report_of(run), "small_64")["calls"], 200);
}

// The leaf needs no stack itself, and the buffer changes block many times.
TEST(NoHarm, ATimedCallOfACountedFunctionTakesLittleStack) {
  const FirmwareSpec spec = {.sources = {"tests/bench/firmware/painted_stack.c"},
                             .counter = Counter::kInline,
                             .definitions = {"COUNTED=2"}};
  EXPECT_LE(build_and_run(with_plugin(spec, {"after-inlining"})).value("bytes"), 48);
}

TEST(NoHarm, InAnUnprivilegedTaskUnderAnMpu) {
  for (const Strings& arguments : {Strings{}, Strings{"count-by-calls=1"}}) {
    const FirmwareRun run = run_scenario("under_an_mpu", {}, arguments);
    EXPECT_EQ(run.value("sum"), 99 * 100 * 199 / 6);
    EXPECT_TRUE(is_marked(row_of(report_of(run), "pure"), "count-incomplete"));
  }
}

TEST(NoHarm, WhateverRamHoldsBeforeTheStart) {
  EXPECT_NO_THROW(run_scenario("with_garbage"));  // It checks its own results.
}

}  // namespace
}  // namespace tickprof::test
