// An interrupt at every instruction of both hooks, block changes included, loses and corrupts
// nothing. An NMI, which the hooks cannot mask, may lose its own events, and they are counted.
#include "hooks/scenario.h"
#include "support/truth.h"

namespace tickprof::test {
namespace {

FirmwareSpec sweep(Hooks hooks) {
  return with_hooks(hooks, scenario("sweep.c", {"MODE=TICKPROF_STREAM"}));
}

Report expect_thread_exact(const FirmwareRun& run) {
  Report profile = report(run);
  const uint64_t targets = run.value("targets");
  const uint64_t fillers = run.value("fillers");
  expect_function(profile, "target", targets, targets * 100, targets * 100);
  expect_function(profile, "filler", fillers, fillers, fillers);
  EXPECT_EQ(profile.events + profile.lost_events, 2 * (targets + fillers + run.value("strikes")));
  return profile;
}

void expect_nothing_lost(const FirmwareSpec& spec) {
  const FirmwareRun run = build_and_run(spec);
  const Report profile = expect_thread_exact(run);
  const uint64_t strikes = run.value("strikes");
  EXPECT_GT(strikes, 500);
  expect_function(profile, "in_interrupt", strikes, strikes * 7, strikes * 7);
  EXPECT_EQ(profile.lost_events, 0);
  EXPECT_EQ(profile.warnings, Strings{});
}

class Sweep : public testing::TestWithParam<Hooks> {};

TEST_P(Sweep, OfAnInterrupt) { expect_nothing_lost(sweep(GetParam())); }

TEST_P(Sweep, OfAnNmi) {
  FirmwareSpec spec = sweep(GetParam());
  spec.definitions.emplace_back("SWEEP_NMI");
  const Firmware firmware = build_firmware(spec);
  const Truth truth = run_with_truth(firmware, {.from = "truth_begin", .to = "truth_end"});
  const Report profile = expect_thread_exact(truth.run);
  EXPECT_EQ(2 * function(profile, "in_interrupt").calls + profile.lost_events,
            2 * truth.run.value("strikes"));
  EXPECT_GT(profile.lost_events, 0);

  // The sweep is complete: each instruction of the hooks, and of all that they call, was struck.
  const std::string struck_at = read_file(truth.run.directory / "struck_at.bin");
  size_t struck = 0;
  for (const Symbol& symbol : firmware.symbols()) {
    if (!contains(symbol.name, "tickprof") && !symbol.name.starts_with("__cyg_")) continue;
    for (const auto& [address, count] : truth.counts) {
      if (!symbol.is_code || !symbol.holds(address)) continue;
      EXPECT_TRUE(struck_at.at(address / 16) >> (address / 2 % 8) & 1)
          << symbol.name << "+" << address - symbol.address;
      ++struck;
    }
  }
  EXPECT_GT(struck, 100) << "the two fast paths alone are shorter: no block change was swept";
}

TEST_P(Sweep, OfADumpFindsNoStaleWord) {
  const FirmwareRun run = build_and_run(with_hooks(GetParam(), scenario("dump_sweep.cpp")));
  EXPECT_EQ(run.values("stale words"), std::vector<uint64_t>(6, 0));
  EXPECT_GT(run.value("looks"), 5000);
}

INSTANTIATE_TEST_SUITE_P(Hooks, Sweep,
                         testing::Values(Hooks::kOverride, Hooks::kInline, Hooks::kPortable),
                         testing::PrintToStringParamName());

TEST(SweepOfARateChange, LeavesNoBlockWithTheOldRate) {
  const FirmwareRun run = build_and_run(scenario("rate_sweep.c", {"MODE=TICKPROF_STREAM"}));
  const uint64_t changes = run.value("changes");
  EXPECT_GT(changes, 100);
  expect_function(report(run), "millisecond", changes, changes * 1000, changes * 1000);
}

TEST(SweepOnM0, OfAnInterrupt) {
  FirmwareSpec spec = sweep(Hooks::kOverride);
  spec.board = "microbit";
  expect_nothing_lost(spec);
}

}  // namespace
}  // namespace tickprof::test
