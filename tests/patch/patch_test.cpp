#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <map>
#include <random>

#include "hooks/scenario.h"
#include "patch/patching.h"
#include "realtime/scenarios.h"
#include "support/truth.h"

namespace tickprof::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

FirmwareSpec spec_of(const Path& source, const Strings& definitions = {}) {
  return for_patching({.sources = {"tests/patch/firmware" / source},
                       .counter = Counter::kScripted,
                       .definitions = definitions,
                       .includes = {"tests/hooks/firmware"}});
}

const Firmware& calls() {
  static const Firmware kLinked = build_firmware(spec_of("calls.c"));
  return kLinked;
}

/// The patched firmware must print what the linked one does.
FirmwareRun run_both(const Firmware& linked, const Strings& options = {}) {
  FirmwareRun probed = run_firmware(patch(linked, options).firmware);
  EXPECT_EQ(probed.out, run_firmware(linked).out);
  return probed;
}

void expect_every_kind(const Report& profile) {
  expect_function(profile, "leaf", 5, 50, 50);
  expect_function(profile, "jumper", 1, 100, 110);
  expect_function(profile, "stacked", 2, 14, 14);
  expect_function(profile, "pointed", 2, 10000, 10000);
  expect_function(profile, "forwarder", 1, 20, 5020);
  expect_function(profile, "from_ram", 2, 8, 8);
  expect_function(profile, "in_ram", 1, 32, 40);
  expect_function(profile, "escaper", 1, 40, 41);
  expect_function(profile, "Software0_IRQHandler", 1, 50, 56);
  expect_function(profile, "everything", 1, 1, 10266);
  EXPECT_EQ(function(profile, "strlen").calls, 1);
  EXPECT_EQ(function(profile, "__aeabi_ddiv").calls, 1);
  EXPECT_FALSE(has_function(profile, "who_calls"));
  EXPECT_FALSE(has_function(profile, "tickprof_thunks"));
  EXPECT_THAT(profile.warnings, IsEmpty());
}

std::string refusal(const Path& elf, const Strings& options = {}) {
  const Path output = scratch_dir() / "probed.elf";
  Strings arguments = {"patch", elf, "-o", output};
  append(arguments, options);
  const ProcessResult result = run_tickprof(arguments);
  EXPECT_EQ(result.status, 2) << result.out;
  EXPECT_TRUE(std::filesystem::is_empty(output.parent_path()));
  return result.err;
}

Path copied(const Path& elf, const Strings& options) {
  Path copy = scratch_dir() / "copy";
  Strings command = {"arm-none-eabi-objcopy", elf, copy};
  append(command, options);
  run_ok(command);
  return copy;
}

TEST(Patch, TimesEveryKindOfCall) {
  const std::string before = read_file(calls().elf);
  expect_every_kind(report(run_both(calls(), {"--min-size", "0"})));
  expect_every_kind(report(run_both(calls())));
  EXPECT_EQ(read_file(calls().elf), before);
}

TEST(Patch, TimesThemWithItsOwnHooks) {
  for (const Hooks hooks : {Hooks::kInline, Hooks::kInlineDown}) {
    FirmwareSpec spec = with_hooks(hooks, spec_of("calls.c"));
    spec.compiler = hooks == Hooks::kInline ? "gcc" : "clang";
    expect_every_kind(report(run_both(build_firmware(spec), {"--min-size", "0"})));
  }
}

TEST(Patch, TimesThemOnCortexM0) {
  FirmwareSpec spec = spec_of("calls.c");
  spec.board = "microbit";
  expect_every_kind(report(run_both(build_firmware(spec))));
}

TEST(Patch, NeedsNoSettingOfTheRuntime) {
  FirmwareSpec spec = spec_of("calls.c");
  spec.plain_sources.clear();
  expect_every_kind(report(run_both(build_firmware(spec))));
}

