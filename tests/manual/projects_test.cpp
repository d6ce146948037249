// The pages that show CMake and Make, each on a project outside the checkout.

#include <gmock/gmock.h>

#include "flags/project.h"
#include "links/links.h"
#include "manual/project.h"

namespace tickprof::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

TEST_F(Manual, AfterLinking) {
  const std::string source = program("", kOnce);
  write(
      "firmware.elf",
      read_file(
          build_firmware(spec_of(source, {.instrument = false, .counter = Counter::kTimer})).elf));
  EXPECT_THAT(shell(take("tickprof patch firmware.elf")), HasSubstr("0 could not be patched"));

  write_project(*this, "COUNTER main.c", kFind + take("AFTER_LINKING)"));
  write("main.c", source);
  build_and_run_project(*this);
  EXPECT_THAT(shell("tickprof info firmware.elf profile.tplog"), HasSubstr("after linking"));
}

/// Runs a block that reads the log through a GDB server, once the firmware has printed "done".
std::string record_from_qemu(const Page& page, const std::string& block, const Firmware& firmware) {
  const std::string address = free_address();
  Board board(firmware, {.arguments = {"-gdb", "tcp:" + address}});
  board.qemu.wait_for("done");
  return page.shell(with(block, "localhost:3333", address));
}

const std::string kThenWait = R"(board_print("done\n"); for (;;) {})";

// The firmware has no counter, and QEMU no DWT.
TEST_F(Manual, README) {
  cannot_run("./dev demo", "it builds and runs these very tests");
  write_project(*this, "main.c", take("find_package"));
  write("main.c",
        program("#define SystemCoreClock BOARD_CLOCK_HZ", take("tickprof_begin") + kThenWait));
  shell(kCheckout + "; cmake .; cmake --build . -j2");
  EXPECT_THAT(record_from_qemu(*this, take("tickprof report"), {folder() / "firmware.elf"}),
              HasSubstr(" run "));
  EXPECT_THAT(read_file(folder() / "profile.html"), HasSubstr("</html>"));
  // 100 turns of 5 instructions, which take 64 ns each, at 25 MHz.
  EXPECT_NEAR(function(profile(), "run").total_ticks, 100 * 5 * 64 / 40.0, 40);
}

TEST_F(Manual, GettingStarted) {
  write("main.c", program(R"(
    #define SystemCoreClock BOARD_CLOCK_HZ
    #define HAL_MAX_DELAY 0
    int huart2;
    #define HAL_UART_Transmit(uart, data, size, timeout) board_uart_write(uart, data, size)
    )" + take("tickprof_begin") +
                              take("HAL_UART_Transmit"),
                          "profile(); send_profile();" + kThenWait));
  write_project(*this, "main.c", take("find_package"));
  shell(kCheckout + "; cmake . -DBOARD=netduinoplus2; cmake --build . -j2");
  const Firmware firmware{folder() / "firmware.elf", "netduinoplus2"};
  const auto expect_a_profile = [&](const char* way) {
    EXPECT_EQ(function(profile(), "run").calls, 1) << way;
    EXPECT_GT(function(profile(), "run").total_ticks, 0) << way;
    EXPECT_EQ(profile().warnings, Strings{}) << way;
    shell("mv profile.tplog earlier.tplog");
  };
  gdb(take("(gdb)"), firmware, "tickprof_drain_all");
  expect_a_profile("GDB");
  shell(with(take("tickprof run"), "-o profile.tplog", "--duration 1 -o sent"));
  shell(with(take("/dev/ttyACM0"), "/dev/ttyACM0", "sent"));
  expect_a_profile("UART");
  record_from_qemu(*this, take("gdb:localhost"), firmware);
  expect_a_profile("GDB server");
  shell("mv earlier.tplog profile.tplog");

  link_checkout(*this);
  shell(take("cmake -S examples") + "tickprof info deadline.elf profile.tplog");
}

TEST_F(Manual, Install) {
  cannot_run("./dev demo", "it builds the tool anew; install_test installs this build");
}

TEST_F(Manual, Toolchains) {
  cannot_run(".repl", "Renode is too large for CI; `./dev matrix` uses it");
  cannot_run("Miscellaneous.DWT", "the same");
  cannot_run("StartGdbServer", "the same");
}

TEST_F(Manual, Sdks) {
  for (const char* part : {"CALL_SITES memcpy", "SYS_CLK_HZ", "SystemCoreClock", "(STM32_Drivers)",
                           "(gdb)", "lib_deps"}) {
    runs_in("tests/sdks/sdks_test.cpp", part);
  }
}

