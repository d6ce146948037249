// What the compilers would hide, and what is left alone on purpose.

#include <gmock/gmock.h>

#include <cstdlib>

#include "flags/plugin_flags.h"
#include "flags/project.h"

namespace tickprof::test {
namespace {

using testing::HasSubstr;

class Hidden : public testing::TestWithParam<std::string> {
 protected:
  static FirmwareSpec spec(const std::string& source, const Strings& arguments) {
    return {.sources = {"tests/flags/firmware/" + source},
            .compiler = GetParam(),
            .instrument = false,
            .counter = Counter::kScripted,
            .flags = plugin_flags(GetParam(), arguments)};
  }
};

TEST_P(Hidden, TwinsAndTriggersAreTimedAndGettersIdleHooksAndRamAreListed) {
  const FirmwareRun run = build_and_run(spec("hidden.c", {"after-inlining"}));
  EXPECT_EQ(calls_in(report(run)), (Calls{{"scenario", 1}, {"right", 1}, {"awaited", 2}}));
  for (const Strings& command : {Strings{"check", run.elf}, Strings{"info", run.elf, run.log}}) {
    EXPECT_THAT(run_tickprof_ok(command).out,
                testing::AllOf(HasSubstr("hidden.c: arm, erase, get_ticks, vApplicationIdleHook\n"),
                               testing::Not(HasSubstr("anonymous"))));
  }
}

TEST_P(Hidden, CodeInRamGetsNoProbesOfWhatItInlinesEither) {
  EXPECT_EQ(calls_in(report(build_and_run(spec("hidden.c", {"rule=+e*"})))),
            (Calls{{"scenario", 1}, {"right", 1}, {"awaited", 2}, {"get_ticks", 1}}));
}

TEST(Copies, ThatGccSpecialisesOrWouldSplitShareOneRow) {
  const FirmwareRun run = build_and_run({.sources = {"tests/flags/firmware/copies.c"},
                                         .optimization = "-O3",
                                         .instrument = false,
                                         .counter = Counter::kScripted,
                                         .flags = plugin_flags("gcc", {"after-inlining"})});
  EXPECT_THAT(read_file(run.elf), HasSubstr("repeat.constprop.1"));
  std::multimap<std::string, uint64_t> rows;
  for (const FunctionRow& row : report(run).functions) rows.emplace(row.name, row.calls);
  ASSERT_EQ(rows.count("repeat"), 1);
  EXPECT_EQ(rows.find("repeat")->second, 3);
  ASSERT_EQ(rows.count("guarded"), 1);
  EXPECT_EQ(rows.find("guarded")->second, 4);
}

TEST_P(Hidden, ACoroutineIsTimedUnderItsOwnName) {
  for (const Strings& arguments : {Strings{}, Strings{"after-inlining"}}) {
    FirmwareSpec firmware = spec("coroutine.cpp", arguments);
    append(firmware.flags, {"-std=gnu++20", "-fno-exceptions"});
    uint64_t ticks = 0;
    for (const FunctionRow& row : report(build_and_run(firmware)).functions) {
      if (row.name == "Lamp::blink(int)") ticks += row.self_ticks;
    }
    EXPECT_EQ(ticks, 3 * 2 * 5);
  }
}

TEST_P(Hidden, CodeInRamGetsProbesOnceTheHooksAreThere) {
  Project project(GetParam());
  project.import = "add_subdirectory(\"[1] a,b=c & d's\" tickprof)";
  Project::copy_checkout(project.folder() / "[1] a,b=c & d's");
  project.write("a,b=c & d's/100%3D.txt", "right\n");
  project.configure_and_build(R"(
    set(TICKPROF_HOOK_SECTION .ramfunc)
    firmware(app hidden.c)
    tickprof_instrument(app EXCLUDE_FILE "a,b=c & d's/100%3D.txt"))");
  const FirmwareRun run = project.run();
  EXPECT_EQ(calls_in(report(run)), (Calls{{"scenario", 1}, {"erase", 1}, {"awaited", 2}}));
  EXPECT_THAT(run_tickprof({"check", run.elf}).out,
              HasSubstr("erase -> QueryAndResetPerformanceCounter"));
}

TEST_P(Hidden, WithoutThePluginTheLinkTakesOutTheProbesThatWouldFault) {
  const Project project(GetParam());
  const std::string output =
      project.configure_and_build("firmware(app unsafe.c)\ntickprof_instrument(app NO_PLUGIN)",
                                  {"-DTICKPROF_COMMAND=" + tickprof_path().string()});
  EXPECT_THAT(output, HasSubstr("naked functions: difference\n"));
  const FirmwareRun run = project.run();
  EXPECT_EQ(run.value("result"), 2 * (50 - 8));
  EXPECT_EQ(calls_in(report(run)), (Calls{{"scenario", 1}, {"awaited", 1}}));
}

TEST_P(Hidden, TheLinkTakesProbesOutOfWhatOnlyTheLinkerScriptPutsIntoRam) {
  for (const char* argument : {"min-size=150", "count-by-calls=1"}) {
    const Firmware firmware =
        build_firmware(spec("placed.c", {"after-inlining", "rule=+fast_named", argument}));
    EXPECT_THAT(run_tickprof_ok({"stamp", firmware.elf}).out, HasSubstr("fast_counted"));
    const FirmwareRun run = run_firmware(firmware);
    EXPECT_EQ(run.value("sum"), 3 * 999 * 1000 / 2);
    EXPECT_EQ(calls_in(report(run)), (Calls{{"scenario", 1}, {"fast_named", 1}}));
  }
}

TEST(Wrappers, ThatNothingCallsDoNotCrashTheLinker) {
  const Path wrapper = scratch_file("wrapper.c", R"(
    volatile int sink;
    void __wrap_absent(int turns) { while (turns-- != 0) sink = 0; })");
  EXPECT_NO_THROW(build_firmware({.sources = {"tests/flags/firmware/copies.c", wrapper},
                                  .instrument = false,
                                  .counter = Counter::kScripted,
                                  .flags = plugin_flags("gcc", {"after-inlining"}),
                                  .link_flags = {"-Wl,--wrap=absent,--undefined=__wrap_absent"}}));
}

TEST(Unsafe, ProbesAreTakenOutOnEachCoreAndLevel) {
  const bool is_full = std::getenv("TICKPROF_FULL_MATRIX") != nullptr;
  int index = 0;
  for (const std::string board : {"microbit", "mps2-an385", "cortex-a7", "cortex-a53", "riscv32"}) {
    for (const std::string compiler : {"gcc", "clang"}) {
      for (const std::string level : {"-O0", "-Os", "-O2"}) {
        if (index++ % 7 != 0 && !is_full) continue;
        SCOPED_TRACE(board + " " + compiler + " " + level);
        const Firmware firmware =
            build_firmware({.sources = {"tests/flags/firmware/unsafe.c"},
                            .board = board,
                            .compiler = compiler,
                            .optimization = level,
                            .counter = Counter::kScripted,
                            .link_flags = {"-Wl,--defsym=tickprof_without_plugin=1"}});
        run_tickprof_ok({"stamp", firmware.elf});
        const FirmwareRun run = run_firmware(firmware);
        EXPECT_EQ(run.value("result"), 2 * (50 - 8));
        EXPECT_FALSE(calls_in(report(run)).contains("erase"));
      }
    }
  }
}

TEST(Unsafe, AProbeThatCannotBeTakenOutStopsTheBuild) {
  const Firmware firmware = build_firmware(
      {.sources = {"tests/flags/firmware/unsafe.c", scratch_file("tangled.c", R"(
         __attribute__((naked, no_instrument_function)) void tangled(void) {
           __asm__("mov r4, r0\n bl __cyg_profile_func_enter\n bx lr");
         })")},
       .counter = Counter::kScripted,
       .link_flags = {"-Wl,--defsym=tickprof_without_plugin=1,--undefined=tangled"}});
  const Path output = scratch_dir() / "app.elf";
  const ProcessResult result =
      run_tickprof({"stamp", "--", "sh", "-c", R"(cp "$0" "$2")", firmware.elf, "-o", output});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, testing::AllOf(HasSubstr("tangled is a naked function"),
                                         HasSubstr("TICKPROF_NO_INSTRUMENT")));
  EXPECT_FALSE(std::filesystem::exists(output));
}

INSTANTIATE_TEST_SUITE_P(, Hidden, testing::Values("gcc", "clang"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace tickprof::test
