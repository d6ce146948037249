// What the ports do besides counting: several cores, masks, privilege, and the template.

#include <gtest/gtest.h>

#include "counters/configurations.h"
#include "support/command.h"

namespace tickprof::test {
namespace {

TEST(TwoCores, EachKeepsItsOwnBufferAndClock) {
  const FirmwareRun run =
      build_and_run({.sources = {"tests/counters/firmware/two_cores.c"},
                     .board = "mps2-an521",
                     .definitions = {"TICKPROF_CORES=2", "TICKPROF_CORE_ID_ADDRESS=0x5001F000",
                                     "TICKPROF_COUNTER=systick"}});
  const Report result = report(run, {"--raw"});
  // QEMU runs the cores in turn, which holds the other's SysTick handler off.
  EXPECT_TRUE(result.warnings.empty() || result.warnings == Strings{"counter-masked"})
      << result.json;
  for (const std::string core : {"first", "second"}) {
    // A shared time stamp would give each core half. The board's timer also sees two half probes.
    const auto took = static_cast<double>(run.value(core + "_took"));
    ASSERT_GT(took, 5 * 70000);
    EXPECT_NEAR(static_cast<double>(function(result, core + "_work").elapsed_ticks), took, 500);
    EXPECT_EQ(function(result, core + "_step").calls, 300);
  }
  const auto is_marked = [&](const std::string& end) {
    return contains(run_tickprof_ok({"latency", run.elf, run.log, "--start", "entry:first_step",
                                     "--end", "exit:" + end})
                        .out,
                    "[cores-apart]");
  };
  EXPECT_TRUE(is_marked("second_step"));
  EXPECT_FALSE(is_marked("first_step"));
}

TEST(TwoCores, KeepTheirTicksWhenSysTickStandsInThroughASharedTable) {
  const FirmwareRun run =
      build_and_run({.sources = {"tests/counters/firmware/shared_table.c"},
                     .board = "mps2-an521",
                     .definitions = {"TICKPROF_CORES=2", "TICKPROF_CORE_ID_ADDRESS=0x5001F000"}});
  EXPECT_GE(run.value("ticks"), 10);
}

TEST(Basepri, UrgentInterruptsAreNotDelayedAndTheirEventsAreCounted) {
  const FirmwareRun run = build_and_run(
      {.sources = {"tests/counters/firmware/basepri.c"}, .definitions = {"TICKPROF_BASEPRI=64"}});
  EXPECT_EQ(run.value("urgent_in_hook"), 10);
  EXPECT_EQ(run.value("ordinary_in_hook"), 0);
  EXPECT_EQ(run.value("basepri"), 0);
  const Report result = report(run);
  EXPECT_EQ(function(result, "call").calls, 10);
  EXPECT_EQ(function(result, "Software1_IRQHandler").calls, 10);
  EXPECT_EQ(result.lost_events, 22);
  EXPECT_EQ(result.warnings, Strings{"events-unmaskable"}) << result.json;
}

void expect_left_alone(const FirmwareSpec& spec) {
  const FirmwareRun run = build_and_run(spec);
  const Report result = report(run);
  EXPECT_EQ(result.events, spec.board == "cortex-a7" ? 4 : 2) << "with the call in FIQ mode";
  EXPECT_EQ(run.value("meter"), 0);
  EXPECT_EQ(run.value("healthy"), 0);
  EXPECT_TRUE(contains(run.out, "masking: FAILED, it has no effect")) << run.out;
}

TEST(Unprivileged, UserModeOfCortexAIsLeftAlone) {
  expect_left_alone({.sources = {"tests/counters/firmware/unprivileged.c"},
                     .board = "cortex-a7",
                     .definitions = {"TICKPROF_COUNTER=pmu"}});
}

// A Cortex-M0+ can be unprivileged, but QEMU has none: an M3 runs its code.
TEST(Unprivileged, ThreadModeOfArmv6MIsLeftAlone) {
  expect_left_alone({.sources = {"tests/counters/firmware/unprivileged.c"},
                     .definitions = dual_timer("timer", 32),
                     .flags = {"-mcpu=cortex-m0plus"},
                     .runtime_flags = {"-mcpu=cortex-m0plus"}});
}

TEST(Nrf52Timer, IsSetUpAndCapturedByTheThumb2Hooks) {
  const FirmwareRun run = build_and_run(
      {.sources = {"tests/counters/firmware/nrf52_in_ram.c"},
       .compiler = "clang",
       .definitions = {"TICKPROF_COUNTER=nrf_timer", "TICKPROF_COUNTER_BITS=24",
                       "TICKPROF_TIMER_BASE=0x20100000", "TICKPROF_TIMER_PRESCALER=4"}});
  EXPECT_EQ(run.value("bit_mode"), 2);
  EXPECT_EQ(run.value("prescaler"), 4);
  EXPECT_EQ(run.value("captures"), 100);
  const FunctionRow step = function(report(run), "step");
  EXPECT_EQ(step.min_ticks, 77);
  EXPECT_EQ(step.total_ticks, 7700);
}

TEST(PortTemplate, RecordsAndItsSelfTestNamesEachMistake) {
  const FirmwareRun run =
      build_and_run({.sources = {"tests/counters/firmware/own_port.c"},
                     .definitions = {"TICKPROF_PORT=tickprof/port/template.h"}});
  EXPECT_EQ(function(report(run, {"--raw"}), "call").total_ticks, 3);
  EXPECT_EQ(run.values("healthy"), (std::vector<uint64_t>{1, 0, 0, 0, 0, 0, 1}));
  const Strings lines = split(run.out);
  const std::vector<std::pair<size_t, std::string>> findings = {
      {1, "masking: works"},
      {2, "counter: moves; the smallest step is 3 tick(s), with a step every 1 reading(s)"},
      {4, "masking: FAILED, the interrupt ran while masked"},
      {7, "masking: FAILED, the interrupt ran while masked"},
      {10, "masking: FAILED, the interrupt never ran"},
      {14, "counter: FAILED, it does not move"},
      {17, "counter: FAILED, it runs backwards"},
      {20, "counter: moves; the smallest step is 8 tick(s), with a step every 16 reading(s)"}};
  for (const auto& [line, text] : findings) {
    EXPECT_TRUE(lines.at(line).starts_with(text)) << line << " of\n" << run.out;
  }
}

}  // namespace
}  // namespace tickprof::test
