// The pages that work through an example. What they show as output must be what is printed.

#include <gmock/gmock.h>

#include "flags/plugin_flags.h"
#include "manual/project.h"

namespace tickprof::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

const std::string kSend = "#define send board_write_log\n";

/// An example as its CMake project builds it, but with the tests' cached runtime.
FirmwareRun run_example(const std::string& name, FirmwareSpec spec = {}) {
  spec.sources.emplace_back("examples/" + name + "/main.c");
  spec.counter = Counter::kTimer;
  return build_and_run(with_plugin(spec, {"after-inlining"}));
}

FirmwareRun run_station(bool is_fixed = false) {
  return build_and_run(with_freertos({.sources = {"examples/four-bugs/main.c"},
                                      .definitions = {is_fixed ? "FIXED=1" : "FIXED=0"}}));
}

TEST_F(Manual, HotSpots) {
  use(run_example("demo", {.sources = {"examples/demo/stb.c"},
                           .definitions = {"NDEBUG"},
                           .flags = {"-isystem/usr/include/stb"}}),
      "demo");
  expect_transcript(take("$ tickprof report"));
  expect_transcript(take("--min-share"));
  expect_transcript(take("--callers"));
}

void keep_the_slow_call(Page& page) {
  const FirmwareRun run = run_c(kSend + R"(
    uint32_t buffer[2048];
    enum { deadline_ticks = 3000 };
    void handle_frame(int runs) { while (runs--) run(); }
    void serve(void) { static int served; handle_frame(++served == 2000 ? 10 : 1); })",
                                page.take("tickprof_trigger_on_duration"));
  EXPECT_GT(function(report(run), "handle_frame").max_ticks, 3000);
}

void keep_totals(Page& page) {
  const std::string reading = page.take("tickprof_totals_of");
  const FirmwareRun run = run_c(
      kSend + "#define parse run\n#define show(x) board_print_value(\"shown\", x)",
      with(page.take("tickprof_start_totals"), "/* ... hours ... */", "run(); run();" + reading));
  EXPECT_EQ(function(report(run), "run").calls, 2);
  EXPECT_EQ(run.values("shown").at(0), function(report(run), "run").max_ticks);
  EXPECT_EQ(run.values("shown").size(), 2);
}

void outlive_a_reset(Page& page) {
  std::string sections = read_file(source_path("examples/boards/sections.ld"));
  const size_t noinit = sections.find("  .noinit");
  sections.replace(noinit, sections.find("  board_stack_top") - noinit,
                   page.take("(NOLOAD)") + "board_heap_start = .;\n");
  page.write("flash.ld", with(read_file(board_setting("mps2-an385", "gcc", "LINKER_SCRIPT")[0]),
                              "INCLUDE sections.ld", sections));
  const FirmwareRun run = build_and_run(
      spec_of(program(R"(
        static bool sent;
        size_t uart_write(void* context, const void* data, size_t size) {
          sent = true;
          return board_write_log(context, data, size);
        }
        #define run() run(); if (!sent) board_reset()
        )" + page.take("tickprof_recover"),
                      ""),
              {.counter = Counter::kTimer, .linker_script = page.folder() / "flash.ld"}));
  EXPECT_EQ(function(report(run), "run").calls, 1);
}

TEST_F(Manual, RareEvents) {
  keep_the_slow_call(*this);
  keep_totals(*this);
  outlive_a_reset(*this);

  use(run_example("deadline"), "deadline");
  expect_transcript(take("$ tickprof report"));
  expect_transcript(take("$ tickprof replay"));
  use(build_and_run({.sources = {"examples/flight-recorder/main.c"}, .counter = Counter::kTimer}),
      "flight-recorder");
  expect_transcript(take("$ tickprof crash"));
  use(controller_run());
}

TEST_F(Manual, Deadlines) {
  if (freertos_kernel().empty()) GTEST_SKIP() << "there is no FreeRTOS kernel";
  use(run_station(), "station");
  // The best case is a race with the logger, which a few instructions decide.
  const std::string latency = take("$ tickprof latency");
  expect_looks_like(latency.substr(latency.find("What ran")),
                    expect_transcript(latency, 0, Figures::kAny), Figures::kWithinATenth);
  expect_transcript(take("--table waits"));
  use(build_and_run(with_freertos({.sources = {"examples/deadlock/main.c"}})), "deadlock");
  EXPECT_THAT(expect_transcript(take("--table deadlocks")), HasSubstr("[deadlock]"));
  EXPECT_THAT(expect_transcript(take("--table lock_orders")), HasSubstr("[lock-order]"));
}