TEST(Patch, TimesCallsWithinRamIfTheHooksAreThere) {
  FirmwareSpec spec =
      spec_of("calls.c", {"TICKPROF_HOOK_SECTION=.ramfunc.hooks", "TICKPROF_PROBES=4"});
  spec.plain_sources.clear();
  const Report profile = report(run_both(build_firmware(spec)));
  expect_function(profile, "inner_ram", 1, 2, 2);
  expect_function(profile, "in_ram", 1, 30, 40);
}

TEST(Patch, KeepsTotalsOnTheTarget) {
  const Report profile = report(run_both(build_firmware(spec_of("calls.c", {"TOTALS"}))));
  expect_function(profile, "leaf", 5, 50, 50);
  expect_function(profile, "jumper", 1, 100, 110);
  expect_function(profile, "stacked", 2, 14, 14);
  expect_function(profile, "Software0_IRQHandler", 1, 50, 56);
  EXPECT_THAT(profile.warnings, IsEmpty());
}

TEST(Patch, TriggersSeeEachKindOfCall) {
  // From the getter of the first turn up to the entry of the second turn's jumper.
  const Report started = report(run_both(build_firmware(spec_of("watched.c"))));
  EXPECT_EQ(function(started, "getter").calls, 1);
  EXPECT_EQ(function(started, "turn").calls, 1);
  expect_function(started, "step", 1, 10, 10);

  // Up to the long call, which goes through a pointer in the fourth turn.
  const Report stopped = report(run_both(build_firmware(spec_of("watched.c", {"ON_DURATION"}))));
  expect_function(stopped, "step", 12, 710, 710);
  expect_function(stopped, "jumper", 4, 0, 80);
}

/// In order: a pin's letter, which is a capital as it rises.
std::string edges_of(const Firmware& firmware) {
  const FirmwareRun run = run_firmware(
      firmware, {.arguments = {"-D", "qemu.log", "-d", "trace:nrf51_gpio_update_output_irq"}});
  std::string edges;
  for (const std::string& line : split(read_file(run.directory / "qemu.log"))) {
    const Strings words = split(line, ' ');
    const int pin = std::stoi(words.at(words.size() - 3));
    if (words.back() == "1" || (words.back() == "0" && !edges.empty()))
      edges += static_cast<char>((words.back() == "1" ? 'A' : 'a') + pin);
  }
  return edges;
}

FirmwareSpec spec_of_pins(const std::string& definition) {
  FirmwareSpec spec = spec_of("watched.c", {"TICKPROF_PIN_MAP=1", "TICKPROF_PROBES=4", definition});
  spec.board = "microbit";
  spec.counter = Counter::kDefault;
  spec.plain_sources.clear();
  spec.wrap_unwind = true;
  return spec;
}

TEST(Patch, PinsShowTheMappedFunctionsAndNoOthersHaveProbes) {
  const Patched plain = patch(build_firmware(spec_of_pins("PLAIN")));
  EXPECT_EQ(edges_of(plain.firmware), "ABbBbBbCca");
  EXPECT_THAT(plain.out, ContainsRegex("no-pin +turn -> jumper"));
  EXPECT_EQ(edges_of(patch(build_firmware(spec_of_pins("JUMPS"))).firmware), "ABbBbBbCcaDEeCcd");
}

TEST(Patch, RefusesAWatchedFunctionWhoseCallsItWouldMiss) {
  EXPECT_THAT(refusal(build_firmware(spec_of_pins("INLINED")).elf),
              HasSubstr("its pin would miss calls of step, since the compiler has inlined"));
  EXPECT_THAT(refusal(build_firmware(spec_of("watched.c", {"ON_DURATION", "INLINED"})).elf),
              HasSubstr("the trigger would miss calls of step"));
  EXPECT_THAT(refusal(build_firmware(spec_of("watched.c")).elf, {"--exclude", "jumper"}),
              HasSubstr("the trigger would never see jumper"));
}

