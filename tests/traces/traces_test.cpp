#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <regex>
#include <set>

#include "traces/plugin_arguments.h"
#include "traces/traced.h"

namespace tickprof::test {
namespace {

constexpr uint64_t kRounds = 20;
const Path kFlows = "tests/traces/firmware/flows.c";

struct Build {
  const char* board;
  const char* compiler;
  const char* optimization;
  /// About 150 instructions, so that the alarm strikes all over the code.
  unsigned alarm_ticks;
};

/// The ELF file and the trace of a run that is too long for an execution log.
Strings run_with_plugin(FirmwareSpec spec) {
  spec.instrument = false;
  spec.runtime = Runtime::kNone;
  const FirmwareRun run = build_and_run(spec, {.arguments = plugin_arguments("trace")});
  return {run.elf, run.directory / "trace"};
}

class Flows : public testing::TestWithParam<Build> {};

/// From each call's first instruction to its last, for a function that runs straight through.
uint64_t elapsed_in(const Traced& traced, const std::string& name, uint64_t instructions) {
  const auto symbol = traced.firmware.symbol(name);
  uint64_t elapsed = 0;
  uint64_t done = 0;
  for (const ExecutionLog::Step& step : traced.log.steps) {
    const bool is_inside = step.address - (symbol.address & ~uint64_t{1}) < symbol.size;
    elapsed += is_inside || done % instructions != 0 ? 1 : 0;
    done += is_inside ? 1 : 0;
  }
  return elapsed;
}

void expect_flows(const Traced& traced, const Path& trace) {
  SCOPED_TRACE(trace);
  const Strings input = {traced.firmware.elf, trace};
  const Report result = report(input);
  EXPECT_EQ(result.warnings, Strings{});
  expect_self_counts(result, traced.firmware, traced.log.steps);
  EXPECT_GT(traced.run.value("alarms"), kRounds);
  EXPECT_EQ(function(result, "in_alarm").calls, traced.run.value("alarms"));

  const auto paths = call_paths(input);
  std::map<std::string, uint64_t> per_round = {{"tail_caller/tail_callee", 1},
                                               {"recursive/recursive/recursive/recursive", 1},
                                               {"by_pointer", 1},
                                               {"choose/leaf", 1},
                                               {"leaf", 1}};
  if (has_function(result, "catcher")) {
    per_round.insert({{"catcher/catcher/catcher/jumper/longjmp", 1},
                      {"borrower", 1},
                      {"borrower/lender", 0},
                      {"lender", 1}});
    EXPECT_EQ(function(result, "lender").self_ticks, (3 + 2) * kRounds);
    EXPECT_EQ(function(result, "borrower").max_ticks, 2 + 2);
    EXPECT_EQ(function(result, "jumper").max_ticks, 0);  // It never returns.
  }
  for (const auto& [path, calls] : per_round) {
    EXPECT_EQ(calls_along(paths, "main/round_trip/" + path), calls * kRounds) << path;
  }
  EXPECT_EQ(function(result, "pong").calls, 3 * kRounds);
  EXPECT_EQ(calls_along(paths, "Software0_IRQHandler/in_software"), kRounds);
  for (const auto& [path, calls] : paths) {
    EXPECT_FALSE(contains(path, "main/") && contains(path, "IRQ")) << path;
  }
  // Whatever interrupted it, the same code costs the same.
  const FunctionRow steady = function(result, "tail_caller");
  EXPECT_EQ(steady.min_ticks, steady.max_ticks);
  for (const char* name : {"leaf", "tail_callee", "by_pointer"}) {
    const FunctionRow row = function(result, name);
    EXPECT_EQ(row.elapsed_ticks, elapsed_in(traced, name, row.max_ticks)) << name;
  }
  EXPECT_EQ(steady.total_ticks, steady.self_ticks + function(result, "tail_callee").self_ticks);
}

TEST_P(Flows, SelfCountsAndCallPathsAreExactFromTheLogAndFromThePlugin) {
  const Build build = GetParam();
  const Traced traced =
      trace_firmware({.sources = {kFlows},
                      .board = build.board,
                      .compiler = build.compiler,
                      .optimization = build.optimization,
                      .definitions = {fmt::format("ALARM_TICKS={}", build.alarm_ticks)}});
  expect_flows(traced, traced.log_file);
  expect_flows(traced, traced.plugin_file);
}

INSTANTIATE_TEST_SUITE_P(
    Traces, Flows,
    testing::Values(Build{"microbit", "gcc", "-O2", 157}, Build{"microbit", "gcc", "-Os", 151},
                    Build{"microbit", "clang", "-O2", 157}, Build{"microbit", "clang", "-Os", 151},
                    Build{"mps2-an385", "gcc", "-O2", 241}, Build{"mps2-an385", "gcc", "-Os", 233},
                    Build{"mps2-an385", "clang", "-O2", 241},
                    Build{"mps2-an385", "clang", "-Os", 233},
                    Build{"mps2-an505", "gcc", "-O2", 191}, Build{"cortex-a7", "gcc", "-O2", 1201},
                    Build{"cortex-r5", "clang", "-Os", 23},
                    Build{"cortex-a53", "clang", "-O2", 1201}, Build{"riscv32", "gcc", "-Os", 211}),
    [](const testing::TestParamInfo<Build>& each) {
      return std::regex_replace(
          fmt::format("{}_{}{}", each.param.board, each.param.compiler, each.param.optimization),
          std::regex("-"), "_");
    });

TEST(Traces, ThePluginCountsTheSameWithWholeBlocks) {
  const Traced traced = trace_firmware({.sources = {kFlows}});
  const FirmwareRun run = run_firmware(traced.firmware, {.arguments = plugin_arguments("trace")});
  const Strings input = {traced.firmware.elf, run.directory / "trace"};
  expect_self_counts(report(input), traced.firmware, traced.log.steps);
  EXPECT_TRUE(contains(run_tickprof_ok({"report", input[0], input[1]}).out, "instructions"));
}

TEST(Traces, ACxxExceptionUnwindsToItsCatcher) {
  for (const char* compiler : {"gcc", "clang"}) {
    const Traced traced = trace_firmware({.sources = {"tests/traces/firmware/throw.cpp"},
                                          .compiler = compiler,
                                          .flags = {"-fexceptions"}});
    const Strings input = {traced.firmware.elf, traced.plugin_file};
    const Report result = report(input);
    EXPECT_EQ(result.warnings, Strings{});
    expect_self_counts(result, traced.firmware, traced.log.steps);
    const auto paths = call_paths(input);
    for (const char* path : {"main/catcher/middle/thrower", "main/catcher/middle/clean_up",
                             "main/catcher/__cxa_begin_catch", "main/afterwards"}) {
      EXPECT_EQ(calls_along(paths, path), 3) << compiler << " " << path;
    }
  }
}

TEST(Traces, TasksThatNothingTellsApartAreSaidToBeGuessed) {
  const Traced traced = trace_firmware(
      {.sources = {"tests/traces/firmware/tasks.c"}, .definitions = {"SWITCHES=60", "TWINS"}});
  EXPECT_EQ(report({traced.firmware.elf, traced.plugin_file}).warnings,
            Strings{"trace-task-guessed"});
}

TEST(Traces, TasksThatWaitAtOneAddressKeepTheirOwnStacks) {
  for (const char* board : {"microbit", "mps2-an385"}) {
    const Traced traced = trace_firmware({.sources = {"tests/traces/firmware/tasks.c"},
                                          .board = board,
                                          .definitions = {"SWITCHES=60"}});
    for (const Path& trace : {traced.log_file, traced.plugin_file}) {
      SCOPED_TRACE(trace);
      const Strings input = {traced.firmware.elf, trace};
      expect_self_counts(report(input), traced.firmware, traced.log.steps);
      // The last task to resume exits before it has returned far enough to be known.
      EXPECT_EQ(report(input).warnings, Strings{"trace-task-guessed"});
      const auto paths = call_paths(input);
      const Strings tasks = {"red", "green", "blue"};
      for (std::size_t i = 0; i < tasks.size(); ++i) {
        EXPECT_EQ(calls_along(paths, fmt::format("[{0}]/{0}/work", tasks[i])),
                  traced.run.values("count").at(i));
      }
      EXPECT_EQ(calls_along(paths, "[PendSV_Handler]/PendSV_Handler/schedule"), 60);
    }
  }
}

// The tick's period shares no factor with a round, so over the run it strikes all over the code.
TEST(Traces, InterruptsAnywhereLeaveTheInterruptedCallsAsTheyWere) {
  for (const auto& [board, ticks] :
       {std::pair("microbit", 47), std::pair("mps2-an385", 61), std::pair("cortex-a7", 1009),
        std::pair("cortex-a53", 1201), std::pair("riscv32", 173)}) {
    SCOPED_TRACE(board);
    const auto paths_with = [board = board](const Strings& definitions) {
      const Strings input =
          run_with_plugin({.sources = {kFlows}, .board = board, .definitions = definitions});
      EXPECT_EQ(report(input).warnings, Strings{});
      std::map<std::string, uint64_t> paths = call_paths(input);
      EXPECT_EQ(calls_along(paths, "Software1_IRQHandler"), 1000);
      EXPECT_EQ(calls_along(paths, "Software0_IRQHandler/in_software"), 1000);
      std::erase_if(paths, [](const auto& each) { return !contains(each.first, "round_trip"); });
      return paths;
    };
    EXPECT_EQ(paths_with({"ROUNDS=1000", fmt::format("ALARM_TICKS={}", ticks)}),
              paths_with({"ROUNDS=1000"}));
  }
}

TEST(Traces, PreemptedTasksNeverRunEachOthersCode) {
  const Strings input = run_with_plugin({.sources = {"tests/traces/firmware/tasks.c"},
                                         .definitions = {"SWITCHES=3000", "PREEMPT=499"}});
  EXPECT_FALSE(has_warning(report(input), "trace-stack-lost"));
  std::set<std::string> roots;
  for (const auto& [path, calls] : call_paths(input)) {
    if (std::count(path.begin(), path.end(), '/') == 1) roots.insert(path);
  }
  EXPECT_EQ(roots, (std::set<std::string>{"[PendSV_Handler]/PendSV_Handler",
                                          "[SysTick_Handler]/SysTick_Handler", "[blue]/blue",
                                          "[green]/green", "[main]/Reset_Handler", "[red]/red"}));
}

TEST(Traces, AResetStartsAfreshAndATableInRamIsFollowed) {
  const Strings input = run_with_plugin({.sources = {"tests/traces/firmware/reset.c"}});
  EXPECT_EQ(report(input).warnings, Strings{});
  const auto paths = call_paths(input);
  EXPECT_EQ(calls_along(paths, "[main]/Reset_Handler/board_start/main"), 2);
  EXPECT_EQ(calls_along(paths, "[first]/first"), 2);
  EXPECT_EQ(calls_along(paths, "[second]/second"), 2);
}

TEST(Traces, EachCoreHasItsOwnStack) {
  const Traced traced =
      trace_firmware({.sources = {"tests/boards/firmware/second_core.c"}, .board = "mps2-an521"});
  for (const Path& trace : {traced.log_file, traced.plugin_file}) {
    const Report result = report({traced.firmware.elf, trace});
    EXPECT_EQ(result.warnings, Strings{});
    expect_self_counts(result, traced.firmware, traced.log.steps);
    EXPECT_TRUE(call_paths({traced.firmware.elf, trace}).contains("[main (core 1)]"));
  }
}

TEST(Traces, TheOtherModesMeasureWhatTheyChoose) {
  const Traced traced = trace_firmware({.sources = {kFlows}});
  const auto in_mode = [&](Strings options) {
    options.insert(options.begin(), {traced.firmware.elf, traced.plugin_file, "--mode"});
    return report(options);
  };
  const Report range = in_mode({"range"});
  const Report chosen =
      in_mode({"call-site", "--measure", "round_trip", "--measure", "tail_caller"});
  const uint64_t total = function(range, "round_trip").total_ticks;
  // The other rows hold the time outside all chosen calls.
  EXPECT_EQ(std::count_if(chosen.functions.begin(), chosen.functions.end(),
                          [](const FunctionRow& row) { return row.calls != 0; }),
            2);
  EXPECT_EQ(function(chosen, "round_trip").calls, kRounds);
  EXPECT_EQ(function(chosen, "round_trip").total_ticks, total);
  EXPECT_EQ(function(chosen, "round_trip").self_ticks,
            total - function(range, "tail_caller").total_ticks);

  // The shared epilogue is no entry of `lender`, so it stays with `borrower`.
  const Report entry_exit = in_mode({"entry-exit"});
  EXPECT_EQ(function(entry_exit, "borrower").self_ticks, 4 * kRounds);
  EXPECT_EQ(function(entry_exit, "lender").self_ticks, 3 * kRounds);
  const Report flat = in_mode({"flat"});
  EXPECT_EQ(function(flat, "recursive").calls, 4 * kRounds);
  EXPECT_EQ(function(flat, "borrower").max_ticks, 4);
}

TEST(Traces, WrongUseIsNamed) {
  const Traced traced = trace_firmware({.sources = {kFlows}});
  const Path elf = traced.firmware.elf;
  const FirmwareRun blocks =
      run_firmware(traced.firmware, {.arguments = {"-d", "exec,nochain", "-D", "log"}});
  const std::map<Strings, std::string> refusals = {
      {{"report", traced.log_file}, "needs the firmware's ELF"},
      {{"report", elf, blocks.directory / "log"}, "-singlestep"},
      {{"report", elf, traced.log_file, "--measure", "leaf"}, "Add --mode call-site"},
      {{"report", elf, traced.log_file, "--mode", "call-site", "--measure", "x"}, "no function"},
      {{"report", elf, traced.log_file, "--pin", "0"}, "no logic capture"}};
  for (const auto& [arguments, message] : refusals) {
    const ProcessResult result = run_tickprof(arguments);
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(contains(result.err, message)) << result.err;
  }
  const Firmware other = trace_firmware({.sources = {kFlows}, .optimization = "-Os"}).firmware;
  EXPECT_TRUE(has_warning(report({other.elf, traced.plugin_file}), "trace-mismatch"));
}

TEST(Traces, DamageIsReportedAndNeverFatal) {
  const Traced traced = trace_firmware({.sources = {kFlows}, .definitions = {"ALARM_TICKS=241"}});
  const Path elf = traced.firmware.elf;
  const std::string log = read_file(traced.log_file);
  const Path cut = scratch_file("log", log.substr(0, log.find("] leaf") - 20));
  const Report result = report({elf, cut});
  EXPECT_EQ(result.warnings, Strings{"trace-damaged"});
  EXPECT_EQ(function(result, "recursive").calls, 4);

  // What the firmware prints to the same terminal need not end in a newline.
  std::string mixed;
  for (const std::string& line : split(log)) mixed += "working." + line + '\n';
  EXPECT_EQ(run_tickprof_ok({"report", elf, scratch_file("log", mixed)}).out,
            run_tickprof_ok({"report", elf, traced.log_file}).out);

  std::mt19937 random(11);
  for (int round = 0; round < 40; ++round) {
    std::string bytes = read_file(traced.plugin_file);
    for (int i = 0; i < 8; ++i)
      bytes[16 + random() % (bytes.size() - 16)] = static_cast<char>(random());
    const ProcessResult damaged = run_tickprof({"report", elf, scratch_file("trace", bytes)});
    EXPECT_TRUE(damaged.status == 0 || damaged.status == 2) << round << ": " << damaged.status;
    EXPECT_NE(damaged.err, "") << round;
  }
}

TEST(Jumps, ACallbackInPendSvIsNoTaskAndACycleOfTailCallsIsOneCall) {
  const Strings input = run_with_plugin({.sources = {scratch_file("main.c", R"(
    #include "board.h"
    void callback(void);
    void (*volatile handler)(void) = callback;
    __attribute__((naked)) void callback(void) { __asm__("nop; nop; bx lr"); }
    void PendSV_Handler(void) { handler(); }
    __attribute__((naked, used)) void odd(void) { __asm__("b even"); }
    __attribute__((naked, noipa)) void even(int laps) { __asm__("subs r0, #1; bpl odd; bx lr"); }
    int main(void) {
      for (int i = 0; i < 3; ++i) {
        BOARD_REGISTER(0xE000ED04) = 1U << 28;
        __asm__ volatile("dsb; isb");
      }
      even(5);
    })")}});
  EXPECT_EQ(calls_along(call_paths(input), "PendSV_Handler/callback"), 3);
  EXPECT_EQ(function(report(input), "even").max_ticks, 5 * 3 + 3);
}

TEST(Jumps, AVeneerInACycleOfTailCallsIsNoCaller) {
  const Strings input = run_with_plugin({.sources = {scratch_file("main.c", R"(
    __attribute__((naked, used, section(".ramfunc"))) void odd(void) { __asm__("b.w even"); }
    __attribute__((naked, noipa)) void even(int laps) {
      __asm__("subs r0, #1; bmi 1f; b.w odd; 1: bx lr");
    }
    int main(void) { even(5); })")}});
  EXPECT_EQ(function(report(input), "__even_veneer").total_ticks, 5);
}

}  // namespace
}  // namespace tickprof::test
