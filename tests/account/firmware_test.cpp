// The account of time, on firmware that runs on QEMU.

#include <map>

#include <gtest/gtest.h>

#include "account/specs.h"
#include "realtime/scenarios.h"
#include "stacks/waits/wait_code.h"
#include "support/truth.h"

namespace tickprof::test {
namespace {

double sum_of(const Json& rows, const char* field) {
  double sum = 0;
  for (const Json& each : rows) sum += each[field].get<double>();
  return sum;
}

QemuOptions with_seed(int seed) {
  return {
      .arguments = {"-device", "loader,addr=0x20300000,data-len=4,data=" + std::to_string(seed)}};
}

/// By the emulator's count.
double true_share(const Firmware& firmware, const Truth& truth, const std::string& context) {
  const std::string prefix = context.substr(0, context.find('_')) + "_";
  uint64_t instructions = 0;
  for (const Symbol& symbol : firmware.symbols()) {
    instructions += symbol.name.starts_with(prefix) ? truth.instructions_in(symbol) : 0;
  }
  return static_cast<double>(instructions) / static_cast<double>(truth.instructions);
}

const Firmware& unprobed() {
  static const Firmware kFirmware = [] {
    FirmwareSpec spec{.sources = {"tests/account/firmware/whole.c"}, .counter = Counter::kTimer};
    spec.instrument = false;
    spec.definitions = {"UNPROBED"};
    return build_firmware(spec);
  }();
  return kFirmware;
}

Truth truth_of(int seed) {
  return run_with_truth(unprobed(),
                        {.from = "truth_begin", .to = "truth_end", .qemu = with_seed(seed)});
}

TEST(WholeFirmware, HasTheSharesAndWaitsThatItHasWithoutProbes) {
  const FirmwareSpec every_call{.sources = {"tests/account/firmware/whole.c"},
                                .counter = Counter::kTimer};
  const std::map<bool, Firmware> probed{{true, build_firmware(every_call)},
                                        {false, build_firmware(after_inlining(every_call))}};
  for (int seed = 1; seed <= 6; ++seed) {
    const bool has_tasks = seed % 2 != 0;
    const Truth truth = truth_of(seed);
    for (const auto& [getters_have_probes, firmware] : probed) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", every call " << getters_have_probes);
      const FirmwareRun run = run_firmware(firmware, with_seed(seed));
      const Json contexts = ask("contexts", run)["contexts"];
      EXPECT_EQ(contexts.size(), has_tasks ? 5 : 3);
      for (const Json& context : contexts) {
        const std::string name = context["name"];
        const double expected = true_share(unprobed(), truth, name);
        const bool depends_on_wait = name == "radio" || name == "idle";
        if (getters_have_probes && depends_on_wait) {
          EXPECT_EQ(context["uncertain"], Json::array({"probes-dominate"})) << name;
        } else {
          EXPECT_NEAR(context["share"], expected, 0.01) << name;
        }
      }
      EXPECT_NEAR(sum_of(contexts, "share"), 1, 1e-9);

      const Json functions = ask("report", run)["functions"];
      EXPECT_NEAR(sum_of(functions, "share"), 1, 1e-4);
      const Json wait = named(functions, has_tasks ? "radio_wait" : "main_wait");
      EXPECT_NEAR(wait["elapsed_ticks"].get<double>() / wait["calls"].get<double>() /
                      static_cast<double>(truth.run.value("wait")),
                  1, 0.02);
      // The background gets back what the handlers' probes took, so their doubt is its shares' too.
      const Json of_share = has_tasks ? Json::array() : named(contexts, "main")["uncertain"];
      EXPECT_EQ(wait["uncertain"],
                getters_have_probes ? Json::array({"probes-dominate"}) : of_share);
    }
  }
}

