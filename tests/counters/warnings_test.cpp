// Rates, and what the report says when a counter cannot be trusted.

#include <gtest/gtest.h>

#include "counters/configurations.h"
#include "support/json.h"

namespace tickprof::test {
namespace {

FirmwareRun run_rates(const Strings& definitions) {
  return build_and_run({.sources = {"tests/counters/firmware/rates.c"},
                        .counter = Counter::kScripted,
                        .definitions = definitions});
}

TEST(Rates, EachStretchIsConvertedAtItsOwnRate) {
  const FirmwareRun run = run_rates({});
  const Report result = report(run);
  EXPECT_EQ(result.ticks_per_second, 1'000'000);
  EXPECT_EQ(function(result, "millisecond").min_ticks, 1000);
  EXPECT_EQ(function(result, "millisecond").max_ticks, 1000);
  EXPECT_EQ(function(result, "change_clock").total_ticks, 2000);

  // A correction, such as for a forgotten prescaler, holds for the later rates too.
  const Report corrected = report(run, {"--rate", "2MHz"});
  EXPECT_EQ(corrected.ticks_per_second, 2'000'000);
  EXPECT_EQ(function(corrected, "millisecond").total_ticks, 3000);
}

TEST(Rates, TheCommandLineSuppliesAMissingRateAndSaturationIsReported) {
  const FirmwareRun run = run_rates({"SILENT"});
  EXPECT_EQ(report(run).ticks_per_second, 0);
  const Report result = report(run, {"--rate", "1000000"});
  EXPECT_EQ(result.ticks_per_second, 1'000'000);
  EXPECT_EQ(function(result, "endless").total_ticks, UINT32_MAX);
  EXPECT_EQ(result.warnings, Strings{"counter-saturated"});
}

TEST(DefaultCounter, Of64BitsDoesNotLapUnseen) {
  for (const char* board : {"riscv32", "cortex-a53"}) {
    SCOPED_TRACE(board);
    const Report result =
        report(build_and_run({.sources = {"tests/counters/firmware/lapping.c"}, .board = board}),
               {"--raw"});
    EXPECT_EQ(result.warnings, Strings{"counter-saturated"});
    EXPECT_EQ(function(result, "waits_for_a_lap").total_ticks, UINT32_MAX);
    EXPECT_NEAR(function(result, "after").total_ticks, function(result, "before").total_ticks,
                64 * 20);
    EXPECT_NEAR(function(result, "wraps").max_ticks, 64.0 * (1 << 23), 64 * 400);
  }
}

Report report_gap(Strings definitions, const Strings& more) {
  append(definitions, more);
  return report(build_and_run(
      {.sources = {"tests/counters/firmware/one_gap.c"}, .definitions = definitions}));
}

TEST(NarrowTimer, AGapNearItsPeriodIsFlagged) {
  const Report result = report_gap(dual_timer("timer", 16), {"GAP=30000"});
  EXPECT_EQ(result.warnings, Strings{"counter-may-wrap"});
  EXPECT_TRUE(contains(result.json, "% of the counter's period of 65536 ticks (2.62 ms)"))
      << result.json;
}

TEST(ExtendedTimer, AHandlerThatNeverRunsIsReported) {
  const Report result = report_gap(dual_timer("timer_extended", 16), {"GAP=415000", "UNSERVED"});
  EXPECT_EQ(result.warnings, Strings{"counter-unextended"});
  EXPECT_TRUE(contains(result.json, "tickprof_timer_overflow()")) << result.json;
}

TEST(SysTick, AHandlerWithoutTheCallIsReported) {
  const Report result = report_gap(kSharedSysTick, {"GAP=160000", "UNSERVED"});
  EXPECT_EQ(result.warnings, Strings{"counter-unextended"});
  EXPECT_TRUE(contains(result.json, "tickprof_systick_overflow()")) << result.json;
}

TEST(SysTick, AKernelMayTakeItOverAfterTheStart) {
  const Report result = report_gap(kSharedSysTick, {"GAP=160000", "SET_UP_LATE"});
  EXPECT_EQ(result.warnings, Strings{}) << result.json;
  // 1.6 ticks an instruction, and ten runs of the handler, which has no probes.
  EXPECT_GE(function(result, "gap").total_ticks, 256000);
  EXPECT_LE(function(result, "gap").total_ticks, 256000 + 10 * 250);
}

/// The reasons why the function's row is not exact.
Json doubts_of(const Report& result, const std::string& name) {
  const Json json = Json::parse(result.json);
  for (const Json& row : json["functions"]) {
    if (row["name"] == name) return row["uncertain"];
  }
  return nullptr;
}

TEST(SysTick, OnlyTheCallsThatHoldItOffOrSetItBackAreInDoubt) {
  const FirmwareRun run = build_and_run(
      {.sources = {"tests/counters/firmware/misbehave.c"}, .definitions = kSharedSysTick});
  for (const auto& [scene, warnings, doubts] : {std::tuple{"briefly", Strings{}, Strings{}},
                                                {"long", {"counter-masked"}, {"counter-lapped"}},
                                                {"restarts", {"counter-reset"}, {"counter-reset"}},
                                                {"period", {"counter-reset"}, {"counter-reset"}}}) {
    SCOPED_TRACE(scene);
    const Report result = report({run.elf, run.directory / scene, "--raw"});
    EXPECT_EQ(result.warnings, warnings);
    EXPECT_EQ(doubts_of(result, "meddle"), Json(doubts));
    EXPECT_EQ(doubts_of(result, "honest"), Json::array());
    // 60,000 instructions of 1.6 ticks, and four runs of the handler.
    EXPECT_NEAR(static_cast<double>(function(result, "honest").max_ticks), 96500, 800);
  }
}

TEST(CounterFunction, ThatReadsACounterWhichTheFirmwareZeroesGainsNoLap) {
  const Report result =
      report(build_and_run({.sources = {"tests/counters/firmware/zeroed.c"}}), {"--raw"});
  EXPECT_EQ(result.warnings, Strings{"counter-reset"});
  EXPECT_EQ(doubts_of(result, "delay"), Json{"counter-reset"});
  EXPECT_LE(function(result, "delay").total_ticks, 20 * 300);
  EXPECT_EQ(function(result, "compute").total_ticks, 20 * 9000);
}

TEST(CounterFunction, OfSixteenBitsIsSuspectedOfAWrapLikeSuchATimer) {
  for (const std::string compiler : {"gcc", "clang"}) {
    const Report result = report(build_and_run({.sources = {"tests/counters/firmware/zeroed.c"},
                                                .compiler = compiler,
                                                .definitions = {"WIDTH=uint16_t"}}));
    EXPECT_EQ(result.warnings, Strings{"counter-may-wrap"});
    EXPECT_EQ(doubts_of(result, "delay"), Json{"counter-lapped"});
    EXPECT_EQ(doubts_of(result, "compute"), Json::array());
  }
}

TEST(Sleep, MarksAllFiguresOnlyIfTheCounterCountsCycles) {
  const auto is_marked = [](const Strings& definitions, const std::string& compiler = "gcc") {
    const Report result = report(build_and_run({.sources = {"tests/counters/firmware/sleeper.c"},
                                                .compiler = compiler,
                                                .definitions = definitions}));
    return contains(doubts_of(result, "rest").dump(), "time-awake");
  };
  EXPECT_TRUE(is_marked({"SLEEPS=1"}));
  EXPECT_FALSE(is_marked({"SLEEPS=0"}));
  EXPECT_TRUE(is_marked({"SLEEPS=1", "COUNTER=0xE0001004"}));
  EXPECT_TRUE(is_marked({"SLEEPS=1", "COUNTER=0xE0001004"}, "clang"));
  EXPECT_FALSE(is_marked({"SLEEPS=1", "COUNTER=0x40000004"}));
}

TEST(PmuEvent, AnEventThatNeverHappenedIsNamedInItsUnit) {
  const Report result =
      report(build_and_run({.sources = {"tests/counters/firmware/one_gap.c"},
                            .board = "cortex-a7",
                            .definitions = {"GAP=100", "TICKPROF_COUNTER=pmu_event",
                                            "TICKPROF_PMU_EVENT=TICKPROF_EVENT_CACHE_MISSES"}}));
  EXPECT_EQ(result.ticks_per_second, 0) << "the rate that the firmware gave is not this counter's";
  EXPECT_TRUE(contains(result.json, "\"unit\": \"cache misses\"")) << result.json;
  EXPECT_EQ(result.warnings, Strings{"counter-stuck"});
}

}  // namespace
}  // namespace tickprof::test
