// What is missing is counted exactly, and what is there stays right.

#include <gtest/gtest.h>

#include <random>

#include "links/links.h"
#include "support/json.h"

namespace tickprof::test {
namespace {

constexpr uint64_t kRounds = 600;
constexpr uint64_t kEvents = kRounds * kEventsPerRound;

class Loss : public testing::TestWithParam<std::string> {
 protected:
  static FirmwareRun record(Strings definitions = {}) {
    definitions.push_back(GetParam());
    return build_and_run(stream_spec(kRounds, "board_write_log", definitions));
  }

  static Report decode(const FirmwareRun& run, const std::string& log) {
    return report({run.elf, scratch_file("changed.tplog", log)});
  }
};

TEST_P(Loss, ASlowSinkLosesACountedNumberAndNoTime) {
  const FirmwareRun run = record({"BYTES_PER_ROUND=9"});
  const Report found = report(run);
  EXPECT_GT(found.lost_events, kEvents / 4);
  EXPECT_EQ(found.events + found.lost_events, kEvents);
  EXPECT_EQ(wrong_durations(found), "");
  EXPECT_TRUE(has_warning(found, "events-lost"));

  // The last block is sent after many gaps, and its calls must lie where the arithmetic puts them.
  const uint64_t from = kRootTicks * (kRounds / 2);
  const Report late = report(run, {"--from", std::to_string(from)});
  ASSERT_GT(function(late, "root").calls, 0);
  const Json rows = Json::parse(late.json)["functions"];
  for (const Json& row : rows) {
    if (row["name"] == "root") {
      EXPECT_EQ(row.at("max_at_ticks").get<uint64_t>() % kRootTicks, 0);
    }
  }
}

TEST_P(Loss, TheHostCanAttachAtAnyByte) {
  const FirmwareRun run = record();
  const std::string log = read_file(run.log);
  for (size_t start = 1; start < log.size() / 2; start += log.size() / 29) {
    const Report found = decode(run, log.substr(start));
    EXPECT_EQ(found.events + found.lost_events, kEvents) << start;
    EXPECT_LE(found.lost_events, kEvents * start / log.size() + 300) << start;
    EXPECT_EQ(wrong_durations(found), "") << start;
  }
}

/// The events in the block that `frames[index]` is, by the positions in the plain log's frames.
uint64_t events_in(const Strings& plain, size_t index) {
  const auto kind = [&](size_t at) { return word_at(plain[at], 1) >> 16 & 0xF; };
  if (kind(index) != 2) return 0;
  size_t next = index + 1;
  while (kind(next) == 1) ++next;
  return (kind(next) == 2 ? word_at(plain[next], 5) : kEvents) - word_at(plain[index], 5);
}

TEST_P(Loss, DamageCostsOnlyTheBlocksThatItTouches) {
  const FirmwareRun run = record();
  const Strings plain =
      frames_of(read_file(build_and_run(stream_spec(kRounds, "board_write_log")).log));
  const Strings frames = frames_of(read_file(run.log));
  ASSERT_EQ(frames.size(), plain.size());
  std::mt19937 random(6);
  for (int trial = 0; trial < 24; ++trial) {
    std::string log;
    uint64_t touched = 0;
    for (size_t i = 0; i < frames.size(); ++i) {
      std::string frame = frames[i];
      if (i > 0 && i + 1 < frames.size() && random() % 5 == 0) {
        // The head often, since a wrong length could hide the frames after it.
        const size_t at = 1 + random() % (trial % 2 == 0 ? 7 : frame.size() - 2);
        if (trial % 3 == 0) frame[at] = static_cast<char>(frame[at] ^ 1 << random() % 8);
        if (trial % 3 == 1) frame.erase(at, 1 + random() % 9);
        if (trial % 3 == 2) frame.insert(at, 1 + random() % 9, '\x99');
        touched += events_in(plain, i);
      }
      log += frame;
    }
    const Report found = decode(run, log);
    EXPECT_EQ(found.lost_events, touched) << trial;
    EXPECT_EQ(found.events, kEvents - touched) << trial;
    EXPECT_EQ(wrong_durations(found), "") << trial;
    EXPECT_TRUE(has_warning(found, "log-damaged")) << trial;
  }
}

TEST_P(Loss, AResetInTheMiddleOfAFrameStartsANewRun) {
  const FirmwareRun run = record({"RESET_AFTER=100"});
  const Report found = report(run);
  EXPECT_EQ(function(found, "root").calls, 100 + kRounds);
  EXPECT_EQ(found.lost_events, 0);
  EXPECT_EQ(wrong_durations(found), "");
  EXPECT_TRUE(has_warning(found, "log-cut"));
  EXPECT_EQ(tickprof_json({"crash", run.elf, run.log})["endings"].size(), 2);
}

INSTANTIATE_TEST_SUITE_P(Encodings, Loss, testing::Values("PACKED=0", "PACKED=1"));

}  // namespace
}  // namespace tickprof::test
