#include <gmock/gmock.h>

#include <cstdlib>
#include <map>
#include <random>

#include "flags/plugin_flags.h"
#include "support/json.h"
#include "support/log_writer.h"
#include "support/stored_firmware.h"

namespace tickprof::test {
namespace {

using testing::HasSubstr;
/// Blocks and bytes, by function.
using Blocks = std::map<std::string, std::pair<uint64_t, uint64_t>>;

Json memory_of(const FirmwareRun& run, const Strings& options = {}) {
  Strings arguments = {"memory", run.elf, run.log};
  append(arguments, options);
  return tickprof_json(arguments);
}

Blocks blocks_in(const Json& rows, const char* count = "blocks") {
  Blocks blocks;
  for (const Json& row : rows) {
    EXPECT_TRUE(blocks.emplace(row["function"], std::pair(row[count], row["bytes"])).second)
        << rows;
  }
  return blocks;
}

Json stack_of(const Json& memory, const std::string& name) {
  for (const Json& row : memory["stacks"]) {
    if (row["name"] == name) return row;
  }
  throw std::runtime_error("no stack of " + name + " in " + memory.dump());
}

bool warns(const Json& memory, const std::string& code) {
  return contains(memory["warnings"].dump(), '"' + code + '"');
}

/// The exit status, and all that it prints.
std::pair<int, std::string> check(const FirmwareRun& run, const std::string& limits) {
  const Path file = scratch_dir() / "limits.toml";
  write_file(file, limits);
  const ProcessResult result = run_tickprof({"assert", run.elf, run.log, "--limits", file});
  return {result.status, result.out + result.err};
}

enum class Probes { kDefault, kEveryCall, kNone, kAfterLinking };

struct Build {
  std::string name;
  Probes probes;
  FirmwareSpec spec = {};
  bool is_always_run = true;

  FirmwareSpec of(const std::string& source) const {
    FirmwareSpec all = spec;
    all.sources = {"tests/memory/firmware/" + source};
    all.counter = Counter::kTimer;
    all.instrument = probes == Probes::kEveryCall;
    return probes == Probes::kDefault ? with_plugin(all, {"after-inlining"}) : all;
  }

