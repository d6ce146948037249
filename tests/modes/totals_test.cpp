#include <gtest/gtest.h>

#include "realtime/scenarios.h"

namespace tickprof::test {
namespace {

FirmwareRun run_script(const Strings& definitions, const std::string& board = "mps2-an385",
                       const std::string& compiler = "gcc") {
  return build_and_run({.sources = {"tests/modes/firmware/totals.c"},
                        .board = board,
                        .compiler = compiler,
                        .counter = Counter::kScripted,
                        .definitions = definitions});
}

/// Totals have nothing to drain while they count, and one row for all time in no call.
Report full_log() {
  Report profile = report(run_script({"FULL_LOG"}));
  std::erase_if(profile.functions, [](const FunctionRow& row) {
    return row.name.starts_with("(") || row.name == "main";
  });
  return profile;
}

void expect_same_figures(const Report& totals, const Report& full) {
  ASSERT_EQ(totals.functions.size() - has_function(totals, "(in no call)"),
            full.functions.size() - has_function(full, "(in no call)"));
  for (const FunctionRow& expected : full.functions) {
    const FunctionRow row = function(totals, expected.name);
    EXPECT_EQ(std::tie(row.calls, row.self_ticks, row.total_ticks, row.min_ticks, row.max_ticks),
              std::tie(expected.calls, expected.self_ticks, expected.total_ticks,
                       expected.min_ticks, expected.max_ticks))
        << expected.name;
  }
}

TEST(Totals, EqualThoseOfTheFullLog) {
  const Report full = full_log();
  ASSERT_EQ(full.lost_events, 0);
  for (const auto& [board, compiler] :
       {std::pair{"mps2-an385", "gcc"}, {"mps2-an385", "clang"}, {"microbit", "clang"}}) {
    SCOPED_TRACE(std::string(board) + " " + compiler);
    const FirmwareRun run = run_script({}, board, compiler);
    const Report totals = report(run);
    expect_same_figures(totals, full);
    expect_same_figures(report({run.elf, run.directory / "buffer.bin"}), full);
    EXPECT_EQ(totals.warnings, Strings{});
    EXPECT_EQ(function(totals, "leaf").calls, run.value("leaf calls"));
    EXPECT_EQ(function(totals, "leaf").self_ticks, run.value("leaf ticks"));
    EXPECT_EQ(function(totals, "slow").max_ticks, 3 * uint64_t{0x70000000});
    EXPECT_EQ(function(totals, "yields").max_ticks, 25);

    EXPECT_EQ(run.value("read calls"), run.value("leaf calls"));
    EXPECT_EQ(run.value("read self"), run.value("leaf ticks"));
    EXPECT_EQ(run.value("rows"), full.functions.size() - 1) << "all but end()";
  }
}

TEST(Totals, TakeOutTheSameCostBehindEitherHooks) {
  FirmwareSpec spec{.sources = {"tests/modes/firmware/totals.c"}, .definitions = {"COSTLY_PROBES"}};
  const Report assembly = report(build_and_run(spec));
  spec.definitions.emplace_back("TICKPROF_PORTABLE_HOOKS=1");
  expect_same_figures(assembly, report(build_and_run(spec)));
  EXPECT_GT(function(assembly, "many_steps").max_ticks, uint64_t{1} << 32);
}

TEST(Totals, SayWhenTheCounterIsStuckAndCannotBeNarrowed) {
  const FirmwareRun run = build_and_run(
      {.sources = {"tests/modes/firmware/totals.c"}, .definitions = {"OWN_PENDING_TICKS"}});
  EXPECT_TRUE(has_warning(report(run), "counter-stuck"));
  EXPECT_EQ(run_tickprof({"report", run.elf, run.log, "--to", "5"}).status, 2);
}

uint64_t calls_in(const Report& profile) {
  uint64_t calls = 0;
  for (const FunctionRow& row : profile.functions) calls += row.calls;
  return calls;
}

TEST(Totals, CountWhatTheyCannotHold) {
  const uint64_t all = calls_in(full_log());
  for (const auto& [limit, code] : {std::pair{"FUNCTIONS=5", "totals-table-full"},
                                    {"DEPTH=3", "totals-too-deep"},
                                    {"CONTEXTS=2", "totals-no-stack"}}) {
    const FirmwareRun run = run_script({limit});
    const Report profile = report(run);
    EXPECT_TRUE(has_warning(profile, code)) << profile.json;
    EXPECT_GT(run.value("lost calls"), 0);
    EXPECT_EQ(calls_in(profile) + profile.lost_events / 2, all) << limit;
  }
}

// What totals make of the firmware that the account of time is tested with.

Firmware with_totals(const Path& source, Counter counter, const std::string& board = "mps2-an385") {
  return build_firmware({.sources = {"tests/account/firmware" / source},
                         .board = board,
                         .counter = counter,
                         .definitions = {"TOTALS"}});
}

Json report_for_seed(const Firmware& firmware, int seed) {
  const std::string loader = "loader,addr=0x20300000,data-len=4,data=" + std::to_string(seed);
  return ask("report", run_firmware(firmware, {.arguments = {"-device", loader}}));
}

Json rows_for_seed(const Firmware& firmware, int seed) {
  return report_for_seed(firmware, seed)["functions"];
}

bool is_marked(const Json& rows, const std::string& name, const std::string& doubt) {
  return contains(named(rows, name).at("uncertain").dump(), doubt);
}

TEST(Totals, GiveWhatTheProbesTookToSleep) {
  const Firmware firmware = with_totals("sleeper.c", Counter::kTimer);
  const Firmware logging =
      build_firmware({.sources = {"tests/account/firmware/sleeper.c"}, .counter = Counter::kTimer});
  // In each of 50 rounds the leaves take 5,000 instructions of 1.6 ticks.
  const double load =
      50 * 5000 * 1.6 / report_for_seed(logging, 1)["raw_duration_ticks"].get<double>();
  for (const auto& [shape, sleeper] : {std::pair{0, "(in no call)"}, {1, "nap"}}) {
    const Json rows = rows_for_seed(firmware, shape);
    EXPECT_NEAR(named(rows, "leaf")["share"], load, 0.005);
    EXPECT_NEAR(named(rows, sleeper)["share"], 1 - load, 0.005);
    EXPECT_ROW(rows, {"name" : "leaf", "idle" : false, "uncertain" : []});
    EXPECT_EQ(named(rows, sleeper)["idle"], true);
    EXPECT_EQ(named(rows, sleeper)["uncertain"], Json::array());
  }
  for (const int shape : {3, 4}) {
    EXPECT_TRUE(is_marked(rows_for_seed(firmware, shape), "leaf", "may-sleep")) << shape;
  }
  // A log cannot tell either.
  EXPECT_TRUE(is_marked(rows_for_seed(logging, 4), "work_between_calls", "may-sleep"));
  EXPECT_FALSE(is_marked(rows_for_seed(logging, 1), "nap", "may-sleep"));
}

TEST(Totals, MarkAWaitThatPollsThroughProbes) {
  const Json rows = rows_for_seed(with_totals("whole.c", Counter::kTimer), 2);
  ASSERT_TRUE(is_marked(rows, "main_wait", "probes-dominate")) << rows;
  const Json wait = named(rows, "main_wait");
  // It waits for 2 ms or more, at 25 MHz; handlers take less than half of that.
  const double least = wait["calls"].get<double>() * 25000;
  EXPECT_LT(wait["total_ticks"], least);
  EXPECT_GT(wait["total_ticks"].get<double>() + wait["doubted_ticks"].get<double>(), least);
  EXPECT_ROW(rows, {"name" : "SysTick_work", "uncertain" : []});
  EXPECT_ROW(rows, {"name" : "main_leaf", "uncertain" : []});
}

TEST(Totals, MarkAWaitThatAHandlersProbesShorten) {
  const Json rows = rows_for_seed(with_totals("waiter.c", Counter::kTimer), 0);
  EXPECT_TRUE(is_marked(rows, "radio_wait", "probes-dominate")) << rows;
  EXPECT_TRUE(is_marked(rows, "(idle)", "probes-dominate"));
  EXPECT_ROW(rows, {"name" : "on_tick", "uncertain" : []});
}

TEST(Totals, MarkWhatMayHoldAHandlerThatNobodyAnnounced) {
  for (const std::string board : {"mps2-an385", "cortex-a7", "riscv32"}) {
    SCOPED_TRACE(board);
    const Json rows = ask(
        "report", run_firmware(with_totals("unsaid.c", Counter::kScripted, board)))["functions"];
    const Json filter = named(rows, "filter");
    EXPECT_EQ(filter["self_ticks"], 300);
    EXPECT_EQ(filter["max_ticks"] == 100, board == "mps2-an385");
    EXPECT_EQ(is_marked(rows, "filter", "may-interrupt"), board != "mps2-an385");
    EXPECT_ROW(rows, {"name" : "compare", "max_ticks" : 7, "uncertain" : []});
    EXPECT_ROW(rows, {"name" : "Alarm_IRQHandler", "max_ticks" : 500, "uncertain" : []});
  }
}

TEST(Totals, HaveEachTasksTimeInNoCallInADumpBeforeTheStop) {
  const FirmwareRun run = run_script({});
  // yields() gives the second task 1,000 ticks outside any call.
  const Report running = report({run.elf, run.directory / "running.bin"});
  EXPECT_EQ(function(running, "(in no call)").self_ticks, function(running, "yields").calls * 1000);
}

}  // namespace
}  // namespace tickprof::test
