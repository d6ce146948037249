#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "support/json.h"

namespace tickprof::test {
namespace {

constexpr const char* kPrologue = R"(#include <tickprof/tickprof.h>
#include "board.h"
#define APART __attribute__((noinline))
#define BARE TICKPROF_NO_INSTRUMENT APART
volatile unsigned v;
uint32_t buffer[64];
)";

constexpr const char* kMain = R"(
int main(void) { return tickprof_start(buffer, sizeof buffer, TICKPROF_RING); })";

Firmware build(const std::string& source, FirmwareSpec spec = {}) {
  spec.sources = {scratch_file("app.c", kPrologue + source)};
  return build_firmware(spec);
}

/// Each entry as "code: caller > callee", sorted.
Strings summarize(const Json& entries) {
  Strings lines;
  for (const Json& entry : entries) {
    std::string line = entry["code"].get<std::string>();
    for (const Json& link : entry["chain"]) {
      line += (contains(line, ":") ? " > " : ": ") + link.get<std::string>();
    }
    lines.push_back(line);
  }
  std::sort(lines.begin(), lines.end());
  return lines;
}

Json check(const Firmware& firmware) {
  const ProcessResult result = run_tickprof({"check", firmware.elf, "--format", "json"});
  Json json = Json::parse(result.out);
  EXPECT_EQ(result.status, json["findings"].empty() ? 0 : 1);
  return json;
}

Strings findings(const Firmware& firmware) { return summarize(check(firmware)["findings"]); }

class EachCompiler : public testing::TestWithParam<FirmwareSpec> {};
INSTANTIATE_TEST_SUITE_P(
    Check, EachCompiler,
    testing::Values(FirmwareSpec{}, FirmwareSpec{.compiler = "clang"},
                    FirmwareSpec{.board = "microbit", .optimization = "-O0"},
                    FirmwareSpec{.optimization = "-Os", .flags = {"-mlong-calls"}}),
    [](const auto& test) { return test.param.compiler + "_" + test.param.optimization.substr(1); });

TEST_P(EachCompiler, NamesTheChainFromTheCounterFunction) {
  const Firmware firmware = build(R"(
    static inline __attribute__((always_inline)) unsigned intrinsic(void) { return v; }
    APART unsigned hal_ticks(void) { return v; }
    BARE unsigned read_timer(void) { return hal_ticks(); }
    unsigned QueryAndResetPerformanceCounter(void) { return read_timer() + intrinsic(); })" +
                                      std::string(kMain),
                                  GetParam());
  EXPECT_EQ(
      findings(firmware),
      (Strings{"instrumented-counter: QueryAndResetPerformanceCounter > intrinsic",
               "instrumented-counter: QueryAndResetPerformanceCounter > read_timer > hal_ticks"}));
  const ProcessResult text = run_tickprof({"check", firmware.elf});
  EXPECT_EQ(text.status, 1);
  EXPECT_PRED2(contains, text.out, "QueryAndResetPerformanceCounter -> read_timer -> hal_ticks");
  EXPECT_PRED2(contains, text.out, "app.c:9");
}

TEST_P(EachCompiler, TheWriteFunctionMattersOnlyToAStream) {
  const std::string source = R"(
    APART void uart_put(void) { v = 1; }
    BARE size_t send(void* context, const void* data, size_t size) { uart_put(); return size; }
    int main(void) {
      tickprof_start(buffer, sizeof buffer, MODE);
      while (tickprof_drain(send, NULL)) v++;
    })";
  EXPECT_EQ(findings(build("#define MODE TICKPROF_STREAM" + source, GetParam())),
            Strings{"instrumented-drain: send > uart_put"});
  const std::string named_like_ours = "#define uart_put tickprof_put\n#define MODE TICKPROF_STREAM";
  EXPECT_EQ(findings(build(named_like_ours + source, GetParam())),
            Strings{"instrumented-drain: send > tickprof_put"});
  EXPECT_EQ(findings(build("#define MODE TICKPROF_UNTIL_FULL" + source, GetParam())), Strings{});
}