// Each caller spends over ten times as long in its counted callees as in itself.
TEST(Patch, CallersOfCountedFunctionsKeepTheirOwnTime) {
  for (const std::string board : {"mps2-an385", "microbit"}) {
    const Firmware linked = build_firmware(
        roomy(for_patching({.sources = {"tests/patch/firmware/nested.c"},
                            .board = board,
                            .counter = board == "microbit" ? Counter::kTimer : Counter::kInline})));
    const Truth truth =
        run_with_truth(linked, {.from = "truth_begin", .to = "truth_end", .qemu = kRoomy});
    const FirmwareRun run = run_firmware(patch(linked).firmware, kRoomy);
    EXPECT_EQ(run.out, truth.run.out);
    const Report profile = report(run);
    const double ticks_each = 64e-9 * static_cast<double>(profile.ticks_per_second);
    const auto all = static_cast<double>(truth.instructions);
    for (const char* name :
         {"steady", "uneven", "wrapper", "with_locals", "with_six", "first", "second", "third"}) {
      EXPECT_EQ(function(profile, name).calls, truth.entries_of(linked.symbol(name))) << name;
      EXPECT_NEAR(static_cast<double>(function(profile, name).self_ticks) / ticks_each / all,
                  static_cast<double>(truth.instructions_in(linked.symbol(name))) / all, 0.006)
          << board << ' ' << name;
    }
    EXPECT_NEAR(static_cast<double>(function(profile, "run").total_ticks) / ticks_each / all, 1,
                0.005)
        << board;
    EXPECT_LT(profile.events, 8000) << "Each function with locals or six arguments is counted";
    EXPECT_FALSE(contains(profile.json, "count-incomplete"));

    // The tree has each under its real callers, and the sites' rows add up to the function's.
    EXPECT_THAT(run_tickprof_ok({"export", run.elf, run.log, "--format", "folded", "-o", "-"}).out,
                testing::Not(testing::ContainsRegex("third;with_six|second;uneven")));
    std::map<std::string, FunctionRow> sums;
    for (const FunctionRow& site : report(run, {"--by-call-site"}).functions) {
      sums[site.name].calls += site.calls;
      sums[site.name].self_ticks += site.self_ticks;
    }
    for (const FunctionRow& whole : profile.functions) {
      EXPECT_EQ(sums[whole.name].calls, whole.calls) << whole.name;
      EXPECT_NEAR(sums[whole.name].self_ticks, whole.self_ticks, 2) << whole.name;
    }
  }
}

TEST(Patch, CountsSmallFunctionsAndTuneChoosesMore) {
  const Firmware linked = build_firmware(
      for_patching({.sources = {"tests/patch/firmware/hot.c"}, .counter = Counter::kInline}));
  const Truth truth = run_with_truth(linked, {.from = "truth_begin", .to = "truth_end"});
  const auto expect_counted = [&](const Strings& options, const Strings& names) {
    const Report profile = report(run_both(linked, options));
    for (const std::string& name : names) {
      EXPECT_EQ(function(profile, name).calls, truth.entries_of(linked.symbol(name))) << name;
      // An instruction takes 1.6 ticks.
      EXPECT_NEAR(static_cast<double>(function(profile, name).self_ticks) / 1.6 /
                      static_cast<double>(truth.instructions_in(linked.symbol(name))),
                  1, 0.15)
          << name;
    }
    EXPECT_LT(profile.events, 3000);
    EXPECT_TRUE(has_function(profile, "main")) << "It was open all along";
  };
  expect_counted({}, {"tiny", "callback", "jumped_to"});

  const FirmwareRun timed = run_both(linked, {"--min-size", "0"});
  EXPECT_GT(report(timed).events, 30000);
  const Path rules = scratch_dir() / "tuned";
  EXPECT_LE(run_tickprof({"tune", timed.elf, timed.log, "-o", rules}).status, 1);
  expect_counted({"--min-size", "0", "--exclude-file", rules}, {"tiny", "callback"});
}

TEST(Patch, LeavesTheCounterAndAllThatItCallsAlone) {
  const Firmware linked =
      build_firmware(for_patching({.sources = {"tests/patch/firmware/counter.c"}}));
  const Report profile = report(run_both(linked, {"--min-size", "0"}));
  EXPECT_EQ(function(profile, "read_timer").calls, 1);
  for (const char* name :
       {"read_register", "QueryAndResetPerformanceCounter", "send_bytes", "marked"})
    EXPECT_FALSE(has_function(profile, name)) << name;
  EXPECT_THAT(profile.warnings, IsEmpty());
}

