#include <gtest/gtest.h>

#include <cmath>

#include "bench/workloads/workloads.h"
#include "support/json.h"
#include "tuning/accuracy.h"

namespace tickprof::test {
namespace {

// Timing a call takes about 60 instructions, counting one about 10, and a turn of spin() about 6.
// So of the 2,400,000 or so of the whole run, the probes of `hot` take 50% or 10%, those of `warm`
// 10% or 3%, and those of `slow` next to none.
constexpr const char* kProgram = R"(#include "workload.h"
  volatile unsigned v;
  #define SPIN(name, turns) \
    __attribute__((noinline)) void name(void) { for (volatile int i = 0; i < turns; ++i) {} }
  SPIN(hot, 4) SPIN(warm, 8) SPIN(slow, 2000)
  void workload_prepare(void) {}
  uint32_t workload_run(void) {
    for (int i = 0; i < 20000; ++i) {
      hot();
      if (i % 5 == 0) warm();
      if (i % 200 == 0) slow();
    }
    return 1;
  })";

FirmwareSpec spec_of(std::vector<Path> sources) {
  FirmwareSpec spec = workload_spec("", "gcc");
  spec.sources = std::move(sources);
  spec.flags = {"-I" + source_path("tests/bench/workloads/firmware").string()};
  return spec;
}

const FirmwareRun& program_run() {
  static const FirmwareRun kRun = build_and_run(spec_of({scratch_file("program.c", kProgram)}));
  return kRun;
}

ProcessResult tune(const std::string& budget, const Path& file,
                   const FirmwareRun& run = program_run()) {
  return run_tickprof({"tune", run.elf, run.log, "--overhead", budget, "-o", file});
}

Strings rules_in(const Path& file) {
  Strings rules;
  for (const std::string& line : split(read_file(file))) {
    if (!line.starts_with('#')) rules.push_back(line.substr(0, line.find("  #")));
  }
  return rules;
}

TEST(Tune, HasTheFewestFunctionsCountedThatMeetTheBudget) {
  const std::pair<std::string, Strings> cases[] = {
      {"75%", {}}, {"25", {"~hot"}}, {"17.5 %", {"~hot", "~warm"}}};
  for (const auto& [budget, expected] : cases) {
    const Path file = scratch_dir() / "exclude.txt";
    const ProcessResult result = tune(budget, file);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_EQ(rules_in(file), expected) << budget << result.out;
    for (const std::string& name : expected) EXPECT_PRED2(contains, result.out, name.substr(1));
    EXPECT_EQ(contains(result.out, "may move"), !expected.empty());
  }
}

// Both halves of the run are alike, and the second begins inside open calls.
TEST(Tune, TakesAWindow) {
  const FirmwareRun& run = program_run();
  const uint64_t length = tickprof_json({"info", run.elf, run.log})["raw_duration_ticks"];
  const Path file = scratch_dir() / "exclude.txt";
  run_tickprof_ok({"tune", run.elf, run.log, "--overhead", "25%", "--from",
                   std::to_string(length / 2), "-o", file});
  EXPECT_EQ(rules_in(file), Strings{"~hot"});
}

TEST(Tune, HidesNothingToMeetABudgetAndSaysWhatIsLeft) {
  const Path file = scratch_dir() / "exclude.txt";
  const ProcessResult result = tune("0%", file);
  EXPECT_EQ(result.status, 1);
  EXPECT_PRED2(contains, result.err, "above the budget");
  EXPECT_PRED2(contains, result.err, "Counting alone adds");
  EXPECT_EQ(rules_in(file), (Strings{"~hot", "~warm"}));
}

TEST(Tune, GoesBelowTheCostOfCountingOnlyWhereSamplesKeepTheRow) {
  std::string program = std::string("#include <tickprof/sampling.h>\n") + kProgram;
  const std::string prepare = "workload_prepare(void) {";
  program.insert(program.find(prepare) + prepare.size(), "tickprof_sampling_enable(300);");
  FirmwareSpec spec = spec_of({scratch_file("sampled.c", program)});
  spec.plain_sources.emplace_back("examples/boards/sampling.c");
  const Path file = scratch_dir() / "exclude.txt";
  ASSERT_EQ(tune("8%", file, build_and_run(spec)).status, 0);
  EXPECT_EQ(rules_in(file), (Strings{"hot", "~warm"}));

  const Report tuned =
      report(build_and_run(with_plugin(spec, {"after-inlining", "exclude-file=" + file.string()})));
  EXPECT_GT(function(tuned, "hot").samples, 50);
  EXPECT_EQ(function(tuned, "warm").calls, 4000);
}

TEST(Tune, ASecondRoundKeepsTheUsersRulesAndCountsWhatTheFirstLeftOut) {
  const Path file = scratch_file("exclude.txt", "uart_*\ngone  # tune: 9 calls\n");
  ASSERT_EQ(tune("3%", file).status, 1);
  EXPECT_EQ(rules_in(file), (Strings{"uart_*", "~gone", "~hot", "~warm"}));
  const auto written = std::filesystem::last_write_time(file);
  ASSERT_EQ(tune("3%", file).status, 1);
  EXPECT_EQ(std::filesystem::last_write_time(file), written);
  ASSERT_EQ(tune("25%", file).status, 0);
  EXPECT_EQ(rules_in(file), (Strings{"uart_*", "~gone", "~hot"}));
}

TEST(Tune, ReadsTheUsersFileAsThePluginsDo) {
  for (const std::string text :
       {"\xEF\xBB\xBF+warm\n", "f\r+warm\r", "+warm\t# mine\n",
        "+warm\r\n# Left out: caf\xC3\xA9 code.\r\nsort16\r\n~crc32   # counted\r\n"
        "file:startup.c\r\npublish file:main.c\r\n"}) {
    const Path file = scratch_file("exclude.txt", text);
    EXPECT_EQ(tune("3%", file).status, 1) << text;
    EXPECT_TRUE(read_file(file).starts_with(text + "~hot ")) << read_file(file);
    EXPECT_FALSE(contains(read_file(file), "~warm")) << text;
  }
}

TEST(Tune, KeepsTimingWhatIsAskedForOrRecursive) {
  const FirmwareRun run = build_and_run(spec_of({scratch_file("kept.c", R"(#include "workload.h"
    volatile unsigned v;
    __attribute__((noipa)) void asked(void) { ++v; }
    __attribute__((noipa)) void plain(void) { ++v; }
    __attribute__((noipa)) void deep(int n) { if (n > 0) deep(n - 1); ++v; }
    void workload_prepare(void) {}
    uint32_t workload_run(void) {
      for (int i = 0; i < 3000; ++i) asked(), plain(), deep(1);
      return 1;
    })")}));
  const Path file = scratch_file("exclude.txt", "+ asked # mine\r\n");
  tune("3%", file, run);
  EXPECT_EQ(rules_in(file), (Strings{"+ asked # mine\r", "~plain"}));
}

TEST(Tune, RefusesWhatItCannotUse) {
  const Path file = scratch_dir() / "exclude.txt";
  const auto expect_refusal = [&](const ProcessResult& result, const std::string& cause) {
    EXPECT_EQ(result.status, 2) << cause;
    EXPECT_PRED2(contains, result.err, cause);
    EXPECT_FALSE(std::filesystem::exists(file));
  };
  expect_refusal(tune("lots", file), "not a percentage");
  expect_refusal(tune("nan%", file), "not a percentage");
  expect_refusal(tune("0.03", file), "0.03% or 3%");
  expect_refusal(tune("3%", file / "below"), "cannot write");
  expect_refusal(tune("3%", program_run().log), "is an input");
  expect_refusal(tune("3%", scratch_file("old.tplog", read_file(program_run().log))),
                 "holds a recording");

  FirmwareSpec stuck = spec_of({scratch_file("program.c", kProgram)});
  stuck.counter = Counter::kDefault;  // QEMU has no DWT.
  expect_refusal(tune("3%", file, build_and_run(stuck)), "what the probes cost");
}

TEST(Tune, ItsRulesFitClonesOverloadsAndOneOfTwoNamesakes) {
  const Path folder = scratch_dir();
  const FirmwareSpec spec = spec_of({write_file(folder / "fast/util.c", R"(
    extern volatile unsigned v;
    __attribute__((noinline)) static void step(int by) { v += by; }
    void fast(void) { for (int i = 0; i < 3000; ++i) step(3); })"),
                                     write_file(folder / "slow/util.c", R"(
    extern volatile unsigned v;
    __attribute__((noinline)) static void step(void) { for (int i = 0; i < 9000; ++i) v++; }
    void slow(void) { step(); })"),
                                     write_file(folder / "main.cpp", R"(#include "workload.h"
    volatile unsigned v;
    extern "C" { void fast(); void slow(); }
    __attribute__((noinline)) void add(int x) { v += x; }
    __attribute__((noinline)) void add(char x) { v -= x; }
    void workload_prepare() {}
    uint32_t workload_run() {
      fast(), slow(), add('x');
      for (int i = 0; i < 3000; ++i) add(i);
      return 1;
    })")});
  for (Strings arguments : {Strings{}, Strings{"after-inlining", "min-size=0"}}) {
    arguments.push_back(tuned_exclusions(build_and_run(with_plugin(spec, arguments))));
    const Report tuned = report(build_and_run(with_plugin(spec, arguments)));
    EXPECT_EQ(function(tuned, "add(char)").calls, 1);
    EXPECT_EQ(function(tuned, "add(int)").calls, 3000);
    EXPECT_LT(tuned.events, 400);
    EXPECT_EQ(rules_in(arguments.back().substr(arguments.back().find('=') + 1)).size(), 2);
    EXPECT_PRED2(contains, read_file(arguments.back().substr(arguments.back().find('=') + 1)),
                 "~step file:fast/util.c");
  }
}

TEST(Tune, TheRuleForASecondNameSparesItsNamesake) {
  const FirmwareSpec spec = spec_of({scratch_file("fast.c", R"(#include "workload.h"
    __attribute__((noipa)) void hot(void) {}
    static void step(void) __attribute__((alias("hot"), used));
    uint32_t workload_run(void) { for (int i = 0; i < 3000; ++i) hot(); return 1; })"),
                                     scratch_file("slow.c", R"(
    __attribute__((noipa)) static void step(void) {}
    void workload_prepare(void) { step(); })")});
  const Path file = scratch_dir() / "exclude.txt";
  tune("3%", file, build_and_run(spec));
  EXPECT_EQ(rules_in(file), (Strings{"~hot", "~step file:fast.c"}));
}

struct Setting {
  std::string name;
  std::string compiler;
  Counter counter;
};

class Compensation : public testing::TestWithParam<Setting> {};
INSTANTIATE_TEST_SUITE_P(Lexer, Compensation,
                         testing::Values(Setting{"gcc_inline", "gcc", Counter::kInline},
                                         Setting{"gcc_override", "gcc", Counter::kTimer},
                                         Setting{"clang_inline", "clang", Counter::kInline}),
                         [](const auto& test) { return test.param.name; });

TEST_P(Compensation, MatchesTheBuildWithoutProbesBeforeAndAfterTuning) {
  const std::string& compiler = GetParam().compiler;
  const CallTruth truth = true_calls(build_firmware(unprobed_workload_spec("lexer.c", compiler)));
  ASSERT_EQ(truth.functions.at("workload_run").calls, 1);
  FirmwareSpec spec = workload_spec("lexer.c", compiler);
  spec.counter = GetParam().counter;

  const Accuracy probed = measure_accuracy(with_plugin(spec, {"after-inlining"}), truth);
  ASSERT_GT(probed.overhead, 25);
  EXPECT_LT(std::abs(probed.run_error), compiler == "clang" ? 3 : 2.5);
  EXPECT_LT(probed.misplaced, 1);
  const Json plan = tickprof_json({"tune", probed.run.elf, probed.run.log, "--overhead", "20%"});
  EXPECT_NEAR(100 * plan["overhead"].get<double>(), probed.overhead, 5);

  const Accuracy tuned =
      measure_accuracy(with_plugin(spec, {"after-inlining", tuned_exclusions(probed.run)}), truth);
  EXPECT_NEAR(tuned.overhead, 100 * plan["predicted_overhead"].get<double>(), 3);
  EXPECT_LT(tuned.overhead, probed.overhead / 2);
  EXPECT_TRUE(tuned.shows_hottest);
  EXPECT_LT(tuned.misplaced, 100 * plan["shift"].get<double>());
  EXPECT_LT(std::abs(tuned.run_error), 2.5);
}

// A tick of the timer is 40 ns, so here it is 5 to 20 instructions long.
TEST(Calibration, ACoarseCounterMeasuresAboutTheSameCost) {
  const Firmware firmware{program_run().elf};
  const auto instructions_of_overhead = [&](int shift) {
    const FirmwareRun run = run_firmware(firmware, {.icount_shift = shift});
    const Json report = tickprof_json({"report", run.elf, run.log});
    return std::ldexp(report["overhead_ticks"].get<double>() * 40, -shift);
  };
  const double exact = instructions_of_overhead(6);
  for (const int shift : {1, 2, 3}) {
    EXPECT_NEAR(instructions_of_overhead(shift) / exact, 1, 0.1) << shift;
  }
}

}  // namespace
}  // namespace tickprof::test