TEST_F(Manual, BuildIntegration) {
  const Path origin = Project::copy_checkout(folder() / "origin");
  shell("cd origin; " + kCommit);
  // FetchContent clones to where the other ways look, so that one build serves all three.
  const std::string fetch =
      with(with(take("FetchContent"), "<url>", "\"file://" + origin.string() + '"'), "<commit>",
           "main SOURCE_DIR third_party/tickprof");
  const std::string lines = take("tickprof_instrument");
  write("main.cpp", program("namespace motor { [[gnu::noinline]] void step() { run(); } }",
                            "begin(); motor::step(); finish();"));
  for (const std::string& import : {fetch, take("find_package"), take("add_subdirectory")}) {
    write_project(*this, "COUNTER main.cpp", import + lines, "C CXX");
    build_and_run_project(*this,
                          "-Dtickprof_DIR=\"$PWD/third_party/tickprof/compiler-flags/cmake\"");
    EXPECT_EQ(calls_in(profile()), (Calls{{"motor::step", 1}, {"run", 1}})) << import;
    shell("rm profile.tplog");
  }

  fs::copy(source_path("tests/manual/cube"), folder());
  write("Makefile", read_file(folder() / "Makefile") + take("tickprof.mk"));
  write("Core/Src/system_stm32f4xx.c", "void SystemInit(void) { for (volatile int i = 9; --i;); }");
  write("Drivers/HAL/Src/hal.c", "void HAL_Delay(int n) { for (volatile int i = n; --i;); }");
  write("Core/Src/main.c", R"(
    #include <tickprof/semihosting.h>
    void HAL_Delay(int n);
    unsigned QueryAndResetPerformanceCounter(void) { return 1000; }
    int main(void) {
      static uint32_t buffer[256];
      tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
      HAL_Delay(5);
      tickprof_stop();
      while (tickprof_drain(tickprof_semihosting_write, NULL)) {}
    })");
  shell("make -sj2; tickprof check build/firmware.elf");
  const Report made = parse_report(
      shell("tickprof run build/firmware.elf --machine netduinoplus2 --raw --format json"));
  EXPECT_EQ(calls_in(made), (Calls{{"HAL_Delay", 1}}));
  EXPECT_EQ(function(made, "HAL_Delay").self_ticks, 1000);
}

TEST_F(Manual, Contributing) {
  fs::create_directory_symlink(source_path("examples/boards"), folder() / "boards");
  write("blink/CMakeLists.txt", take("project(blink"));
  write("blink/main.c", program("", kOnce));
  EXPECT_THAT(shell(kCheckout + R"(; cd blink; cmake .; cmake --build . -j2 --target run
                    tickprof report blink.elf profile.tplog)"),
              HasSubstr(" run "));

  write("test.cpp", with(take("TEST("), "tests/area", "tests/hooks"));
  shell("c++ -std=c++20 -Wall -Werror test.cpp -I " +
        quoted({source_path("tests"), build_path("tests/support/libtickprof_test_support.a")}) +
        " -lgtest -lgtest_main; ./a.out");
}

void port_and_test(Page& page) {
  const FirmwareRun to_file = run_c("#include <stdio.h>\n" + page.take("to_file"), R"(
    static char bytes[4096];
    FILE* file = fmemopen(bytes, sizeof bytes, "wb");
    begin(); run(); tickprof_stop();
    while (tickprof_drain(to_file, file)) {}
    fflush(file);
    board_write_file("profile.tplog", bytes, ftell(file));)");
  EXPECT_EQ(function(report(to_file), "run").calls, 1);

  const std::string block = page.take("self_test.h");
  const std::string top = block.substr(0, block.find("tickprof_self_test_result"));
  const std::string body = block.substr(top.size());
  const FirmwareRun tested = run_c(R"(
    #define EXTI0_IRQHandler Software0_IRQHandler
    #define NVIC_SetPendingIRQ(line) board_irq_pend(0)
    #define uart_print board_print
    )" + top,
                                   "board_irq_enable(0, 1);" + body + "if (!healthy) return 1;");
  expect_looks_like(page.take("masking: works"), tested.out);
}

