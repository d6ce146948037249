#include <gtest/gtest.h>

#include "support/command.h"

namespace tickprof::test {
namespace {

FirmwareRun run_with(const std::string& setup, Strings definitions = {},
                     const std::string& board = "mps2-an385") {
  definitions.push_back("SETUP=" + setup);
  return build_and_run({.sources = {"tests/modes/firmware/triggers.c"},
                        .board = board,
                        .counter = Counter::kScripted,
                        .definitions = definitions});
}

uint64_t calls(const Report& profile, const std::string& name) {
  return has_function(profile, name) ? function(profile, name).calls : 0;
}

TEST(Trigger, StartsAtAnEntryAndStopsWhenFull) {
  for (const char* board : {"mps2-an385", "microbit", "riscv32"}) {
    SCOPED_TRACE(board);
    const FirmwareRun run =
        run_with("tickprof_trigger_on_entry(TICKPROF_FUNCTION(fault),0)", {}, board);
    const Report profile = report(run);
    EXPECT_EQ(calls(profile, "before"), 0);
    EXPECT_EQ(function(profile, "fault").total_ticks, 500);
    EXPECT_GT(calls(profile, "after"), 100);
    EXPECT_EQ(profile.lost_events, 0);
    EXPECT_EQ(run.value("triggered"), 1);
    EXPECT_EQ(run.value("recording"), 0);
  }
}

TEST(Trigger, StartsAtACallWithTwoPairsOfProbesAndCountsItOnce) {
  const Report profile =
      report(run_with("tickprof_trigger_on_entry(TICKPROF_FUNCTION(fault),0)", {"CALL_SITE"}));
  EXPECT_EQ(calls(profile, "fault"), 1);
  EXPECT_EQ(function(profile, "fault").total_ticks, 500);
}

TEST(Trigger, StopsAtAnEntryAndKeepsWhatCameBefore) {
  const Report profile =
      report(run_with("tickprof_trigger_on_entry(TICKPROF_FUNCTION(fault),100)"));
  EXPECT_GT(calls(profile, "before"), 70);
  EXPECT_EQ(calls(profile, "fault"), 1);
  EXPECT_EQ(calls(profile, "after"), 0);
  EXPECT_EQ(profile.events + profile.lost_events, 600 * 4 + 2);
}

TEST(Trigger, KeepsTheChosenPartFromBefore) {
  for (const int percent : {25, 50}) {
    const Report profile = report(run_with("tickprof_trigger_on_entry(TICKPROF_FUNCTION(fault)," +
                                           std::to_string(percent) + ")"));
    const auto before = static_cast<double>(calls(profile, "before"));
    const double part = 100 * before / (before + static_cast<double>(calls(profile, "after")));
    // To within one of the buffer's four blocks.
    EXPECT_GE(part, percent - 1);
    EXPECT_LE(part, percent + 25);
  }
}

TEST(Trigger, WhatItGivesUpIsNoLossAndNothingIsLostAfterIt) {
  for (const std::string percent : {"50", "100"}) {
    const FirmwareRun run =
        run_with("tickprof_trigger_on_entry(TICKPROF_FUNCTION(fault)," + percent + ")", {"VALUES"});
    const Report profile = report(run);
    EXPECT_EQ(profile.warnings, Strings{});
    EXPECT_FALSE(contains(profile.json, "events-lost"));
    EXPECT_GT(profile.lost_events, 7000);
    EXPECT_PRED2(contains, profile.json,
                 "\"unkept_events\": " + std::to_string(profile.lost_events));
    const std::string text = run_tickprof_ok({"report", run.elf, run.log}).out;
    EXPECT_FALSE(contains(text, "lost"));
    EXPECT_PRED2(contains, text, "while the trigger waited");
    if (percent == "50") {
      EXPECT_EQ(report(run, {"--after-trigger"}).lost_events, 0);
    }
  }
  EXPECT_TRUE(has_warning(report(run_with("", {"MODE=TICKPROF_RING"})), "events-lost"));
}

TEST(Trigger, CatchesTheOneCallThatTakesTooLong) {
  const FirmwareRun run = run_with("tickprof_trigger_on_duration(TICKPROF_FUNCTION(step),499,100)");
  EXPECT_EQ(function(report(run), "step").max_ticks, 500);
  EXPECT_EQ(calls(report(run), "after"), 0);

  const FirmwareRun never =
      run_with("tickprof_trigger_on_duration(TICKPROF_FUNCTION(step),500,100)");
  EXPECT_EQ(never.value("triggered"), 0);
  EXPECT_EQ(run_tickprof({"report", never.elf, never.log, "--after-trigger"}).status, 2);
}

TEST(Trigger, StartsAStreamFromCodeAndStopsItAtAnEntry) {
  const Report profile = report(
      run_with("tickprof_trigger_on_request(0);tickprof_stop_on_entry(TICKPROF_FUNCTION(finish))",
               {"REQUEST", "MODE=TICKPROF_STREAM"}));
  EXPECT_EQ(calls(profile, "before"), 0);
  EXPECT_EQ(function(profile, "fault").self_ticks, 500);
  EXPECT_EQ(calls(profile, "after"), 5);
  EXPECT_EQ(calls(profile, "finish"), 1);
}

TEST(Trigger, AStreamThatStartsAtItSendsNoRecordBefore) {
  const Report profile = report(
      run_with("tickprof_trigger_on_request(0)", {"REQUEST", "HEARTBEAT", "MODE=TICKPROF_STREAM"}));
  EXPECT_EQ(profile.events, 2 + 399 * 4 + 2);
  EXPECT_EQ(profile.lost_events, 0);
  EXPECT_EQ(function(profile, "fault").self_ticks, 500);
}

TEST(Trigger, ClearedWhileItWaitsLetsTheRecordingGoOn) {
  const Report profile =
      report(run_with("tickprof_trigger_on_request(0)", {"CLEAR_AT=500", "MODE=TICKPROF_STREAM"}));
  EXPECT_EQ(calls(profile, "before"), 100);
  EXPECT_EQ(profile.lost_events, 500 * 4);
}

TEST(Trigger, LimitsTheDuration) {
  // The 21st call ends at 210 ticks, the first event past the limit.
  const Report profile = report(run_with("tickprof_limit_duration(205)"));
  EXPECT_EQ(function(profile, "before").total_ticks, 210);
  EXPECT_EQ(profile.lost_events, 0);
}

class Window : public testing::Test {
 protected:
  static const FirmwareRun& whole() {
    static const FirmwareRun kRun = run_with("", {"MODE=TICKPROF_STREAM"});
    return kRun;
  }
};

TEST_F(Window, BeginsAtAFunctionsFirstEntry) {
  const Report marked = report(whole(), {"--trigger", "fault"});
  EXPECT_EQ(calls(marked, "before"), 600);
  EXPECT_TRUE(contains(marked.json, "\"trigger_at_ticks\": 6000"));

  const Report after = report(whole(), {"--trigger", "fault", "--after-trigger"});
  EXPECT_EQ(calls(after, "before"), 0);
  EXPECT_EQ(calls(after, "fault"), 1);
  EXPECT_EQ(after.events, 3 + 399 * 4 + 2);
  EXPECT_EQ(calls(after, "step"), 399);
  EXPECT_EQ(function(after, "step").total_ticks, 500 + 399 * 10 + 1);
  EXPECT_EQ(function(after, "step").max_ticks, 11);
}

TEST_F(Window, CutsCallsAtItsEdges) {
  const Report profile = report(whole(), {"--from", "5995", "--to", "6100"});
  EXPECT_EQ(function(profile, "before").self_ticks, 5);
  EXPECT_EQ(function(profile, "before").calls, 0);
  EXPECT_EQ(function(profile, "fault").self_ticks, 100);
  EXPECT_EQ(function(profile, "fault").max_ticks, 0);
  EXPECT_EQ(function(profile, "step").total_ticks, 105);
}

TEST_F(Window, ThatSelectsNothingIsAnError) {
  const std::vector<Strings> all{{"--trigger", "absent"}, {"--from", "99999"},
                                 {"--from", "1ms"},       {"--to", "soon"},
                                 {"--context", "absent"}, {"--from", "20", "--to", "10"}};
  for (const Strings& options : all) {
    Strings arguments{"report", whole().elf, whole().log};
    append(arguments, options);
    EXPECT_EQ(run_tickprof(arguments).status, 2) << options[0] << ' ' << options[1];
  }
}

}  // namespace
}  // namespace tickprof::test
