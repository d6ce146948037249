// The interrupt that extends a counter is tickprof's own work, and no function's.

#include <gtest/gtest.h>

#include "counters/configurations.h"
#include "support/json.h"

namespace tickprof::test {
namespace {

struct Case {
  std::string name;
  Strings definitions;
  double least;  ///< The instructions of each interrupt that may stay in what it interrupts.
  double most;
  double period = 25000;
  std::string board = "mps2-an385";
};

std::ostream& operator<<(std::ostream& out, const Case& each) { return out << each.name; }

class OverflowCost : public testing::TestWithParam<Case> {};

TEST_P(OverflowCost, IsNotTheInterruptedFunctions) {
  const Case& own = GetParam();
  const Report result = report(build_and_run({.sources = {"tests/counters/firmware/interrupted.c"},
                                              .board = own.board,
                                              .definitions = own.definitions}));
  const auto instructions = [&](uint64_t ticks) {
    return static_cast<double>(ticks) / (static_cast<double>(result.ticks_per_second) * 64e-9);
  };
  const FunctionRow lengthy = function(result, "lengthy");
  ASSERT_EQ(lengthy.calls, 3);
  const double interrupts = static_cast<double>(lengthy.elapsed_ticks) / own.period;
  const double left_in = (instructions(lengthy.total_ticks) - 3 * 400'000) / interrupts;
  EXPECT_GE(left_in, own.least);
  EXPECT_LE(left_in, own.most);

  // Here most interrupts come during a probe. A call takes 200 instructions, and 2 to set up and
  // return.
  const FunctionRow brief = function(result, "brief");
  EXPECT_NEAR(instructions(brief.total_ticks) / static_cast<double>(brief.calls), 202, 4);
}

Strings stand_in(const Strings& more) {
  Strings all = {"SYSTICK_PERIOD=25000", "UNSERVED"};
  append(all, more);
  return all;
}

// The firmware's own SysTick_Handler has 5 instructions, or 8 with the call of tickprof.
INSTANTIATE_TEST_SUITE_P(
    Counters, OverflowCost,
    testing::Values(
        Case{"StandIn", stand_in({"PROBED_HANDLER"}), -5, 10},
        Case{"StandInOnCortexM0", stand_in({"PROBED_HANDLER"}), -5, 10, 25000, "microbit"},
        Case{"StandInBeforeAHandlerWithoutProbes", stand_in({}), 0, 10},
        Case{"StandInThatBeginsMasked", stand_in({"BEGINS_MASKED"}), 0, 10},
        Case{"StandInWithARingThatWraps",
             stand_in({"TICKPROF_BUFFER_MODE=TICKPROF_RING", "TICKPROF_BUFFER_BYTES=2048"}), 0, 10},
        Case{"SysTick", kSharedSysTick, 3, 13},
        Case{"Timer", dual_timer("timer_extended", 16), 0, 25, 65536}),
    testing::PrintToStringParamName());

constexpr double kTicksPerInstruction = 1.6;

FirmwareRun run_ticking(const Strings& definitions, const QemuOptions& options = {}) {
  return build_and_run(
      {.sources = {"tests/counters/firmware/ticking.c"}, .definitions = definitions}, options);
}

TEST(StandIn, LeavesAWaitItsLength) {
  const FunctionRow wait = function(report(run_ticking({"WAITS"})), "wait");
  EXPECT_NEAR(wait.max_ticks, 20 * 25000, 400);
}

TEST(StandIn, LosesNoTimeWhenTheFirmwareTakesSysTickOver) {
  const FunctionRow work = function(report(run_ticking({"TAKES_OVER"})), "set_up_and_work");
  EXPECT_NEAR(work.total_ticks, 100'000 * kTicksPerInstruction, 600);
}

TEST(StandIn, DoubtsItsRateWhenTheFirmwareTakesTheSecondClock) {
  const FirmwareRun run = run_ticking({"TAKES_OVER", "NEW_CLOCK=kSlowClock"});
  EXPECT_TRUE(has_warning(report(run), "rate-outdated"));
  EXPECT_PRED2(contains, report(run).json, "clock-changed");
  EXPECT_FALSE(has_warning(report(run, {"--rate", "1MHz"}), "rate-outdated"));
  EXPECT_EQ(report(run_ticking({"TAKES_OVER"})).warnings, Strings{});
}

TEST(StandIn, LeavesTicklessIdleItsFlag) {
  EXPECT_EQ(run_ticking({"TICKLESS"}).value("has_counted"), 1);
}

TEST(StandIn, LeadsNoInterruptFromRamThroughFlash) {
  const FirmwareRun run = run_ticking({"IN_RAM"});
  EXPECT_EQ(run.value("is_kept"), 1);
  EXPECT_TRUE(has_warning(report(run), "counter-unextended"));
}

TEST(StandIn, FillsNoBufferOnSysTicksSlowClock) {
  const FirmwareRun run = run_ticking({"SLOW_CLOCK"}, {.icount_shift = 3});
  EXPECT_EQ(function(report(run), "work").calls, 2);
  EXPECT_LT(read_file(run.log).size(), 400);
}

TEST(StandIn, TakesNothingOutOfAHandlerThatItHadToWaitFor) {
  const Report result = report(run_ticking(
      {"FIRST_ALARM=1500", "ALARM_PERIOD=25003", "ALARMS=500", "TICKPROF_BUFFER_BYTES=32000"}));
  const FunctionRow handler = function(result, "Alarm_IRQHandler");
  EXPECT_EQ(result.warnings, Strings{});
  EXPECT_GE(handler.min_ticks, 600 * kTicksPerInstruction);
  EXPECT_LE(handler.max_ticks, 660 * kTicksPerInstruction);
}

TEST(SysTickCounter, DoubtsAnUrgentHandlerThatComesBeforeThePeriodIsCounted) {
  for (const Strings& counter : {Strings{}, {"TICKPROF_COUNTER=systick"}}) {
    Strings definitions = {"FIRST_ALARM=300", "ALARM_PERIOD=75001", "ALARMS=500",
                           "TICKPROF_BUFFER_BYTES=32000"};
    append(definitions, counter);
    const FirmwareRun run = run_ticking(definitions);
    const std::string entry = "entry:Alarm_IRQHandler";
    const Json period =
        tickprof_json({"latency", run.elf, run.log, "--start", entry, "--end", entry});
    EXPECT_EQ(period["latency"]["median_ticks"], 75001);
    EXPECT_EQ(period["latency"]["uncertain"], Json::array({"counter-lapped"}));
  }
}

}  // namespace
}  // namespace tickprof::test
