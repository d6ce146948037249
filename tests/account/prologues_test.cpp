// A timed function's prologue and epilogue lie outside its probes, but are its own time.

#include <gtest/gtest.h>

#include "account/specs.h"
#include "support/command.h"
#include "support/log_writer.h"
#include "support/truth.h"

namespace tickprof::test {
namespace {

struct Build {
  std::string name;
  FirmwareSpec spec;
  double ticks_per_instruction;
  double most_error;  ///< In instructions a call.
};

std::ostream& operator<<(std::ostream& out, const Build& build) { return out << build.name; }

class Prologues : public testing::TestWithParam<Build> {};

TEST_P(Prologues, AreTheFunctionsOwnTime) {
  constexpr double kCalls = 100;
  FirmwareSpec spec = GetParam().spec;
  spec.sources = {"tests/account/firmware/frames.c"};
  spec = after_inlining(spec, {"min-size=0"});
  const Report probed = report(build_and_run(spec));
  spec.flags = {};
  const Firmware plain = build_firmware(spec);
  const Truth truth = run_with_truth(plain);

  for (const char* name : {"bare_leaf", "leaf_with_arguments", "crowded_leaf", "with_locals",
                           "keeps_results", "outermost"}) {
    const auto ticks = static_cast<double>(function(probed, name).self_ticks);
    EXPECT_NEAR(ticks / GetParam().ticks_per_instruction / kCalls,
                static_cast<double>(truth.instructions_in(plain.symbol(name))) / kCalls,
                GetParam().most_error)
        << name;
  }
}

// The last three count 64 ticks for each instruction, so that most events need a Gap word too.
INSTANTIATE_TEST_SUITE_P(
    Cores, Prologues,
    testing::Values(
        Build{"CortexM3", {.counter = Counter::kInline}, 1.6, 2},
        Build{"CortexM3AtO0", {.optimization = "-O0", .counter = Counter::kInline}, 1.6, 4},
        Build{"CortexM3WithClang", {.compiler = "clang", .counter = Counter::kTimer}, 1.6, 3},
        Build{"CortexM0", {.board = "microbit", .counter = Counter::kTimer}, 1.024, 4},
        Build{"CortexA7", {.board = "cortex-a7"}, 64, 7},
        Build{"CortexA53", {.board = "cortex-a53", .compiler = "clang"}, 64, 7},
        Build{"RiscV", {.board = "riscv32", .compiler = "clang"}, 64, 9}),
    testing::PrintToStringParamName());

// On QEMU a push takes no longer for more registers, so this log is written as a chip would.
TEST(Prologue, TakesTimeForEachRegisterThatItSaves) {
  const Firmware firmware = build_firmware({.sources = {"tests/account/firmware/sites.S"},
                                            .instrument = false,
                                            .runtime = Runtime::kNone});
  const auto call = [&](const char* name, uint32_t shift, uint32_t ticks) {
    return static_cast<uint32_t>(firmware.symbol(name).address | 1) << shift | ticks;
  };
  // An instruction takes 1 tick, each register 1 more, and a hook 30. The measured function runs
  // 8 ticks more than an empty one besides, so an event seems to cost 34.
  const auto total_with = [&](uint32_t probes) {
    const LogWords session = {0, 1, 34 << 8, 0, 0, probes << 16, 256 << 16 | 256, 0, 0, 0};
    // Between the readings lie a hook, 5 ticks of the body, and 2 for the exit's argument.
    const LogWords block = {
        0, 0, 0, 0, 0, 1000, 0, 0, 0x4000, call("framed", 12, 100), call("framed", 13, 30 + 5 + 2)};
    const Path log =
        scratch_file("profile.tplog", log_frame(1, session, 2) + log_frame(2, block, 2));
    const FunctionRow row = function(report({firmware.elf, log}), "framed");
    EXPECT_EQ(row.elapsed_ticks, 37);
    return row.total_ticks;
  };
  EXPECT_EQ(total_with(2), (1 + 5) + 1 + 5 + 1 + (1 + 5));
  EXPECT_EQ(total_with(1), 37 - 34) << "with EVERY_CALL, it may have been an inlined copy";
}

}  // namespace
}  // namespace tickprof::test