TEST(Patch, GivesTheCallingLine) {
  const Strings source = split(read_file(source_path("tests/patch/firmware/calls.c")));
  const auto line = [&](const char* text) {
    const auto found =
        std::ranges::find_if(source, [&](const std::string& each) { return contains(each, text); });
    return "leaf from calls.c:" + std::to_string(found - source.begin() + 1);
  };
  const FirmwareRun run = run_firmware(patch(calls()).firmware);
  const std::string out = run_tickprof_ok({"report", run.elf, run.log, "--by-call-site"}).out;
  for (const char* each : {"the first line", "the second line", "return leaf(a * 2)"})
    EXPECT_THAT(out, HasSubstr(line(each)));
}

TEST(Patch, FollowsTheRules) {
  const Path rules = scratch_file("rules", "\xEF\xBB\xBFjumper\r\npoint*\r\n");
  const Report profile =
      report(run_both(calls(), {"--exclude-file", rules, "--exclude", "*IRQHandler"}));
  for (const char* name : {"jumper", "pointed", "Software0_IRQHandler"})
    EXPECT_FALSE(has_function(profile, name)) << name;
  expect_function(profile, "leaf", 5, 50, 50);
  expect_function(profile, "forwarder", 1, 5020, 5020);
  expect_function(profile, "in_handler", 1, 6, 6);
}

TEST(Patch, ListsWhatItLeaves) {
  const std::string out = patch(calls()).out;
  EXPECT_THAT(out, ContainsRegex("return-address +everything -> who_calls +calls.c:[0-9]+"));
  EXPECT_THAT(out, ContainsRegex("in-ram +in_ram -> inner_ram"));
  EXPECT_THAT(out, ContainsRegex("runtime +main -> tickprof_start"));
}

TEST(Patch, DoubtsEachCallbackIfACallThroughAPointerIsLeft) {
  FirmwareSpec spec = spec_of("calls.c");
  // A jump leads to the call, and another call follows, so it has no room.
  spec.plain_sources.push_back(
      scratch_file("cramped.c", R"(__attribute__((naked)) void cramped(void) {
    __asm__("push {r4, lr}; b 1f; 1: blx r0; bl leaf; pop {r4, pc}");
  })"));
  spec.link_flags = {"-Wl,-u,cramped"};
  const auto doubts = [](const Firmware& linked, const char* name) {
    return named(Json::parse(report(run_both(linked)).json)["functions"], name)["uncertain"].dump();
  };
  const Firmware cramped = build_firmware(spec);
  EXPECT_THAT(doubts(cramped, "pointed"), HasSubstr("count-incomplete"));
  EXPECT_EQ(doubts(cramped, "jumper"), "[]");
  EXPECT_EQ(doubts(calls(), "pointed"), "[]");
}

TEST(Patch, LetsExceptionsPass) {
  for (const std::string build : {"mps2-an385 gcc", "microbit gcc", "mps2-an385 clang"}) {
    FirmwareSpec spec = spec_of("exceptions.cpp", {"BUFFER_BYTES=8192"});
    spec.board = split(build, ' ')[0];
    spec.compiler = split(build, ' ')[1];
    spec.flags = {"-fexceptions"};
    spec.wrap_unwind = spec.board == "microbit";
    const FirmwareRun run = run_both(build_firmware(spec));
    EXPECT_THAT(run.values("result"), testing::ElementsAre(3, 103, 104)) << build;
    const Report profile = report(run);
    expect_function(profile, "catcher", 3, 0, 3339);
    expect_function(profile, "Square::area", 3, 300, 339);
    expect_function(profile, "thrower", 3, 30, 30);
    expect_function(profile, "after", 3, 3000, 3000);
    EXPECT_FALSE(has_warning(profile, "stacks-broken")) << build;
  }
}

