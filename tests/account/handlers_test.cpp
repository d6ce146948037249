// Interrupts on the cores whose probes cannot tell which one runs.

#include <gtest/gtest.h>

#include "account/specs.h"
#include "realtime/scenarios.h"

namespace tickprof::test {
namespace {

TEST(Handlers, AreNoCalleesOfWhatTheyInterruptOnAnyCore) {
  for (const std::string board :
       {"mps2-an385", "cortex-a7", "cortex-r5", "cortex-a53", "riscv32"}) {
    SCOPED_TRACE(board);
    FirmwareSpec spec = scripted_firmware("unsaid.c");
    spec.board = board;
    const FirmwareRun run = build_and_run(spec);
    const Report profile = report(run);
    EXPECT_EQ(profile.warnings, Strings{});
    EXPECT_EQ(function(profile, "filter").max_ticks, 100);
    EXPECT_EQ(function(profile, "sort").max_ticks, 7);
    EXPECT_EQ(function(profile, "Software1_IRQHandler").max_ticks, 50);
    const Json contexts = ask("contexts", run)["contexts"];
    EXPECT_EQ(contexts.size(), 5);
    EXPECT_ROW(contexts, {"name" : "main", "ticks" : 321});
    EXPECT_ROW(contexts, {"name" : "Alarm_IRQHandler", "runs" : 3, "ticks" : 1500});
    EXPECT_ROW(contexts, {"runs" : 6, "ticks" : 180});
  }
}

TEST(Handlers, ThatOtherCodeCallsTooAreMarkedWhereTheyCouldBeEither) {
  for (const std::string board : {"cortex-a7", "riscv32"}) {
    SCOPED_TRACE(board);
    FirmwareSpec spec = scripted_firmware("shared_callbacks.c");
    spec.board = board;
    spec.compiler = board == "riscv32" ? "clang" : "gcc";
    spec = after_inlining(spec, {"min-size=0"});
    if (board == "cortex-a7") spec.flags.emplace_back("-mthumb");  // The runtime is not.
    const FirmwareRun run = build_and_run(spec);
    const Json functions = ask("report", run)["functions"];
    EXPECT_ROW(functions, {"name" : "wait_for_both", "max_ticks" : 100, "uncertain" : []});
    // A nesting dispatcher calls through a pointer in RAM, which could lead anywhere.
    EXPECT_ROW(functions, {"name" : "set_up", "max_ticks" : 9, "uncertain" : ["may-interrupt"]});
    EXPECT_ROW(functions, {"name" : "dispatch", "max_ticks" : 70, "uncertain" : ["may-interrupt"]});
    const Json contexts = ask("contexts", run)["contexts"];
    EXPECT_EQ(contexts.size(), 3);
    EXPECT_ROW(contexts, {"name" : "on_byte", "runs" : 3});
    EXPECT_ROW(contexts, {"name" : "blink", "runs" : 3});
  }
}

void expect_dispatched_contexts(const FirmwareRun& run) {
  const Json contexts = ask("contexts", run)["contexts"];
  EXPECT_EQ(contexts.size(), 5) << contexts;
  for (const char* name : {"on_tick", "enqueue", "on_left", "on_right"}) {
    EXPECT_EQ(named(contexts, name)["runs"], 3) << name;
  }
  const Json functions = ask("report", run)["functions"];
  for (const Json& each : functions) {
    EXPECT_FALSE(contains(each["uncertain"].dump(), "may-interrupt")) << each;
  }
}

TEST(Handlers, BehindATableAreToldFromCallbacks) {
  const std::vector<std::array<const char*, 3>> builds{
      {"cortex-a7", "gcc", "-O2"},    {"cortex-a7", "clang", "-Os"}, {"cortex-r5", "gcc", "-O0"},
      {"cortex-a53", "clang", "-O2"}, {"riscv32", "gcc", "-Os"},     {"riscv32", "clang", "-O2"}};
  for (const auto& [board, compiler, level] : builds) {
    SCOPED_TRACE(testing::Message() << board << " " << compiler << " " << level);
    FirmwareSpec spec = scripted_firmware("dispatched.c", {"SCRIPTED", "ANNOUNCED"});
    spec.board = board;
    spec.compiler = compiler;
    spec.optimization = level;
    const FirmwareRun run = build_and_run(spec);
    expect_dispatched_contexts(run);
    const Report profile = report(run);
    EXPECT_EQ(function(profile, "run_jobs").max_ticks, 100 + 7 + 5);
    EXPECT_EQ(function(profile, "run_guarded").max_ticks, 2 + 7);
    EXPECT_EQ(function(profile, "run_locked").max_ticks, 7);
    EXPECT_EQ(function(profile, "on_tick").max_ticks, 500 + 11);
  }
}

TEST(Handlers, BehindATableAreFoundWithTheHooksInAssemblyToo) {
  for (const std::string board : {"cortex-a7", "cortex-a53", "riscv32"}) {
    SCOPED_TRACE(board);
    const FirmwareSpec spec{
        .sources = {"tests/account/firmware/dispatched.c"},
        .board = board,
        .compiler = "clang",
        .definitions = {board == "riscv32" ? "TICKPROF_COUNTER=mcycle" : "TICKPROF_COUNTER=pmu"}};
    expect_dispatched_contexts(
        run_firmware(build_firmware(after_inlining(spec, {"min-size=0"})), {.icount_shift = 0}));
  }
}

TEST(Handlers, CannotBeToldFromACallbackInACriticalSection) {
  FirmwareSpec spec = scripted_firmware("dispatched.c", {"SCRIPTED", "LOCKED_POINTER"});
  spec.board = "cortex-a7";
  const Json functions = ask("report", build_and_run(spec))["functions"];
  EXPECT_ROW(functions, {"name" : "run_locked", "max_ticks" : 7, "uncertain" : ["may-interrupt"]});
  EXPECT_ROW(functions, {"name" : "run_jobs", "max_ticks" : 112, "uncertain" : []});
}

}  // namespace
}  // namespace tickprof::test
