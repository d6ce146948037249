#include <gtest/gtest.h>

#include "links/links.h"

namespace tickprof::test {
namespace {

Report run_on(const std::string& machine, const Path& elf, const Strings& options = {}) {
  Strings arguments = {"run", elf, "--machine", machine, "--format", "json"};
  append(arguments, options);
  return parse_report(run_tickprof_ok(arguments).out);
}

TEST(Run, FindsTheLogOnWhicheverWayItLeaves) {
  for (const char* write :
       {"tickprof_semihosting_write", "board_uart_write", "tickprof_printf_write"}) {
    const Firmware firmware = build_firmware(stream_spec(30, write));
    EXPECT_EQ(differences(run_on("mps2-an385", firmware.elf), 30), "") << write;
  }
}

TEST(Run, KnowsTheBoardsOfEachArchitecture) {
  for (const char* board : {"cortex-a7", "cortex-a53", "riscv32"}) {
    FirmwareSpec spec = stream_spec(30, "board_write_log");
    spec.board = board;
    EXPECT_EQ(differences(run_on(board, build_firmware(spec).elf), 30), "") << board;
  }
}

TEST(Run, TakesAnyFileNameAndKeepsTheLogWhenAsked) {
  const Path elf = scratch_file("a, b; $(touch c) 'd'.elf",
                                read_file(build_firmware(stream_spec(30, "board_write_log")).elf));
  const Path kept = scratch_dir() / "kept.tplog";
  run_on("mps2-an385", elf, {"-o", kept});
  EXPECT_EQ(differences(report({elf, kept}), 30), "");
  EXPECT_EQ(run_tickprof({"run", elf, "--machine", "mps2-an385", "-o", kept}).status, 2);
}

TEST(Run, EndsAFirmwareThatNeverDoes) {
  const Firmware firmware = build_firmware(stream_spec(4'000'000'000, "board_uart_write"));
  const Report found = run_on("mps2-an385", firmware.elf, {"--duration", "2s"});
  EXPECT_TRUE(has_warning(found, "emulator-stopped"));
  EXPECT_EQ(wrong_durations(found), "");
}

/// Calls step() 25 times, for 700 ticks each, after tickprof_begin(), and then does `ending`.
Path firmware_that_keeps_its_log(const std::string& board, const std::string& ending) {
  return build_firmware({.sources = {scratch_file("main.c", R"(
    #include <tickprof/tickprof.h>
    #include "scripted_counter.h"
    __attribute__((noinline)) void step(void) { work(700); }
    int main(void) {
      tickprof_begin(1000000);
      for (int i = 0; i < 25; ++i) step();
      )" + ending + "}")},
                         .board = board,
                         .counter = Counter::kScripted})
      .elf;
}

TEST(Run, ReadsTheBufferOfAFirmwareThatSendsNothing) {
  for (const char* board : {"mps2-an385", "microbit", "riscv32"}) {
    for (const char* ending : {"tickprof_stop(); return 0;", "tickprof_stop(); for (;;) {}"}) {
      const Report found = run_on(board, firmware_that_keeps_its_log(board, ending));
      EXPECT_EQ(function(found, "step").calls, 25) << board;
      EXPECT_EQ(function(found, "step").self_ticks, 25 * 700) << board;
      EXPECT_FALSE(has_warning(found, "emulator-stopped")) << board;
    }
  }
}

TEST(Run, ReadsThatBufferWhenTheTimeIsUpToo) {
  const Report found = run_on(
      "mps2-an385", firmware_that_keeps_its_log("mps2-an385", "for (;;) {}"), {"--duration", "1s"});
  EXPECT_EQ(function(found, "step").self_ticks, 25 * 700);
  EXPECT_TRUE(has_warning(found, "emulator-stopped"));
}

// `./dev matrix renode` runs the real one.
TEST(Run, KeepsRenodeOffTheNetworkAndPassesOnWhatItSays) {
  const Path elf = firmware_that_keeps_its_log("mps2-an385", "return 0;");
  const Path renode = scratch_file("renode", "#!/bin/sh\necho \"started with $*\"\n");
  std::filesystem::permissions(renode, std::filesystem::perms::owner_all);
  const auto error_with = [&](const Strings& options) {
    Strings arguments = {"run", elf, "--machine", "CHIP.REPL"};
    append(arguments, options);
    const ProcessResult result = run_tickprof(arguments);
    EXPECT_EQ(result.status, 2);
    return result.err;
  };
  EXPECT_PRED2(contains, error_with({"--renode", renode}), "started with --disable-gui --console");
  EXPECT_PRED2(contains, error_with({"--renode", scratch_dir() / "missing"}), "Install Renode");
  EXPECT_PRED2(contains, error_with({"--renode", renode, "--trace"}), "--trace is for QEMU");
}

TEST(Run, TracesAFirmwareWithoutTheRuntime) {
  const Firmware firmware = build_firmware({.sources = {scratch_file("main.c", R"(
    static volatile int sink;
    __attribute__((noipa)) static void step(int i) { sink = i; }
    int main(void) { for (int i = 0; i < 25; ++i) step(i); return 0; })")},
                                            .instrument = false,
                                            .runtime = Runtime::kNone});
  EXPECT_EQ(function(run_on("mps2-an385", firmware.elf), "step").calls, 25);
}

TEST(Run, SaysWhyThereIsNoReport) {
  const Path elf = build_firmware({.sources = {scratch_file("main.c", R"(
    #include "board.h"
    int main(void) { board_print("hello\n"); return 0; })")}})
                       .elf;
  const auto expect_error = [&](const Strings& options, const std::string& cause) {
    Strings arguments = {"run", elf, "--machine"};
    append(arguments, options);
    const ProcessResult result = run_tickprof(arguments);
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(contains(result.err, cause)) << result.err;
  };
  expect_error({"mps2-an385"}, "hello\nerror: the firmware sent no log");
  expect_error({"toaster"}, "unsupported machine type");
  expect_error({"mps2-an385", "--qemu", scratch_dir() / "missing"}, "Install QEMU");
}

TEST(Run, ShowsTheTextBetweenALogsLinesAndTellsOfASecondLog) {
  const Firmware firmware = build_firmware({.sources = {scratch_file("main.c", R"(
    #include <tickprof/console.h>
    #include "board.h"
    static uint32_t buffer[128];
    __attribute__((noipa)) static void step(void) {}
    static void record(int steps, tickprof_write_fn write) {
      tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
      while (steps-- > 0) step();
      tickprof_stop();
      while (tickprof_drain(write, NULL)) {}
    }
    int main(void) {
      board_print("hello\n");
      record(1, board_write_log);
      record(20, tickprof_printf_write);
    })")}});
  const std::string err = run_tickprof_ok({"run", firmware.elf, "--machine", "mps2-an385"}).err;
  EXPECT_TRUE(contains(err, "hello\n") && !contains(err, "@TP:")) << err;
  EXPECT_PRED2(contains, err, "[logs-left-out]");
}

}  // namespace
}  // namespace tickprof::test