TEST(Waits, KeepTheirShareUnderAHandlerWithHeavyProbes) {
  FirmwareSpec spec{.sources = {"tests/account/firmware/waiter.c"}, .counter = Counter::kTimer};
  const Firmware probed = build_firmware(after_inlining(spec, {"min-size=0"}));
  spec.instrument = false;
  const Firmware plain = build_firmware(spec);
  for (const int shape : {0, 1, 2, 3}) {
    SCOPED_TRACE(shape);
    const Truth truth =
        run_with_truth(plain, {.from = "truth_begin", .to = "truth_end", .qemu = with_seed(shape)});
    const Json radio =
        named(ask("contexts", run_firmware(probed, with_seed(shape)))["contexts"], "radio");
    const bool may_give_up = shape == 3;
    EXPECT_EQ(radio["uncertain"], may_give_up ? Json::array({"probes-dominate"}) : Json::array());
    if (!may_give_up) {
      EXPECT_NEAR(radio["share"], true_share(plain, truth, "radio"), 0.01);
    }
  }
}

TEST(Waits, AreToldFromWorkOnEachCoreWithEachCompiler) {
  for (const std::string board : {"microbit", "mps2-an385", "cortex-a7", "cortex-a53", "riscv32"}) {
    for (const char* compiler : {"gcc", "clang"}) {
      for (const char* level : {"-O0", "-Os", "-O2"}) {
        SCOPED_TRACE(testing::Message() << board << " " << compiler << " " << level);
        const symbols::Image image(build_firmware({.sources = {"tests/account/firmware/loops.c"},
                                                   .board = board,
                                                   .compiler = compiler,
                                                   .optimization = level,
                                                   .instrument = false,
                                                   .link_flags = {"-Wl,--no-gc-sections"},
                                                   .runtime = Runtime::kNone})
                                       .elf.string());
        WaitCode code(image);
        int loops = 0;
        for (const symbols::Symbol& function : image.functions()) {
          const std::string kind = function.name.substr(0, function.name.find('_'));
          if (kind != "polls" && kind != "works" && kind != "either") continue;
          ++loops;
          EXPECT_EQ(code.of(function).polls, kind != "works") << function.name;
          EXPECT_EQ(code.of(function).works, kind != "polls") << function.name;
        }
        EXPECT_EQ(loops, 18);
      }
    }
  }
}

TEST(Superloop, ThatSleepsIsIdleMeanwhile) {
  FirmwareSpec spec{.sources = {"tests/account/firmware/sleeper.c"}, .counter = Counter::kTimer};
  const Firmware every_call = build_firmware(spec);
  for (const Firmware& firmware : {every_call, build_firmware(after_inlining(spec))}) {
    for (const int shape : {0, 1}) {
      SCOPED_TRACE(firmware.elf.string() + ", shape " + std::to_string(shape));
      const FirmwareRun run = run_firmware(firmware, with_seed(shape));
      // Its leaves take 4,000 instructions a round in the loop, and 1,000 in the handler.
      const Json contexts = ask("contexts", run);
      const double instruction = 1.6 * 50 / contexts["raw_duration_ticks"].get<double>();
      const double load = 5000 * instruction;
      EXPECT_NEAR(contexts["load"], load, 0.01);
      EXPECT_NEAR(named(contexts["contexts"], "main")["share"], 4000 * instruction, 0.01);
      EXPECT_NEAR(named(contexts["contexts"], "(idle)")["share"], 1 - load, 0.01);
      const Json functions = ask("report", run)["functions"];
      const char* sleeper = shape == 0 ? "sleep_here" : "nap";
      EXPECT_EQ(named(functions, sleeper)["idle"], true) << functions;
      EXPECT_NEAR(named(functions, sleeper)["share"], 1 - load, 0.01);
      EXPECT_NEAR(named(ask("tree", run)["nodes"], sleeper)["share"],
                  shape == 0 ? 1 - 1000 * instruction : 1 - load, 0.01);
      EXPECT_NEAR(sum_of(functions, "share"), 1, 1e-3);
    }
  }
  for (const int shape : {2, 3, 4}) {
    const Json unsure = ask("contexts", run_firmware(every_call, with_seed(shape)));
    EXPECT_TRUE(unsure["load"].is_null());
    EXPECT_PRED2(contains, named(unsure["contexts"], "main")["uncertain"].dump(), "may-sleep");
  }
}

