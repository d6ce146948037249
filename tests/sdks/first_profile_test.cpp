// tickprof_begin(), and which counter a link ends up with.

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>

#include "support/command.h"

namespace tickprof::test {
namespace {

constexpr double kSecondsPerInstruction = 64e-9;
constexpr double kLengthy = 200'000 * kSecondsPerInstruction;

FirmwareRun run_first(const Strings& definitions, FirmwareSpec spec = {},
                      const QemuOptions& options = {}) {
  spec.sources = {"tests/sdks/firmware/first_profile.c"};
  spec.definitions = definitions;
  const FirmwareRun run = build_and_run(spec, options);
  EXPECT_EQ(run.value("began"), 1);
  EXPECT_EQ(run.value("interrupts"), 1) << "the other vectors must still work";
  return run;
}

/// Within a hundredth, which counting SysTick's periods must not use up.
void expect_lengthy(const Report& result, double seconds = kLengthy) {
  const double ticks = seconds * static_cast<double>(result.ticks_per_second);
  ASSERT_GT(ticks, 0);
  EXPECT_NEAR(static_cast<double>(function(result, "lengthy").min_ticks), ticks, ticks / 100);
  EXPECT_NEAR(static_cast<double>(function(result, "lengthy").max_ticks), ticks, ticks / 100);
}

TEST(FirstProfile, SharesSysTickWithTheFirmwaresHandler) {
  for (const auto& [board, compiler] : {std::pair{"mps2-an385", "gcc"}, {"microbit", "clang"}}) {
    SCOPED_TRACE(board);
    const FirmwareRun run = run_first({"CONTROL=7"}, {.board = board, .compiler = compiler});
    const Report result = report(run);
    EXPECT_EQ(result.warnings, Strings{}) << result.json;
    expect_lengthy(result);
    // Three rounds of 12.9 ms, and the probes.
    EXPECT_NEAR(static_cast<double>(run.value("milliseconds")), 39.5, 1);
    EXPECT_GE(function(result, "SysTick_Handler").calls, run.value("milliseconds"));
  }
}

TEST(FirstProfile, CountsThePeriodsOfASysTickThatHasNoHandler) {
  // 2.05 s is three times what its 24 bits hold.
  const Report unused = report(run_first({"ROUNDS=1000000"}, {}, {.icount_shift = 10}));
  EXPECT_EQ(unused.warnings, Strings{}) << unused.json;
  expect_lengthy(unused, 2'000'000 * 1024e-9);

  expect_lengthy(report(run_first({"CONTROL=5", "NO_HANDLER"})));
}

TEST(FirstProfile, KeepsAVectorTableInRamAndDoubtsOnlyTheCallThatMasks) {
  const FirmwareRun run = run_first({"CONTROL=7", "OWN_TABLE", "MASKS"});
  EXPECT_EQ(run.value("moved"), 0);
  const Report result = report(run);
  EXPECT_EQ(result.warnings, Strings{"counter-masked"}) << result.json;
  expect_lengthy(result);
  EXPECT_EQ(function(result, "masked").max_ticks, 0);
  EXPECT_EQ(function(result, "brief").calls, 303);
}

TEST(FirstProfile, ClaimsNoTimeThatItCannotKnow) {
  EXPECT_EQ(report(run_first({"CONTROL=3"})).ticks_per_second, 0) << "SysTick's other clock";

  const FirmwareRun without_interrupt = run_first({"CONTROL=5"});
  EXPECT_EQ(without_interrupt.value("milliseconds"), 0);
  EXPECT_EQ(report(without_interrupt).warnings, Strings{"counter-unextended"});
}

TEST(FirstProfile, LeavesSysTickAloneIfTheFirmwareHasACounter) {
  const FirmwareRun run = run_first({"CONTROL=7"}, {.counter = Counter::kTimer});
  EXPECT_EQ(run.value("moved"), 0);
  const Report result = report(run);
  EXPECT_TRUE(contains(result.json, "the firmware's QueryAndResetPerformanceCounter()"));
  expect_lengthy(result);
}

TEST(FirstProfile, ItsWarningsNameTheFix) {
  const auto warnings_with = [](const std::string& start) {
    const Path source = scratch_file("main.c", R"(#include <tickprof/tickprof.h>
      #include "board.h"
      uint32_t buffer[64];
      __attribute__((noipa)) void step(void) {}
      int main(void) {)" + start + R"(;
        for (int i = 0; i < 2000; ++i) step();
        tickprof_stop();
        tickprof_drain_all(board_write_log, 0);
      })");
    const FirmwareRun run = build_and_run({.sources = {source}});
    return run_tickprof_ok({"report", run.elf, run.log}).err;
  };
  EXPECT_PRED2(contains, warnings_with("tickprof_start(buffer, sizeof buffer, TICKPROF_RING)"),
               "Start with tickprof_begin()");
  EXPECT_PRED2(contains, warnings_with("tickprof_begin(25000000)"), "set TICKPROF_BUFFER_BYTES");
}

/// Makes main.o, and both the runtime and a counter function as NAME.o and as NAME.a.
Path make_linker_inputs() {
  Path folder = scratch_dir();
  write_file(folder / "counter.c", "unsigned QueryAndResetPerformanceCounter(void) { return 7; }");
  write_file(folder / "main.c", R"(#include <tickprof/tickprof.h>
    uint32_t buffer[64];
    int main(void) { return tickprof_start(buffer, sizeof buffer, TICKPROF_RING); })");
  write_file(folder / "firmware.ld", "ENTRY(main) SECTIONS { .text 0x100 : { *(.text*) } }");
  const auto compile = [&](Strings command) {
    append(command, {"-mcpu=cortex-m3", "-Os", "-ffunction-sections", "-fdata-sections", "-I",
                     source_path("runtime/include"), "-I", source_path("hal/include")});
    run_ok(command, {.directory = folder});
  };
  compile({"arm-none-eabi-gcc", "-c", "counter.c", "main.c"});
  compile({"arm-none-eabi-g++", "-r", "-nostdlib", "-fno-exceptions", "-o", "tickprof.o",
           source_path("runtime/src/core.cpp"), source_path("hal/src/counter.cpp"),
           source_path("hal/src/port.cpp")});
  for (const std::string name : {"tickprof", "counter"}) {
    run_ok({"ar", "rcs", name + ".a", name + ".o"}, {.directory = folder});
  }
  return folder;
}

/// The function that the probes call for the time, or else what the linker says.
std::string counter_linked(const Path& folder, const std::string& linker, const Strings& inputs) {
  const Firmware firmware{folder / "firmware.elf"};
  Strings command = {linker, "--gc-sections", "-Tfirmware.ld", "-o", firmware.elf};
  append(command, inputs);
  const ProcessResult linked = run(command, {.directory = folder});
  if (linked.status != 0) return linked.err;
  const std::string probe = run_ok({"arm-none-eabi-objdump", "-d", firmware.elf,
                                    "--disassemble=__cyg_profile_func_enter"})
                                .out;
  const auto calls = [&](const char* function) {
    std::ostringstream call;
    call << "\tbl\t" << std::hex << firmware.symbol(function).address << " <";
    return contains(probe, call.str());
  };
  if (calls("tickprof_default_counter")) return "default";
  return calls("QueryAndResetPerformanceCounter") ? "own" : "neither";
}

template <typename Check>
void in_each_order(Strings inputs, const Check& check) {
  std::erase(inputs, "");
  std::ranges::sort(inputs);
  do {
    // GNU ld takes from a library only what the inputs before it need.
    const auto is_runtime = [](const std::string& it) { return it.ends_with("tickprof.a"); };
    if (std::ranges::find_if(inputs, is_runtime) < std::ranges::find(inputs, "main.o") &&
        std::ranges::any_of(inputs, is_runtime)) {
      continue;
    }
    for (const std::string linker : {"arm-none-eabi-ld", "ld.lld"}) {
      SCOPED_TRACE(linker + testing::PrintToString(inputs));
      check(linker, inputs);
    }
  } while (std::ranges::next_permutation(inputs).found);
}

TEST(CounterFunction, WinsInEveryOrderOfTheLinkersInputs) {
  const Path folder = make_linker_inputs();
  const Path prebuilt = build_path("compiler-flags/library/lib/armv7-m");
  for (const std::string& runtime :
       Strings{"tickprof.o", "tickprof.a", prebuilt / "libtickprof.a"}) {
    for (const std::string counter : {"counter.o", "counter.a", ""}) {
      in_each_order({"main.o", runtime, counter}, [&](const std::string& linker, Strings inputs) {
        append(inputs, {"-T", source_path("runtime/tickprof.ld")});
        EXPECT_EQ(counter_linked(folder, linker, inputs), counter.empty() ? "default" : "own");
      });
    }
  }
  in_each_order({"main.o", prebuilt / "libtickprof.a", "counter.a"},
                [&](const std::string& linker, const Strings& inputs) {
                  EXPECT_PRED2(contains, counter_linked(folder, linker, inputs), "_or_default");
                });
}

TEST(CounterFunction, WinsOrFailsTheLinkWithTheLibraryForIarAndKeil) {
  const Path folder = make_linker_inputs();
  const Path prebuilt = build_path("compiler-flags/library/lib/armv7-m/iar-keil");
  const std::string runtime = prebuilt / "libtickprof.a";
  const std::string fallback = prebuilt / "default_counter.o";
  for (const char* counter : {"counter.o", "counter.a"}) {
    in_each_order({"main.o", runtime, counter},
                  [&](const std::string& linker, const Strings& inputs) {
                    const bool is_passed_over = linker != "ld.lld" && inputs.front() == "counter.a";
                    EXPECT_PRED2(contains, counter_linked(folder, linker, inputs),
                                 is_passed_over ? "undefined reference to `QueryAndReset" : "own");
                  });
  }
  EXPECT_EQ(counter_linked(folder, "ld.lld", {"main.o", fallback, runtime}), "default");
  EXPECT_PRED2(contains, counter_linked(folder, "ld.lld", {"main.o", runtime}), "undefined symbol");
  EXPECT_PRED2(contains,
               counter_linked(folder, "ld.lld", {"main.o", "counter.o", fallback, runtime}),
               "duplicate symbol");
}

}  // namespace
}  // namespace tickprof::test