TEST_P(EachCompiler, FindsNakedFunctionsButNotThoseThatNeverReturn) {
  EXPECT_EQ(findings(build(R"(
    __attribute__((naked)) void PendSV_Handler(void) { __asm__ volatile("bx lr"); }
    __attribute__((naked)) BARE void SVC_Handler(void) { __asm__ volatile("bx lr"); }
    __attribute__((noreturn)) void HardFault_Handler(void) { for (;;) v++; })" +
                               std::string(kMain),
                           GetParam())),
            Strings{"instrumented-naked: PendSV_Handler"});
}

TEST_P(EachCompiler, FindsProbesThatRunBeforeTheOverflowIsCounted) {
  EXPECT_EQ(findings(build(R"(
    BARE void tickprof_test_overflow(void) { v++; }
    APART void before(void) { v = 1; }
    APART void after(void) { v = 2; }
    BARE void SysTick_Handler(void) { before(); tickprof_test_overflow(); after(); }
    void Alarm_IRQHandler(void) { tickprof_test_overflow(); })" +
                               std::string(kMain),
                           GetParam())),
            (Strings{"instrumented-overflow: Alarm_IRQHandler",
                     "instrumented-overflow: SysTick_Handler > before"}));
}

TEST_P(EachCompiler, FindsCodeInRamWhoseProbesCallIntoFlash) {
  EXPECT_EQ(findings(build(R"(
    APART __attribute__((section(".ramfunc"))) void erase(void) { v = 1; }
    BARE __attribute__((section(".ramfunc"))) void program(void) { v = 2; }
    int main(void) { erase(); program(); })",
                           GetParam())),
            Strings{"instrumented-in-ram: erase > __cyg_profile_func_enter"});
}

TEST(Check, FindsARiscVFirmwareThatLeavesMachineMode) {
  const std::string to_user_mode = R"(BARE void enter(void) {
      __asm__ volatile("csrc mstatus, %0\n mret" ::"r"(0x1800));
    }
    int main(void) { enter(); })";
  EXPECT_EQ(findings(build(to_user_mode, {.board = "riscv32"})),
            Strings{"leaves-machine-mode: enter"});
  EXPECT_EQ(findings(build(kMain, {.board = "riscv32"})), Strings{});
}

TEST(Check, FindsTriggersThatCannotFire) {
  const Json result = check(build(R"(
    #include <tickprof/trigger.h>
    BARE void bare(void) { v = 1; }
    APART void probed(void) { v = 2; }
    void inlined(void) { v = 3; }
    void (*volatile keep)(void);
    int main(void) {
      tickprof_trigger_on_entry(TICKPROF_FUNCTION(bare), 0);
      tickprof_trigger_on_duration(TICKPROF_FUNCTION(inlined), 9, 0);
      tickprof_stop_on_entry(TICKPROF_FUNCTION(probed));
      bare(); probed(); inlined();
    })",
                                  {.compiler = "clang",
                                   .instrument = false,
                                   .flags = {"-finstrument-functions-after-inlining"}}));
  EXPECT_EQ(summarize(result["findings"]),
            (Strings{"trigger-never-fires: bare", "trigger-never-fires: inlined"}));
}

TEST(Check, FindsStartUpCodeButNotWhatRunsAfterMain) {
  const Strings found = findings(build(kMain, {.instrument_board = true}));
  EXPECT_THAT(found, testing::IsSupersetOf(
                         {"instrumented-start-up: Reset_Handler",
                          "instrumented-start-up: Reset_Handler > board_start",
                          "instrumented-start-up: Reset_Handler > board_start > chip_init"}));
  EXPECT_THAT(found, testing::Each(testing::Not(testing::ContainsRegex("main|board_exit"))));
}

TEST(Check, DoesNotTakeAVectorTableOfBranchesForStartUpCode) {
  const std::string handler = "void Alarm_IRQHandler(void) { ++v; }";
  EXPECT_EQ(findings(build(handler + kMain, {.board = "cortex-a7"})), Strings{});
  EXPECT_THAT(findings(build(handler + kMain, {.board = "cortex-a7", .instrument_board = true})),
              testing::Contains("instrumented-start-up: Reset_Handler > board_start"));
}

TEST(Check, AnImageWithoutProbesIsAFindingUnlessItSamples) {
  EXPECT_EQ(findings(build(kMain, {.instrument = false})), Strings{"no-probes"});
  EXPECT_EQ(findings(build("int main(void) { return 0; }",
                           {.instrument = false, .runtime = Runtime::kNone})),
            Strings{"no-probes"});
  const Json sampling =
      check(build("void SysTick_Handler(void) { ProfilerHit(v); }" + std::string(kMain),
                  {.instrument = false}));
  EXPECT_EQ(summarize(sampling["findings"]), Strings{});
  EXPECT_EQ(summarize(sampling["notes"]), Strings{"no-probes"});
}