TEST(Patch, ItsImageHasAnIdentityOfItsOwn) {
  const FirmwareRun run = run_firmware(patch(calls()).firmware);
  EXPECT_THAT(run_tickprof_ok({"info", run.elf, run.log}).out, HasSubstr("after linking"));
  EXPECT_THAT(run_tickprof_ok({"check", run.elf}).out, Not(HasSubstr("no-probes")));
  for (const Path& other : {calls().elf, patch(calls(), {"--exclude", "leaf"}).firmware.elf}) {
    EXPECT_THAT(run_tickprof({"report", other, run.log}).err, HasSubstr("another build"));
  }
}

TEST(Patch, BinAndHexFilesHoldTheProbes) {
  const Firmware probed = patch(calls()).firmware;
  const Path hex = copied(probed.elf, {"-O", "ihex", "--gap-fill", "0"});
  for (const Path& image :
       {copied(probed.elf, {"-O", "binary"}), copied(hex, {"-I", "ihex", "-O", "binary"})}) {
    expect_every_kind(report({probed.elf, run_firmware({image, probed.board}).log}));
  }
}

/// At the first call of `function`.
std::string backtrace(const Firmware& probed, const std::string& function) {
  std::string qemu = "target remote | exec timeout 60";
  for (const std::string& word : qemu_command(probed, {.arguments = {"-S", "-gdb", "stdio"}}))
    qemu += " '" + word + "'";
  return run({"gdb-multiarch", "-nx", "-batch", probed.elf, "-ex", qemu, "-ex", "break " + function,
              "-ex", "continue", "-ex", "backtrace", "-ex", "kill"},
             {.directory = scratch_dir()})
      .out;
}

TEST(Patch, GdbSeesThroughThunks) {
  EXPECT_THAT(backtrace(patch(calls(), {"--min-size", "0"}).firmware, "deepest"),
              ContainsRegex("#0 .*deepest .*in deeper .*in escaper .*in everything .*in main "));
  const Firmware counted = build_firmware(
      for_patching({.sources = {"tests/patch/firmware/nested.c"}, .counter = Counter::kInline}));
  EXPECT_THAT(backtrace(patch(counted).firmware, "with_six"),
              ContainsRegex("#0 .*with_six .*in with_locals .*in third .*in run .*in main "));
}

TEST(Patch, RefusesWhatItCannotPatch) {
  EXPECT_THAT(refusal(patch(calls()).firmware.elf), HasSubstr("already patched"));
  EXPECT_THAT(refusal(copied(calls().elf, {"--strip-all"})), HasSubstr("stripped"));
  EXPECT_THAT(refusal(copied(calls().elf, {"--wildcard", "-N", "$t*"})),
              HasSubstr("code from data"));
  EXPECT_THAT(refusal(copied(calls().elf, {"-N", "__cyg_profile_func_enter"})),
              HasSubstr("runtime"));
  EXPECT_THAT(refusal(copied(calls().elf, {"-O", "binary"})), HasSubstr("not an ELF file"));
  EXPECT_THAT(refusal(tickprof_path()), HasSubstr("not for a Cortex-M"));
  EXPECT_THAT(refusal(calls().elf, {"--flash-end", "0x2000"}), HasSubstr("end of the flash"));
  EXPECT_THAT(refusal(calls().elf, {"--thunks-at", "0x100"}), HasSubstr("only 0 are free"));
  EXPECT_THAT(refusal(calls().elf, {"--thunks-at", "0x8000000"}), HasSubstr("reach"));
  const Path map = scratch_file(
      "small.map",
      "Memory Configuration\r\n\r\nName Origin Length\r\nROM 0x00000000 0x00002000 xr\r\n");
  EXPECT_THAT(refusal(calls().elf, {"--map", map}), HasSubstr("flash at 0x2000"));
  EXPECT_EQ(run_tickprof({"patch", calls().elf, "-o", calls().elf}).status, 2);
}

TEST(Patch, KeepsClearOfPagesThatASymbolSetsAside) {
  const uint64_t thunks = patch(calls()).firmware.symbol("tickprof_thunks").address;
  const std::string symbol = "__settings_start=" + std::to_string((thunks + 512) / 256 * 256);
  EXPECT_THAT(refusal(copied(calls().elf, {"--add-symbol", symbol})),
              HasSubstr("__settings_start"));
}