void record_other_heaps(Page& page) {
  page.write("main.c", program(R"(
    #include <stdlib.h>
    static char pool[64];
    void* volatile kept;
    #define find_block(size) pool
    #define return_block(block) (void)0
    )" + page.take("pool_alloc") + R"(
    __attribute__((noinline)) void handle_frame(void) { kept = pool_alloc(48); pool_free(kept); }
    __attribute__((noinline)) void leak(void) { kept = calloc(5, 20); })",
                               "begin(); handle_frame(); leak(); finish();"));
  write_project(page, "COUNTER main.c",
                kFind + "set(TICKPROF_MALLOC ON)\ntickprof_instrument(firmware)\n" + kLink);
  build_and_run_project(page);
  EXPECT_THAT(page.shell(page.take("--format csv")), HasSubstr("\nleak,1,100,"));
  page.write("limits.toml", page.take("[[stack]]"));
  page.shell("tickprof assert firmware.elf profile.tplog --limits limits.toml");

  // Make, with newlib-nano and the names of STM32Cube's linker scripts.
  fs::copy(source_path("tests/manual/cube"), page.folder() / "cube");
  link_checkout(page);
  page.write("cube/Makefile",
             read_file(page.folder() / "cube/Makefile") +
                 "TICKPROF_MALLOC = 1\ninclude ../compiler-flags/make/tickprof.mk\n");
  page.write("cube/flash.ld",
             read_file(page.folder() / "cube/flash.ld") +
                 "_estack = stack_top; _Min_Stack_Size = 0x800; end = 0x20010000;\n");
  page.write("cube/Core/Src/main.c", R"(
    #include <stdlib.h>
    #include <tickprof/semihosting.h>
    void* volatile kept;
    void SystemInit(void) {}
    unsigned QueryAndResetPerformanceCounter(void) { return 1; }
    int main(void) {
      static uint32_t buffer[256];
      tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
      kept = malloc(70);
      tickprof_stop();
      while (tickprof_drain(tickprof_semihosting_write, NULL)) {}
    })");
  const std::string made = page.shell(R"(cd cube; make -sj2 TICKPROF_NO_PLUGIN=1
    timeout 60 qemu-system-arm -M netduinoplus2 -display none -semihosting -kernel build/firmware.elf
    tickprof memory build/firmware.elf *.tplog)");
  EXPECT_THAT(made, testing::ContainsRegex("main +2,048 "));
  EXPECT_THAT(made, testing::ContainsRegex("main +1 +70 "));
}

TEST_F(Manual, Memory) {
  record_other_heaps(*this);

  if (freertos_kernel().empty()) GTEST_SKIP() << "there is no FreeRTOS kernel";
  use(run_station(), "station");
  EXPECT_THAT(expect_transcript(take("--table stacks")), HasSubstr("parse_field x9"));
  // Five of forty packets are corrupt, and each has a header of 8 bytes.
  EXPECT_THAT(expect_transcript(take("--from 1ms")),
              testing::ContainsRegex("receive_packet +5 +520 "));
}

void run_the_job(Page& page) {
  const auto set_work = [&](int runs) {
    page.write("main.c",
               program("__attribute__((noinline)) void handle_frame(void) { for (int i = 0; i < " +
                           std::to_string(runs) + "; ++i) sink = sink + i; }",
                       "begin(); for (int i = 0; i < 10; ++i) handle_frame(); finish();"));
  };
  write_project(page, "COUNTER main.c", kFind + "tickprof_instrument(firmware)\n" + kLink);
  page.write("limits.toml", "[[function]]\nname = 'handle_frame'\nmax = '200us'\n");
  set_work(200);
  page.shell(kCommit);
  const std::string recipe = kCheckout + "; BASE=HEAD sh -c " + quoted({page.take("git archive")});

  set_work(204);
  page.shell(recipe);
  EXPECT_THAT(read_file(page.folder() / "perf/diff.md"), HasSubstr("| slower | +"));
  EXPECT_THAT(read_file(page.folder() / "perf/diff.svg"), HasSubstr("handle_frame +"));
  EXPECT_THAT(read_file(page.folder() / "perf/limits.xml"), HasSubstr(R"(tests="1" failures="0")"));

  set_work(2000);
  const ProcessResult slow = page.try_shell(recipe);
  EXPECT_EQ(slow.status, 1) << slow.out << slow.err;
  EXPECT_THAT(read_file(page.folder() / "perf/diff.md"), HasSubstr("| FAIL | +"));
  EXPECT_THAT(read_file(page.folder() / "perf/limits.xml"), HasSubstr(R"(tests="1" failures="1")"));
}

TEST_F(Manual, Ci) {
  run_the_job(*this);

  use(controller_run());
  write("limits.toml", take("[[period]]"));
  shell(take("--junit results.xml"));
  EXPECT_THAT(read_file(folder() / "results.xml"), HasSubstr(R"(tests="7" failures="0")"));
  shell(R"(for name in old new cold warm; do
      cp firmware.elf $name.elf
      cp profile.tplog $name.tplog
    done
    tickprof report firmware.elf profile.tplog --format json | tee old.json > new.json
    )" + take("cold.tplog"));

  if (freertos_kernel().empty()) GTEST_SKIP() << "there is no FreeRTOS kernel";
  const Path limits = source_path("examples/four-bugs/limits.toml");
  EXPECT_EQ(take("[[unfreed]]"), read_file(limits));
  use(run_station(), "station");
  expect_transcript(
      with(take("$ tickprof assert"), "../../examples/four-bugs/limits.toml", quoted({limits})), 1);
  const FirmwareRun fixed = run_station(true);
  run_tickprof_ok({"assert", fixed.elf, fixed.log, "--limits", limits});
}

}  // namespace
}  // namespace tickprof::test