TEST(Superloop, HasItsOwnTimeThoughNeitherItsEntryNorItsExitIsInTheLog) {
  for (const std::string mode : {"TICKPROF_UNTIL_FULL", "TICKPROF_RING"}) {
    const FirmwareRun run = build_and_run(scripted_firmware("superloop.c", {"MODE=" + mode}));
    const Json functions = ask("report", run)["functions"];
    EXPECT_EQ(functions.size(), 2) << functions;
    EXPECT_NEAR(named(functions, "superloop")["share"], 0.9, 0.001) << mode;
    EXPECT_NEAR(named(functions, "blink")["share"], 0.1, 0.001) << mode;
    EXPECT_ROW(ask("tree", run)["nodes"], {"name" : "blink", "depth" : 2});
  }
}

TEST(Superloop, HasItsTimeInTotalsToo) {
  const FirmwareRun run =
      build_and_run(scripted_firmware("superloop.c", {"MODE=TICKPROF_UNTIL_FULL", "TOTALS"}));
  EXPECT_ROW(ask("report", run)["functions"], {"name" : "(in no call)", "share" : 0.9});
}

TEST(WholeFirmware, HasTheSharesInTotalsThatItHasWithoutProbes) {
  FirmwareSpec spec{.sources = {"tests/account/firmware/whole.c"}, .counter = Counter::kTimer};
  spec.definitions = {"TOTALS"};
  const Firmware probed = build_firmware(spec);
  for (const int seed : {1, 2}) {
    const Truth truth = truth_of(seed);
    const Json functions = ask("report", run_firmware(probed, with_seed(seed)))["functions"];
    EXPECT_NEAR(sum_of(functions, "share"), 1, 1e-4);
    for (const std::string context : {"SysTick", "Alarm", "control"}) {
      const Json leaf = named(functions, context + "_leaf");
      EXPECT_NEAR(leaf.is_null() ? 0 : leaf["share"].get<double>(),
                  true_share(unprobed(), truth, context), 0.01)
          << seed << context;
    }
  }
}

TEST(UnrecordedSwitches, MarkCallsThatOverlap) {
  const FirmwareRun run = build_and_run(scripted_firmware("crossing.c"));
  EXPECT_ROW(
      ask("report", run, {"--mode", "flat"})["functions"],
      {"name" : "send", "total_ticks" : 600, "whole_calls" : 0, "uncertain" : ["calls-cross"]});
  EXPECT_ROW(ask("report", run)["functions"], {"name" : "send", "uncertain" : ["calls-cross"]});
}

TEST(SkippedFrames, CloseWhereTheyAreLeftWhoeverCatchesAndHoweverTheBufferIsKept) {
  for (const char* compiler : {"gcc", "clang"}) {
    FirmwareSpec spec = scripted_firmware("catchers.cpp");
    spec.compiler = compiler;
    spec.wrap_unwind = true;
    for (const FirmwareSpec& each : {spec, after_inlining(spec, {"min-size=0"})}) {
      SCOPED_TRACE(testing::Message() << compiler << ", every call " << each.instrument);
      const Report profile = report(build_and_run(each));
      EXPECT_EQ(profile.warnings, Strings{});
      EXPECT_EQ(function(profile, "fail").total_ticks, 5 * 7);
      EXPECT_EQ(function(profile, "parse").total_ticks, 5 * 27);
      EXPECT_EQ(function(profile, "outer").max_ticks, 27 + 1000 + 300);
      EXPECT_EQ(function(profile, "descend").total_ticks, 27 + 2 * 5000);
      EXPECT_EQ(function(profile, "guarded_catcher").max_ticks, 27 + 3 * 5000 + 1000);
      EXPECT_EQ(function(profile, "borrower").total_ticks, 2 * 27);
      EXPECT_EQ(function(profile, "jumper").max_ticks, 2 * 27 + 1000);
    }
  }
}

}  // namespace
}  // namespace tickprof::test