TEST_F(Manual, Counters) {
  port_and_test(*this);

  // A stretch of ten periods has no event.
  write_project(*this, "main.c",
                kFind + take("set(TICKPROF_COUNTER") + "tickprof_instrument(firmware)\n" + kLink);
  write("main.c", program(R"(
    static volatile uint32_t milliseconds;
    #define HAL_IncTick() ++milliseconds
    __attribute__((noinline))
    void delay(void) { for (uint32_t start = milliseconds; milliseconds - start < 10;) {} }
    )" + take("SysTick_Handler"),
                          R"(BOARD_REGISTER(0xE000E014) = 24999;
    BOARD_REGISTER(0xE000E010) = 7;
    begin(); delay(); delay(); finish();)"));
  build_and_run_project(*this);
  EXPECT_NEAR(function(profile(), "delay").max_ticks, 10 * 25000, 1000);

  const auto time_of_run = [](const std::string& top, const FirmwareSpec& spec) {
    return function(report(build_and_run(spec_of(program(top, kOnce), spec))), "run").total_ticks;
  };
  const uint64_t ticks = time_of_run("", {.counter = Counter::kTimer});
  EXPECT_NEAR(time_of_run(R"(
    struct Timer { uint16_t COUNT; };
    #define MY_TIMER (&(struct Timer){board_timer_read()})
    )" + take("MY_TIMER"),
                          {}),
              ticks, 20);
  EXPECT_NEAR(time_of_run(take("TIM3_IRQHandler"),
                          {.board = "netduinoplus2",
                           .definitions = {"TICKPROF_COUNTER=stm32_tim_extended",
                                           "TICKPROF_TIMER=3", "TICKPROF_TIMER_PRESCALER=39"}}),
              ticks, 20);

  const Firmware moved =
      build_firmware(spec_of(program(take("visualgdb.h") + R"(
        unsigned SysprogsInstrumentingProfiler_QueryAndResetPerformanceCounter(void) { return 9; })",
                                     "InitializeInstrumentingProfiler(); run();"),
                             {}));
  gdb(take("(gdb)"), moved, "board_exit");
  EXPECT_EQ(function(report({moved.elf, folder() / "profile.tplog", "--raw"}), "run").self_ticks,
            9);
}

TEST_F(Manual, Instrumenting) {
  write_project(*this, "COUNTER main.cpp parser.c Drivers/STM32F4xx_HAL_Driver/hal.c",
                kFind + take("CALL_SITES") + kLink, "C CXX");
  write("tickprof.exclude", take("# One rule a line"));
  const std::string loop =
      "#define LOOP { for (volatile int i = 0; i < 3; i = i + 1) {} }\n"
      "#define KEPT __attribute__((noipa))\n";
  write("parser.c", loop + "KEPT static void helper(void) LOOP void parse(void) { helper(); }");
  write("Drivers/STM32F4xx_HAL_Driver/hal.c", loop + "void hal(void) LOOP");
  write("main.cpp", program(loop + R"(
    extern "C" void parse(), hal();
    KEPT void init() LOOP
    KEPT void init_all() LOOP
    KEPT void uart_poll() LOOP
    KEPT void uart_send() {}
    KEPT static void helper() LOOP
    namespace dsp { template <typename T> struct Fir { KEPT void run(int) LOOP }; }
    volatile double gain = 2;
    char from[99], to[99];)",
                            R"(begin();
    init(); init_all(); uart_poll(); uart_send(); helper(); parse(); hal();
    dsp::Fir<float>().run(1);
    gain = gain * gain;
    __builtin_memcpy(to, from, sink);
    finish();)"));
  build_and_run_project(*this);
  EXPECT_EQ(calls_in(profile()), (Calls{{"init_all", 1},
                                        {"uart_send", 1},
                                        {"helper", 1},
                                        {"parse", 1},
                                        {"memcpy", 1},
                                        {"__aeabi_dmul", 1}}));
}

TEST_F(Manual, Overhead) {
  write_project(*this, "COUNTER main.c", kFind + take("EXCLUDE_FILE") + kLink);
  write("tickprof.exclude", "");
  write("main.c", program(R"(
    __attribute__((noipa)) void brief(int rounds) { while (rounds--) sink = 0; }
    __attribute__((noipa)) void frame(void) { for (int i = 0; i < 500; ++i) brief(2); })",
                          "begin(); frame(); finish();"));
  build_and_run_project(*this);
  EXPECT_EQ(calls_in(profile()), (Calls{{"frame", 1}, {"brief", 500}}));
  // Counting so brief a function still costs more than the budget, which gives status 1.
  shell("(" + take("tickprof tune") + "\n) || test $? = 1");
  EXPECT_THAT(split(read_file(folder() / "tickprof.exclude")),
              testing::Contains(testing::StartsWith("~brief")));
}

}  // namespace
}  // namespace tickprof::test