TEST(Patch, KeepsClearOfPagesThatTheCodeNames) {
  const auto with_settings_at = [](uint64_t address) {
    FirmwareSpec spec = spec_of("calls.c");
    spec.board = "netduinoplus2";
    spec.plain_sources.push_back(scratch_file(
        "settings.c", "int setting(void) { return *(int*)" + std::to_string(address) + "; }\n"));
    spec.link_flags = {"-Wl,-u,setting"};
    return build_firmware(spec);
  };
  const uint64_t thunks =
      patch(with_settings_at(0x080E0000)).firmware.symbol("tickprof_thunks").address;
  EXPECT_THAT(refusal(with_settings_at((thunks + 1024) / 1024 * 1024).elf),
              HasSubstr("a page that the code names"));
}

TEST(Patch, SurvivesDamagedFiles) {
  const FirmwareRun probed = run_firmware(patch(calls()).firmware);
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp, cert-msc32-c, bugprone-random-generator-seed)
  for (int round = 0; round < (std::getenv("TICKPROF_FULL_MATRIX") != nullptr ? 2000 : 12);
       ++round) {
    const bool is_patched = round % 2 != 0;
    std::string bytes = read_file(copied(is_patched ? probed.elf : calls().elf, {"--strip-debug"}));
    for (int left = 40; left != 0; --left)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    const Path elf = scratch_file("damaged.elf", bytes);
    const int status = run_tickprof(is_patched ? Strings{"report", elf, probed.log}
                                               : Strings{"patch", elf, "-o", elf.string() + "2"})
                           .status;
    EXPECT_TRUE(status == 0 || status == 2) << round << " ended with " << status;
  }
}

TEST(Patch, LeavesAloneWhatDependsOnItsCaller) {
  const Firmware linked = build_firmware(spec_of("assembly.c"));
  const FirmwareRun run = run_both(linked, {"--min-size", "0"});
  EXPECT_EQ(run.value("stacked"), 77);
  EXPECT_EQ(run.value("kept"), 1 + 2 + 3 + 4 + 12 + 100);
  const Report profile = report(run);
  for (const char* name :
       {"keeps_all", "sets_carry", "runs_on", "is_run_into", "after_early_return"})
    EXPECT_EQ(function(profile, name).calls, 1) << name;
  EXPECT_EQ(function(profile, "ping").calls, 100);
  EXPECT_EQ(function(profile, "conditional").calls, 2);
  EXPECT_FALSE(has_function(profile, "SVC_Handler"));
}

TEST(Patch, RefusesToComeAfterAChecksum) {
  const auto with_checksum = [](const std::string& bytes) {
    return copied(calls().elf, {"--add-section", ".checksum=" + scratch_file("sum", bytes).string(),
                                "--set-section-flags", ".checksum=alloc,load,readonly",
                                "--change-section-address", ".checksum=0x80000"});
  };
  const Path filled = with_checksum("\x12\x34\x56\x78");
  EXPECT_THAT(refusal(filled), HasSubstr("checksum"));
  EXPECT_NE(patch({filled}, {"--checksum-follows"}).sites, 0);
  EXPECT_NE(patch({with_checksum("\xFF\xFF\xFF\xFF")}).sites, 0);
}

TEST(Patch, UsesAnArrayThatIsReservedForThunks) {
  FirmwareSpec spec = spec_of("calls.c");
  spec.plain_sources.push_back(
      scratch_file("space.c", "const char tickprof_thunk_space[16384] = {1};\n"));
  spec.link_flags = {"-Wl,-u,tickprof_thunk_space"};
  const Firmware linked = build_firmware(spec);
  const FirmwareRun run = run_both(linked);
  expect_every_kind(report(run));
  EXPECT_EQ(std::filesystem::file_size(copied(run.elf, {"-O", "binary"})),
            std::filesystem::file_size(copied(linked.elf, {"-O", "binary"})));
}

}  // namespace
}  // namespace tickprof::test