  FirmwareRun run(FirmwareSpec all) const {
    if (probes != Probes::kAfterLinking) return build_and_run(all);
    all.definitions.emplace_back("TICKPROF_PROBES=4");
    const Firmware patched{scratch_dir() / "probed.elf"};
    run_tickprof_ok({"patch", build_firmware(all).elf, "-o", patched.elf});
    return run_firmware(patched);
  }
};

auto sample_of(std::vector<Build> builds) {
  std::erase_if(builds, [](const Build& each) {
    return !each.is_always_run && std::getenv("TICKPROF_FULL_MATRIX") == nullptr;
  });
  return testing::ValuesIn(builds);
}

std::string name_of(const testing::TestParamInfo<Build>& test) { return test.param.name; }

class OwnAllocator : public testing::TestWithParam<Build> {};
INSTANTIATE_TEST_SUITE_P(
    On, OwnAllocator,
    sample_of(
        {{"default", Probes::kDefault},
         {"no_probes", Probes::kNone},
         {"every_call", Probes::kEveryCall},
         {"after_linking", Probes::kAfterLinking},
         {"clang", Probes::kDefault, {.compiler = "clang"}, false},
         {"O0", Probes::kNone, {.optimization = "-O0"}, false},
         {"lto", Probes::kDefault, {.lto = true}, false},
         {"m0", Probes::kDefault, {.board = "microbit", .definitions = {"WORDS=2400"}}, false},
         {"riscv", Probes::kNone, {.board = "riscv32"}, false},
         {"a53", Probes::kNone, {.board = "cortex-a53", .compiler = "clang"}, false}}),
    name_of);

TEST_P(OwnAllocator, NamesTheFunctionThatAsked) {
  const Json memory = memory_of(GetParam().run(GetParam().of("pool.c")));
  EXPECT_EQ(blocks_in(memory["unfreed"]), (Blocks{{"plain", {2, 200}},
                                                  {"jumps", {1, 8}},
                                                  {"unprobed", {1, 24}},
                                                  {"inlined", {1, 40}},
                                                  {"hot", {150, 600}},
                                                  {"reports_itself", {1, 56}},
                                                  {"Software0_IRQHandler", {1, 12}}}));
  const Json& heap = memory["heap"];
  EXPECT_EQ(heap["end_bytes"], 940);
  EXPECT_EQ(heap["peak_bytes"], 940 + 500);
  EXPECT_EQ(heap["allocations"], 159);
  EXPECT_EQ(heap["frees"], 3);
  EXPECT_EQ(heap["earlier_frees"], 1);
  EXPECT_EQ(blocks_in(memory["failures"], "requests"), (Blocks{{"greedy", {1, 100000}}}));
  ASSERT_EQ(memory["double_frees"].size(), 1);
  EXPECT_EQ(memory["double_frees"][0]["function"], "second_owner");
  EXPECT_EQ(memory["double_frees"][0]["first_freed_by"], "first_owner");
  EXPECT_EQ(memory["double_frees"][0]["allocated_by"], "plain");
  EXPECT_TRUE(warns(memory, "double-free") && warns(memory, "heap-exhausted"));
}

TEST(HeapBudgets, HoldToTheByte) {
  const FirmwareRun run = build_and_run(Build{"", Probes::kNone}.of("pool.c"));
  for (const auto& [limits, status] : std::map<std::string, int>{
           {"[[heap]]\nmax = 1440\nmax_failed = 1\nmax_double_frees = 1\n"
            "[[unfreed]]\nmax = '940 bytes'\n[[unfreed]]\nfunction = 'tidy'\nmax = 0",
            0},
           {"[[heap]]\nmax = '1.4 KiB'", 1},
           {"[[heap]]\nmax_failed = 0", 1},
           {"[[heap]]\nmax_double_frees = 0", 1},
           {"[[unfreed]]\nfunction = 'plain'\nmax = 199", 1},
           {"[[unfreed]]\nfunction = 'plian'\nmax = 0", 2},
           {"[[heap]]\nmax = '2 kB'", 2},
           {"[[heap]]\nmax = -1", 2}}) {
    const auto [actual, text] = check(run, limits);
    EXPECT_EQ(actual, status) << limits << text;
  }
  const Strings command = {"memory", run.elf, run.log};
  EXPECT_THAT(run_tickprof_ok(command).out, testing::ContainsRegex("hot +150 +600 "));
  EXPECT_THAT(
      run_tickprof_ok({"memory", run.elf, run.log, "--format", "csv", "--table", "unfreed"}).out,
      testing::ContainsRegex("^function,blocks,bytes,.*\nhot,150,600,"));
}

FirmwareSpec with_malloc(FirmwareSpec spec) {
  spec.definitions.emplace_back("TICKPROF_MALLOC=1");
  for (const std::string& name : split(read_file(source_path("hal/wrap/malloc.txt")))) {
    spec.flags.push_back("-Wl,--wrap=" + name);
  }
  return spec;
}

FirmwareSpec nano(FirmwareSpec spec = {}) {
  spec.link_flags = {"-Wl,--start-group", "-lstdc++_nano", "-lc_nano", "-Wl,--end-group"};
  return spec;
}

class Newlib : public testing::TestWithParam<Build> {};
INSTANTIATE_TEST_SUITE_P(On, Newlib,
                         sample_of({{"full", Probes::kDefault, {.definitions = {"THROWS"}}},
                                    {"nano_m0", Probes::kNone,
                                     nano({.board = "microbit", .definitions = {"WORDS=1000"}})},
                                    {"nano", Probes::kNone, nano(), false},
                                    {"after_linking", Probes::kAfterLinking, {}, false},
                                    {"O0", Probes::kNone, {.optimization = "-O0"}, false},
                                    {"every_call", Probes::kEveryCall, {}, false},
                                    {"lto", Probes::kDefault, {.lto = true}, false},
                                    {"clang", Probes::kDefault, {.compiler = "clang"}, false},
                                    {"a7", Probes::kNone, {.board = "cortex-a7"}, false}}),
                         name_of);

TEST_P(Newlib, CountsEachBlockOnceForTheFunctionThatAsked) {
  const FirmwareSpec spec = with_malloc(GetParam().of("library.cpp"));
  const bool throws = std::ranges::count(spec.definitions, "THROWS") != 0;
  const FirmwareRun run = GetParam().run(spec);
  const Json memory = memory_of(run);
  EXPECT_EQ(blocks_in(memory["unfreed"]), (Blocks{{"by_malloc", {1, 10}},
                                                  {"by_growing", {1, 900}},
                                                  {"by_calloc", {1, 21}},
                                                  {"by_reentrant", {1, 14}},
                                                  {"by_memalign", {1, 30}},
                                                  {"by_strdup", {1, 12}},
                                                  {"by_array", {1, 72}},
                                                  {"by_nothrow", {1, 36}},
                                                  {"by_vector", {1, 32}},
                                                  {"fails_to_grow", {1, 50}},
                                                  {"by_new", {1, 36}}}));
  EXPECT_EQ(memory["heap"]["peak_bytes"], 1177 + 2000);
  EXPECT_EQ(memory["heap"]["earlier_frees"], 0);
  Blocks failures{{"fails_to_grow", {1, 1U << 30}}};
  if (throws) {
    failures["throws"] = {run.value("caught"), 1U << 30};
  }
  EXPECT_EQ(blocks_in(memory["failures"], "requests"), failures);
  ASSERT_EQ(memory["double_frees"].size(), 1);
  EXPECT_EQ(memory["double_frees"][0]["function"], "frees");
  EXPECT_EQ(memory["double_frees"][0]["first_freed_by"], "deletes");
}

FirmwareRun run_stacks(const Strings& definitions, Build build = {"", Probes::kEveryCall}) {
  append(build.spec.definitions, definitions);
  return build.run(build.of("stacks.c"));
}

class Stacks : public testing::TestWithParam<Build> {};
INSTANTIATE_TEST_SUITE_P(On, Stacks,
                         sample_of({{"default", Probes::kDefault},
                                    {"m0", Probes::kEveryCall, {.board = "microbit"}},
                                    {"O0", Probes::kEveryCall, {.optimization = "-O0"}, false},
                                    {"clang", Probes::kDefault, {.compiler = "clang"}, false}}),
                         name_of);

TEST_P(Stacks, HaveTheirPeakItsCallsAndTheProbesPart) {
  const FirmwareRun run = run_stacks({"MODE=TICKPROF_UNTIL_FULL"}, GetParam());
  const Json memory = memory_of(run);
  const Json main = stack_of(memory, "main");
  // Only probes go below the deepest variable.
  const auto below = main["peak_bytes"].get<int64_t>() - static_cast<int64_t>(run.value("depth"));
  EXPECT_GE(below, 0);
  EXPECT_GE(main["probe_bytes"], below);
  EXPECT_LE(main["probe_bytes"], below + 96);
  EXPECT_EQ(main["path"].get<Strings>(), (Strings{"main", "descend", "descend", "descend",
                                                  "Software0_IRQHandler", "format_line"}));
  EXPECT_EQ(stack_of(memory, "roomy")["peak_bytes"], 160);
  EXPECT_EQ(stack_of(memory, "tight")["size_bytes"], 400);
  EXPECT_EQ(stack_of(memory, "tight")["left_bytes"], 20);
  EXPECT_THAT(memory["warnings"].dump(), HasSubstr("tight (20 of 400 bytes left)"));
}

TEST(StackReadings, OutlastARingAndAFullBuffer) {
  for (const std::string mode : {"TICKPROF_RING", "TICKPROF_UNTIL_FULL"}) {
    const FirmwareRun run = run_stacks({"MODE=" + mode, "FLOOD"});
    const Json memory = memory_of(run);
    EXPECT_GT(memory["lost_events"], 0);
    EXPECT_EQ(stack_of(memory, "tight")["left_bytes"], 20);
    EXPECT_EQ(stack_of(memory, "tight")["uncertain"], Json::array());
    EXPECT_GE(stack_of(memory, "main")["peak_bytes"], run.value("depth"));
    // The ring has lost the calls, and no others may stand in for them.
    EXPECT_EQ(stack_of(memory, "main")["path"].empty(), mode == "TICKPROF_RING");
    EXPECT_EQ(check(run, "[[stack]]\nmax = '95%'\nmin_left = 20").first, 0);
    EXPECT_THAT(check(run, "[[stack]]\nmin_left = 21").second,
                testing::ContainsRegex("fail .*20 bytes .tight"));
    EXPECT_EQ(check(run, "[[stack]]\ncontext = 'roomy'\nmax = 159").first, 1);
    EXPECT_EQ(check(run, "[[stack]]\ncontext = 'nobody'\nmax = 1").first, 2);
  }
}

TEST(StackReadings, AtTheStopHoldNoInterruptOff) {
  const FirmwareRun run = run_stacks({"MODE=TICKPROF_UNTIL_FULL", "VAST"});
  ASSERT_GT(run.value("alarms_due"), 30);
  EXPECT_NEAR(run.value("alarms"), run.value("alarms_due"), 1);
  const Json memory = memory_of(run);
  EXPECT_EQ(stack_of(memory, "vast")["left_bytes"], 28000);
  EXPECT_EQ(stack_of(memory, "vast")["uncertain"], Json::array());
  EXPECT_EQ(stack_of(memory, "tight")["uncertain"], Json::array({"stack-exceeded"}));
}

TEST(StackReadings, OfARecordingThatGoesOnComeFromTheTickAndPassNoBudget) {
  const FirmwareRun run = run_stacks({"MODE=TICKPROF_RING", "DUMP"});
  const Json tight = stack_of(memory_of(run), "tight");
  EXPECT_EQ(tight["left_bytes"], 20);
  EXPECT_EQ(tight["uncertain"], Json::array({"stack-unread"}));
  EXPECT_THAT(check(run, "[[stack]]\nmax = '99%'").second, HasSubstr("inconclusive"));
}

FirmwareRun run_task_block(const Strings& definitions) {
  return build_and_run({.sources = {"tests/memory/firmware/task_block.c"},
                        .board = "riscv32",
                        .definitions = definitions});
}

TEST(FreeRtos, GivesAStackItsWholeSizeOffCortexM) {
  const Json worker = stack_of(memory_of(run_task_block({"VERSION=11"})), "worker");
  EXPECT_EQ(worker["size_bytes"], 400);
  EXPECT_EQ(worker["peak_bytes"], 300);
  EXPECT_EQ(worker["uncertain"], Json::array());
}

TEST(FreeRtos, MarksAStackWhoseTopTheKernelDoesNotKeep) {
  for (const Strings& kernel :
       {Strings{"VERSION=9"}, {"VERSION=11", "configRECORD_STACK_HIGH_ADDRESS=0"}}) {
    const FirmwareRun run = run_task_block(kernel);
    const Json worker = stack_of(memory_of(run), "worker");
    EXPECT_EQ(worker["left_bytes"], 100);
    EXPECT_EQ(worker["uncertain"], Json::array({"stack-top-unknown"}));
    EXPECT_THAT(run_tickprof_ok({"memory", run.elf, run.log}).out,
                testing::ContainsRegex(R"(worker +264\? +164\? +100 +62.1%\?)"));

    // The true peak is 300 bytes, or 75%.
    const auto limit = [&](const std::string& bound) {
      return check(run, "[[stack]]\ncontext = 'worker'\n" + bound);
    };
    EXPECT_THAT(limit("max = 200"), testing::Pair(1, HasSubstr("inconclusive")));
    EXPECT_THAT(limit("max = '70%'"), testing::Pair(1, HasSubstr("inconclusive")));
    EXPECT_THAT(limit("max = 150"), testing::Pair(1, HasSubstr("fail")));
    EXPECT_EQ(limit("min_left = 100").first, 0);
  }
}

TEST(FreeRtos, NeedsNoLineMore) {
  const char* own = std::getenv("FREERTOS_KERNEL_PATH");
  const Path kernel = source_path(own != nullptr ? own : "build/freertos");
  if (!std::filesystem::exists(kernel / "tasks.c")) {
    ASSERT_EQ(std::getenv("CI"), nullptr) << "tests/realtime/setup got no FreeRTOS";
    GTEST_SKIP() << "There is no FreeRTOS: run tests/realtime/setup";
  }
  FirmwareSpec spec = Build{"", Probes::kDefault}.of("kernel.c");
  spec.definitions = {"INCLUDE_uxTaskGetStackHighWaterMark=1"};
  spec.includes = {source_path("examples/freertos"), kernel / "include",
                   kernel / "portable/GCC/ARM_CM3"};
  for (const char* source :
       {"tasks.c", "list.c", "portable/GCC/ARM_CM3/port.c", "portable/MemMang/heap_4.c"}) {
    spec.plain_sources.push_back(kernel / source);
  }
  const FirmwareRun run = build_and_run(spec);
  const Json memory = memory_of(run);

  const Json worker = stack_of(memory, "worker");
  EXPECT_EQ(worker["size_bytes"], 4 * 240);
  EXPECT_EQ(worker["left_bytes"], run.value("left"));
  EXPECT_EQ(worker["path"].get<Strings>(), (Strings{"worker", "fills"}));
  EXPECT_TRUE(worker["nearly_full"]);
  EXPECT_FALSE(stack_of(memory, "boss")["nearly_full"]);
  EXPECT_EQ(memory["stacks"].size(), 4);

  // Each block has a header of 8 bytes. The other four are of two tasks; only V11 says who asked.
  Blocks unfreed = blocks_in(memory["unfreed"]);
  EXPECT_EQ(unfreed["leaks"], Blocks::mapped_type(3, 3 * 104));
  EXPECT_EQ(unfreed["main"].first + unfreed["xTaskCreate"].first, 4) << memory["unfreed"];
  EXPECT_LE(memory["unfreed"].size(), 3);
  EXPECT_EQ(blocks_in(memory["failures"], "requests"), (Blocks{{"greedy", {1, 100000008}}}));
  ASSERT_EQ(memory["double_frees"].size(), 1);
  EXPECT_EQ(memory["double_frees"][0]["function"], "frees");
}

// As FreeRTOS's heap_3, which reports what malloc() has reported already.
TEST(TwoAllocators, OneOnTopOfTheOtherCountEachBlockOnce) {
  const FirmwareSpec spec = with_malloc(Build{"", Probes::kDefault}.of("layered.c"));
  const Json memory = memory_of(build_and_run(spec));
  EXPECT_EQ(blocks_in(memory["unfreed"]), (Blocks{{"leaks", {2, 60}}, {"borrows", {1, 7}}}));
  EXPECT_EQ(memory["heap"]["allocations"], 6);
  EXPECT_EQ(memory["heap"]["frees"], 3);
  EXPECT_EQ(memory["heap"]["failed"], 1);
  EXPECT_EQ(memory["heap"]["double_frees"], 1);
}

// ---- Random logs, against a model that knows all that happened.

struct Step {
  uint32_t address;
  uint32_t size;  ///< 0 for a free.
};

/// Without the frames of these blocks, the reader finds a gap.
std::string without_blocks(const std::string& log, size_t first, size_t last,
                           std::vector<bool>& is_kept) {
  std::string kept;
  size_t block = 0;
  for (size_t at = 0; at < log.size();) {
    LogWords words(2);
    log.copy(reinterpret_cast<char*>(words.data()), 8, at);
    words.resize(words[1] & 0xFFFF);
    const std::string frame = log.substr(at, 4 * words.size());
    frame.copy(reinterpret_cast<char*>(words.data()), frame.size());
    at += frame.size();
    const bool is_block = (words[1] >> 16 & 15) == 2;
    const bool keeps = !is_block || block < first || block > last;
    block += is_block ? 1 : 0;
    kept += keeps ? frame : "";
    for (const uint32_t word : words) {
      if (is_block && (word & 0x00FEF000) == 0x0098C000 && word >> 24 < 5) is_kept.push_back(keeps);
    }
  }
  return kept;
}

TEST(RandomLogs, CallOnlyTrueLeaksUnfreedWhateverIsLostOrChosen) {
  const FirmwareRun names = {.elf = stored_firmware().elf, .log = scratch_dir() / "random.tplog"};
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::map<uint32_t, uint32_t> live;
    std::vector<Step> steps;
    LogWriter writer;
    for (int i = -100; i < 600; ++i) {
      const uint32_t address = 0x20000000 + 16 * (random() % 200);
      const uint32_t size = live.erase(address) != 0 ? 0 : live[address] = 1 + random() % 300;
      if (i < 0) continue;
      steps.push_back({address, size});
      size != 0 ? writer.record(0x98, {address, size, 1, 1}, 10)
                : writer.record(0x99, {address, 1, 1}, 10);
    }
    // A whole log, one that has wrapped, and one with a hole; each with a window and without.
    std::vector<bool> is_kept;
    write_file(names.log,
               without_blocks(writer.finish(), std::array{99, 0, 3}[seed % 3], 3, is_kept));
    ASSERT_EQ(is_kept.size(), steps.size());
    const size_t first = std::ranges::find(is_kept, true) - is_kept.begin();
    const size_t from = seed % 2 == 0 ? 0 : 400 + random() % 50;
    const size_t to = seed % 2 == 0 ? steps.size() : 500 + random() % 50;
    const auto moment = [&](size_t step) { return std::to_string(10 * (step - first) + 5); };
    const Json memory = memory_of(
        names, seed % 2 == 0 ? Strings{} : Strings{"--from", moment(from), "--to", moment(to)});

    std::map<uint32_t, size_t> known;
    uint64_t peak = 0;
    for (size_t i = first; i < steps.size(); ++i) {
      known.erase(steps[i].address);
      if (steps[i].size != 0) known[steps[i].address] = i;
      if (!is_kept[i]) known.clear();
      uint64_t bytes = 0;
      for (const auto& [address, step] : known) bytes += steps[step].size;
      peak = i + 1 >= from && i < to ? std::max(peak, bytes) : peak;
    }
    Blocks::mapped_type leaks;
    for (const auto& [address, step] : known) {
      if (step >= from && step < to) leaks = {leaks.first + 1, leaks.second + live.at(address)};
    }
    ASSERT_EQ(memory["unfreed"].size(), 1);
    EXPECT_EQ(blocks_in(memory["unfreed"]).begin()->second, leaks);
    EXPECT_EQ(memory["heap"]["peak_bytes"], peak);
    EXPECT_EQ(memory["heap"]["double_frees"], 0);
    EXPECT_EQ(memory["heap"]["uncertain"].empty(), seed % 3 != 2);
    EXPECT_EQ(memory["unaccounted"].empty(), seed % 3 != 2 || seed % 2 != 0);
  }
}

}  // namespace
}  // namespace tickprof::test