TEST(Check, SaysWhatItCouldNotFollow) {
  const Json result = check(build(R"(
    unsigned (*volatile read_ticks)(void);
    unsigned QueryAndResetPerformanceCounter(void) { return read_ticks() + 1; }
    volatile tickprof_write_fn sink;
    int main(void) {
      tickprof_start(buffer, sizeof buffer, TICKPROF_STREAM);
      return tickprof_drain(sink, NULL);
    })"));
  EXPECT_EQ(summarize(result["findings"]), Strings{});
  EXPECT_EQ(summarize(result["notes"]), (Strings{"not-followed", "not-followed"}));
}

TEST(Check, SaysWhichCounterIsLinked) {
  const auto counter = [](Counter kind) {
    const ProcessResult result = run_tickprof_ok({"check", build(kMain, {.counter = kind}).elf});
    return split(result.out).at(0);
  };
  EXPECT_PRED2(contains, counter(Counter::kDefault), "DWT_CYCCNT");
  EXPECT_PRED2(contains, counter(Counter::kTimer), "QueryAndResetPerformanceCounter");
  EXPECT_PRED2(contains, counter(Counter::kTimer), "counter.c:");
  EXPECT_PRED2(contains, counter(Counter::kInline), "register");
}

TEST(Check, TheFlashOfProbesIsMostOfWhatTheyAdded) {
  std::string source = "void (*volatile keep)(void);\n";
  std::string main = "TICKPROF_NO_INSTRUMENT int main(void) {";
  for (int i = 0; i < 20; ++i) {
    const std::string name = "f" + std::to_string(i);
    source += "void " + name + "(void) { v = " + std::to_string(i) + "; }\n";
    main += "keep = " + name + ";";
  }
  const auto size = [](const Firmware& firmware) {
    uint64_t bytes = 0;
    for (const Symbol& symbol : firmware.symbols())
      bytes += symbol.name[0] == 'f' ? symbol.size : 0;
    return static_cast<double>(bytes);
  };
  const Firmware probed = build(source + main + "}");
  const double added = size(probed) - size(build(source + main + "}", {.instrument = false}));
  const Json result = check(probed);
  EXPECT_EQ(result["probed_functions"], 20);
  EXPECT_EQ(result["probes"], 40);
  EXPECT_LE(result["probe_bytes"].get<double>(), added);
  EXPECT_GE(result["probe_bytes"].get<double>(), added * 0.5);
}

TEST(Link, WarnsOfProbesThatSpoilTheProfileAndRefusesThoseThatFault) {
  const Firmware spoilt = build(R"(
    #include <tickprof/trigger.h>
    BARE void tickprof_test_overflow(void) { v++; }
    void Alarm_IRQHandler(void) { tickprof_test_overflow(); }
    BARE void bare(void) { v = 1; }
    BOARD_RAM_FUNCTION void erase(void) { v = 2; }
    size_t send(void* context, const void* data, size_t size) { return size; }
    int main(void) {
      tickprof_trigger_on_entry(TICKPROF_FUNCTION(bare), 0);
      tickprof_start(buffer, sizeof buffer, TICKPROF_STREAM);
      erase();
      return tickprof_drain(send, NULL);
    })");
  const std::string warnings = run_tickprof_ok({"stamp", spoilt.elf}).err;
  for (const char* line :
       {"10: warning: [^\n]*instrumented-overflow", "13: warning: [^\n]*instrumented-drain",
        "15: warning: [^\n]*trigger-never-fires"}) {
    EXPECT_THAT(warnings, testing::ContainsRegex(std::string("app.c:") + line));
  }
  EXPECT_EQ(run_tickprof_ok({"stamp", build(kMain).elf}).err, "");
  EXPECT_EQ(run_tickprof_ok({"stamp", build(kMain, {.instrument = false}).elf}).err, "");

  const Firmware naked =
      build(R"(__attribute__((naked)) void PendSV_Handler(void) { __asm__ volatile("bx lr"); })" +
            std::string(kMain));
  const ProcessResult link = run_tickprof({"stamp", "--", "true", "-o", naked.elf});
  EXPECT_EQ(link.status, 2);
  EXPECT_THAT(link.err, testing::HasSubstr("PendSV_Handler has probes and is a naked function"));
  EXPECT_FALSE(exists(naked.elf));
}

/// Links through the command, as CMake and Make do. `vectors` and `ram` go into the linker script.
ProcessResult link_with(const std::string& vectors, const std::string& ram,
                        const std::string& compiler = "gcc") {
  const Path source = scratch_file("tiny.c", R"(
    unsigned data = 1, zeroed, kept[8] __attribute__((section(".noinit")));
    __attribute__((weak)) int tickprof_recover(void* buffer) { return buffer != 0; }
    __attribute__((weak)) void* _sbrk(int size) { return kept + size; }
    void reset(void) { for (;;) zeroed += data += tickprof_recover(_sbrk(0)); }
    #if TABLE
    __attribute__((used, section(".table"))) void (*const table[])(void) = {(void*)0x20001000, reset};
    #endif
  )");
  const Path script = scratch_file("tiny.ld", R"(ENTRY(reset)
    MEMORY { FLASH (rx) : ORIGIN = 0, LENGTH = 64K  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 4K }
    SECTIONS {
      .text : { )" + vectors + R"( *(.text*) } >FLASH
      .data : { _sdata = .; *(.data*) _edata = .; } >RAM AT>FLASH
      )" + ram + "}");
  Strings command = {"stamp", "--"};
  for (const char* key : {"CC", "FLAGS", "LINK_FLAGS"}) {
    append(command, board_setting("mps2-an385", compiler, key));
  }
  append(command, {vectors.empty() ? "-DTABLE=0" : "-DTABLE=1", source, "-T", script, "-o",
                   scratch_dir() / "tiny.elf"});
  return run_tickprof(command);
}

const std::string kBss = ".bss : { _sbss = .; *(.bss*) _ebss = .; } >RAM\n";
const std::string kNoinit = ".noinit (NOLOAD) : { *(.noinit) } >RAM\n";

TEST(Link, RefusesAnImageWhoseVectorsWereCollected) {
  for (const char* compiler : {"gcc", "clang"}) {
    const ProcessResult lost = link_with("*(.table)", kBss + kNoinit, compiler);
    EXPECT_EQ(lost.status, 2) << compiler;
    EXPECT_THAT(lost.err, testing::HasSubstr("KEEP"));
  }
  EXPECT_EQ(link_with("KEEP(*(.table))", kBss + kNoinit).status, 0);
  EXPECT_EQ(link_with("", kBss + kNoinit).status, 0) << "it never had a table";
}

TEST(Link, RefusesAFlightRecorderThatAResetWouldErase) {
  const auto fault = [](const std::string& ram) {
    const ProcessResult result = link_with("KEEP(*(.table))", ram);
    EXPECT_EQ(result.status, result.err.empty() ? 0 : 2);
    return result.err;
  };
  using testing::HasSubstr;
  EXPECT_THAT(fault(".bss : { *(.bss*) end = .; } >RAM"), HasSubstr("heap"));
  EXPECT_THAT(fault(".bss : { _sbss = .; *(.bss*) } >RAM .more : { . += 4; _ebss = .; } >RAM"),
              HasSubstr("zeroes"));
  EXPECT_EQ(fault(kBss + kNoinit + "end = .;"), "");
  // As in STM32CubeMX's scripts, the heap is a section, and GNU ld puts .noinit before it.
  const std::string cube = kBss + "._user_heap_stack : { end = .; . += 512; } >RAM\n";
  EXPECT_EQ(fault(cube), "");
  EXPECT_THAT(fault(cube + kNoinit), HasSubstr("heap"));
  EXPECT_EQ(fault(kNoinit + cube), "");
  EXPECT_THAT(link_with("KEEP(*(.table))", cube, "clang").err, HasSubstr("are flashed"));
}

TEST(Check, RefusesAFileThatIsNoFirmware) {
  const ProcessResult result = run_tickprof({"check", scratch_file("firmware.bin", "\x01\x02")});
  EXPECT_EQ(result.status, 2);
  EXPECT_PRED2(contains, result.err, "not an ELF");
}

}  // namespace
}  // namespace tickprof::test
