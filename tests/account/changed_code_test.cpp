// Probes that go in before inlining hinder the optimiser, which no log shows.

#include <set>

#include <gmock/gmock.h>

#include "account/specs.h"
#include "realtime/scenarios.h"
#include "support/truth.h"

namespace tickprof::test {
namespace {

using Names = std::set<std::string>;

FirmwareSpec spec_of(const Strings& definitions = {}) {
  return {.sources = {"tests/account/firmware/inlined.c"},
          .counter = Counter::kInline,
          .definitions = definitions};
}

FirmwareRun run_with_plain_flag(Strings definitions = {}) {
  definitions.emplace_back("TICKPROF_PROBES=1");
  return build_and_run(spec_of(definitions));
}

Names marked(const Json& rows) {
  Names names;
  for (const Json& each : rows) {
    if (contains(each["uncertain"].dump(), "code-changed")) names.insert(each["name"]);
  }
  return names;
}

TEST(ChangedCode, IsMarkedWhereverItsTimeIsWrong) {
  constexpr double kTicksPerInstruction = 1.6;
  FirmwareSpec spec = spec_of();
  spec.instrument = false;
  const Firmware plain = build_firmware(spec);
  const Truth truth = run_with_truth(plain);
  const FirmwareRun run = run_with_plain_flag();
  const auto error = [&](const char* name) {
    return static_cast<double>(function(report(run), name).total_ticks) / kTicksPerInstruction /
               static_cast<double>(truth.instructions_in(plain.symbol(name))) -
           1;
  };
  ASSERT_GT(error("smooth"), 0.2);
  EXPECT_NEAR(error("checksum"), 0, 0.01);
  EXPECT_NEAR(error("steady"), 0, 0.01);

  EXPECT_EQ(marked(ask("tree", run)["nodes"]),
            (Names{"doubled", "smooth", "Software1_IRQHandler", "main"}));
  // The background has less of the time, so checksum's share is too low.
  EXPECT_EQ(marked(ask("report", run)["functions"]),
            (Names{"doubled", "smooth", "Software1_IRQHandler", "checksum"}));
  EXPECT_EQ(marked(ask("contexts", run)["contexts"]), (Names{"Software1_IRQHandler", "main"}));
}

TEST(ChangedCode, LeavesTheOtherSharesAloneIfItIsRare) {
  const FirmwareRun run = run_with_plain_flag({"SAMPLES=1", "WORDS=9000"});
  EXPECT_EQ(marked(ask("report", run)["functions"]),
            (Names{"doubled", "smooth", "Software1_IRQHandler"}));
  EXPECT_EQ(marked(ask("contexts", run)["contexts"]), Names{"Software1_IRQHandler"});
}

TEST(ChangedCode, IsMarkedInTotals) {
  for (const char* samples : {"SAMPLES=32", "SAMPLES=8"}) {
    const Names names =
        marked(ask("report", run_with_plain_flag({"TOTALS", samples}))["functions"]);
    for (const char* name : {"doubled", "smooth", "checksum"}) {
      EXPECT_TRUE(names.contains(name)) << name << " with " << samples;
    }
    EXPECT_FALSE(names.contains("steady"));
  }
}

TEST(ChangedCode, IsMarkedInTheLiveView) {
  const FirmwareRun run = run_with_plain_flag();
  const std::string text = run_tickprof_ok({"watch", run.elf, run.log}).out;
  for (const std::string name : {"checksum", "main"}) {
    EXPECT_THAT(text, testing::ContainsRegex("%\\?[^\n]* " + name + "\n"));
  }
}

TEST(ChangedCode, PassesOnlyALimitThatFasterCodeWouldMeetToo) {
  const FirmwareRun run = run_with_plain_flag();
  const auto result = [&](const std::string& limits) { return verdict(run, limits)["result"]; };
  EXPECT_EQ(result("[[function]]\nname='doubled'\nmax='9999 ticks'"), "pass");
  EXPECT_EQ(result("[[cpu]]\ncontext='Software1_IRQHandler'\nmax='50%'"), "pass");
  EXPECT_EQ(result("[[cpu]]\ncontext='Software1_IRQHandler'\nmin='0.1%'"), "inconclusive");
  EXPECT_EQ(result("[[cpu]]\ncontext='main'\nmin='10%'"), "pass");
  EXPECT_EQ(result("[[cpu]]\ncontext='main'\nmax='99%'"), "inconclusive");
}

TEST(ChangedCode, HidesNoSlowdownFromDiff) {
  const FirmwareRun old = run_with_plain_flag();
  const Path baseline = scratch_file("old.json", ask("report", old).dump());
  const auto against = [&](const FirmwareRun& now) {
    return run_tickprof({"diff", baseline, now.elf, now.log, "--fail-above", "10%"});
  };
  EXPECT_EQ(against(old).status, 0);

  // So may a run on a chip differ from the last.
  Json faster = ask("report", old);
  for (Json& each : faster["functions"]) {
    for (const char* key : {"mean_ticks", "mean_self_ticks"})
      each[key] = each[key].get<double>() * 0.99;
  }
  EXPECT_EQ(run_tickprof({"diff", scratch_file("faster.json", faster.dump()), old.elf, old.log,
                          "--fail-above", "10%"})
                .status,
            0);

  // smooth() has an eighth more to do, and yet seems faster.
  const FirmwareRun now = build_and_run(after_inlining(spec_of({"SAMPLES=36"}), {"min-size=0"}));
  EXPECT_EQ(marked(ask("report", now)["functions"]), Names{});
  const ProcessResult result = against(now);
  EXPECT_EQ(result.status, 1);
  EXPECT_PRED2(contains, result.err, "[slowdown-hidden]");
}

}  // namespace
}  // namespace tickprof::test
