#include <gtest/gtest.h>

#include "links/links.h"
#include "support/json.h"

namespace tickprof::test {
namespace {

Strings names_of(const Json& frames) {
  Strings names;
  for (const Json& frame : frames) names.push_back(frame["name"]);
  return names;
}

TEST(FlightRecorder, ShowsTheWayToAHardFault) {
  const FirmwareRun run =
      build_and_run({.sources = {"examples/flight-recorder/main.c"}, .counter = Counter::kTimer});
  const Json endings = tickprof_json({"crash", run.elf, run.log, "--last", "5"})["endings"];
  ASSERT_EQ(endings.size(), 1);
  const Json& stacks = endings[0]["stacks"];
  ASSERT_EQ(stacks.size(), 2);
  EXPECT_TRUE(stacks[0]["running"]);
  EXPECT_EQ(names_of(stacks[0]["frames"]), Strings{"HardFault_Handler"});
  EXPECT_EQ(names_of(stacks[1]["frames"]), (Strings{"dispatch", "serve"}));
  EXPECT_EQ(names_of(endings[0]["last_calls"]),
            (Strings{"serve", "receive", "receive", "dispatch", "HardFault_Handler"}));

  const Report found = report(run);
  EXPECT_EQ(found.events + found.lost_events, 500 * 8 + 5);
  const std::string text = run_tickprof_ok({"crash", run.elf, run.log}).out;
  EXPECT_TRUE(contains(text, "Run 1 ended in HardFault")) << text;
  EXPECT_TRUE(contains(text, "main.c:")) << text;
  EXPECT_EQ(run_tickprof({"crash", run.elf, run.log, "--run", "2"}).status, 2);
}

TEST(FlightRecorder, SurvivesAWatchdogAtEveryInstructionAndIgnoresGarbage) {
  constexpr size_t kResets = 2000;  // More instructions than it takes to fill a block.
  const FirmwareRun run = build_and_run({.sources = {kLinksFirmware / "program.c"},
                                         .counter = Counter::kScripted,
                                         .definitions = {"RESETS=" + std::to_string(kResets)},
                                         .plain_sources = {kLinksFirmware / "flight.c"}});
  const Report found = report(run);
  EXPECT_EQ(wrong_durations(found), "");
  EXPECT_FALSE(has_warning(found, "log-damaged"));

  // A later reset never finds fewer events, nor more than one more.
  uint32_t before = 6 * kEventsPerRound;
  size_t runs = 0;
  for (const std::string& frame : frames_of(read_file(run.log))) {
    if ((word_at(frame, 1) >> 16 & 0xF) == 3) {
      const uint32_t events = word_at(frame, 16);
      ASSERT_TRUE(events == before || events == before + 1)
          << "run " << runs << ": " << events << " after " << before;
      before = events;
      ++runs;
    }
  }
  EXPECT_EQ(runs, kResets);
  EXPECT_GT(before, 6 * kEventsPerRound + 25);
}

TEST(FlightRecorder, JoinsTheRestOfAStreamToWhatWasSentBeforeTheReset) {
  const Report found =
      report(build_and_run({.sources = {kLinksFirmware / "program.c"},
                            .counter = Counter::kScripted,
                            .plain_sources = {kLinksFirmware / "flight_stream.c"}}));
  EXPECT_EQ(function(found, "root").calls, 100);
  EXPECT_EQ(found.warnings, Strings{});
}

TEST(FlightRecorder, ALogThatLostItsEndSaysSo) {
  const FirmwareRun run = build_and_run(stream_spec(500, "board_write_log", {"BYTES_PER_ROUND=0"}));
  const std::string text = run_tickprof_ok({"crash", run.elf, run.log}).out;
  EXPECT_TRUE(contains(text, "events were lost") && !contains(text, "Call stack")) << text;
}

}  // namespace
}  // namespace tickprof::test
