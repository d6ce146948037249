#include <gtest/gtest.h>

#include "support/command.h"

namespace tickprof::test {
namespace {

FirmwareRun run_with(const Strings& definitions) {
  return build_and_run({.sources = {"tests/modes/firmware/lost_exits.c"},
                        .definitions = definitions,
                        .wrap_unwind = true});
}

TEST(LostExits, TotalsAddUpTasksAndEndWithTheirDeletionAndTheStop) {
  const FirmwareRun run = run_with({"START=tickprof_start_totals(buffer,sizeof(buffer),3,4)"});
  const Report totals = report(run);
  EXPECT_EQ(totals.warnings, Strings{});
  EXPECT_EQ(function(totals, "waits").total_ticks, 100 + 2 * 200);
  EXPECT_EQ(function(totals, "job").total_ticks, 30 + 700);
  EXPECT_EQ(run.value("recording in the interrupt"), 0);
}

TEST(LostExits, DoNotKeepATriggerFromTimingLaterCalls) {
  const std::string start =
      "START=tickprof_trigger_on_duration(TICKPROF_FUNCTION(job),500,50);"
      "tickprof_start(buffer,sizeof(buffer),TICKPROF_RING)";
  for (const FirmwareRun& run :
       {run_with({start}), run_with({start, "JUMPS"}), run_with({start, "LAST_WAY=3"})}) {
    EXPECT_EQ(run.value("triggered early"), 0);
    EXPECT_EQ(run.value("triggered"), 1);
  }
}

}  // namespace
}  // namespace tickprof::test
