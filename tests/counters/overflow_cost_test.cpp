// The interrupt that extends a counter is tickprof's own work, and no function's.

#include <gtest/gtest.h>

#include "counters/configurations.h"
#include "support/command.h"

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

}  // namespace
}  // namespace tickprof::test
