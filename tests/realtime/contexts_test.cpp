// Firmware on QEMU, through `tickprof contexts` and `tickprof data`.

#include <gtest/gtest.h>

#include "realtime/scenarios.h"
#include "support/truth.h"

namespace tickprof::test {
namespace {

constexpr double kTicksPerInstruction = 25e6 * 64e-9;

// The expected figures follow from the schedule in firmware/schedule.c.
void expect_schedule(const FirmwareSpec& spec) {
  const Json json = ask("contexts", build_and_run(spec));
  const Json& rows = json["contexts"];
  EXPECT_EQ(json["warnings"], Json::array());
  EXPECT_EQ(json["duration_ticks"], 7310);
  EXPECT_EQ(rows.size(), 5U);
  EXPECT_ROW(rows, {
    "name" : "control",
    "priority" : 3,
    "ticks" : 3400,
    "runs" : 10,
    "preemptions" : 0,
    "run_min_ticks" : 300,
    "run_max_ticks" : 700,
    "run_max_at_ticks" : 4477,
    "latency_min_ticks" : 6,
    "latency_max_ticks" : 6,
    "period_min_ticks" : 681,
    "period_max_ticks" : 1101,
    "jitter_ticks" : 420
  });
  EXPECT_DOUBLE_EQ(named(rows, "control")["period_mean_ticks"], 6629.0 / 9);
  EXPECT_DOUBLE_EQ(named(rows, "control")["share"], 3400.0 / 7310);
  EXPECT_ROW(rows, {
    "priority" : 1,
    "ticks" : 2540,
    "runs" : 10,
    "preemptions" : 20,
    "run_min_ticks" : 254,
    "run_max_ticks" : 254,
    "latency_max_ticks" : 5
  });
  EXPECT_ROW(rows, {"name" : "idle", "kind" : "idle", "ticks" : 1150});
  EXPECT_ROW(rows, {
    "number" : 36,
    "ticks" : 150,
    "runs" : 10,
    "preemptions" : 10,
    "run_max_ticks" : 15,
    "jitter_ticks" : 420
  });
  EXPECT_ROW(rows, {"number" : 37, "ticks" : 70, "runs" : 10, "run_min_ticks" : 7});

  const auto preempted = [&](const Json& by) {
    return row(json["preemptions"], {{"by", by["name"]}, {"count", 10}})["preempted"];
  };
  const Json outer = row(rows, {{"number", 36}});
  EXPECT_EQ(preempted(row(rows, {{"number", 37}})), outer["name"]);
  EXPECT_EQ(preempted(outer), "=logger, \"<a>\"");
  EXPECT_EQ(preempted(named(rows, "control")), "=logger, \"<a>\"");
}

TEST(Schedule, IsExactWithUnchangedHandlers) { expect_schedule(scripted("schedule")); }

TEST(Schedule, IsExactOnCortexM0WithHandlersThatAnnounceThemselves) {
  FirmwareSpec spec = scripted("schedule", {"EXPLICIT", "BUFFER_WORDS=1024"});
  spec.board = "microbit";
  expect_schedule(spec);
}

TEST(Schedule, IsExactOnCoresWithoutAnExceptionNumber) {
  for (const char* board : {"cortex-a7", "riscv32"}) {
    SCOPED_TRACE(board);
    FirmwareSpec spec = scripted("schedule", {"EXPLICIT"});
    spec.board = board;
    expect_schedule(spec);
  }
}

TEST(Schedule, IsListedInOrderAndCanBeNarrowed) {
  const FirmwareRun run = build_and_run(scripted("schedule"));
  const Json first_round = ask("contexts", run, {"--list", "--from", "300", "--to", "400"});
  EXPECT_EQ(first_round.at("lost_events"), 0);
  EXPECT_EQ(first_round.at("warnings"), Json::array());
  Strings lines;
  for (const Json& line : first_round["list"]) {
    lines.push_back(line["at_ticks"].dump() + " " + line["event"].get<std::string>() + " " +
                    line["subject"].get<std::string>());
  }
  EXPECT_EQ(lines, (Strings{"300 running ", "305 interrupt Software0_IRQHandler",
                            "315 interrupt Software1_IRQHandler",
                            "322 return to Software0_IRQHandler", "325 ready control",
                            "327 return to =logger, \"<a>\"", "331 switch to control"}));

  const Json control = ask("contexts", run, {"--context", "control", "--to", "681"})["contexts"];
  EXPECT_EQ(control.size(), 1U);
  EXPECT_ROW(control, {"ticks" : 300, "latency_max_ticks" : 6});
  EXPECT_EQ(run_tickprof({"contexts", run.elf, run.log, "--context", "nobody"}).status, 2);

  const std::string csv =
      run_tickprof_ok({"contexts", run.elf, run.log, "--format", "csv", "--table", "preemptions"})
          .out;
  EXPECT_TRUE(contains(csv, "control,\"'=logger, \"\"<a>\"\"\",10,\n")) << csv;
  const std::string text = run_tickprof_ok({"contexts", run.elf, run.log}).out;
  EXPECT_TRUE(contains(text, "46.5%")) << text;
}

TEST(Schedule, ATaskThatAnotherSuspendsIsNeitherReadyNorRunning) {
  const Json json = ask("contexts", build_and_run(scripted("suspend")));
  EXPECT_ROW(json["contexts"], {
    "name" : "worker",
    "runs" : 2,
    "run_min_ticks" : 30,
    "run_max_ticks" : 40,
    "latency_min_ticks" : 3,
    "latency_max_ticks" : 7
  });
  EXPECT_ROW(json["waits"],
             {"task" : "urgent", "holder" : "worker", "max_ticks" : 1148, "inverted_ticks" : 108});
}

// The truth holds the two instructions that call each hook, which the decoder takes out.
TEST(Schedule, MatchesTheInstructionCountUnderRandomInterruptsAndSwitches) {
  const std::pair<const char*, Counter> trials[] = {
      {"SEED=1", Counter::kInline}, {"SEED=2", Counter::kTimer}, {"SEED=3", Counter::kInline}};
  for (const auto& [seed, counter] : trials) {
    SCOPED_TRACE(seed);
    const Firmware firmware = build_firmware({.sources = {"tests/realtime/firmware/random.c"},
                                              .counter = counter,
                                              .definitions = {seed, "BUFFER_WORDS=65536"}});
    const Truth truth = run_with_truth(firmware, {.from = "truth_begin", .to = "truth_end"});
    const Json json = ask("contexts", truth.run);
    const Json& rows = json["contexts"];
    EXPECT_EQ(json["warnings"], Json::array());

    const std::pair<std::string, Json> contexts[] = {
        {"alpha", named(rows, "alpha")},
        {"beta", named(rows, "beta")},
        {"gamma", named(rows, "gamma")},
        {"Alarm", named(rows, "Alarm_IRQHandler")},
        {"Software0", named(rows, "Software0_IRQHandler")},
        {"Software1", named(rows, "Software1_IRQHandler")},
        {"Software2", row(rows, {{"name", "IRQ 22"}, {"starts_in", "software2_in_ram"}})}};
    double sum = json["overhead_ticks"];
    for (const auto& [prefix, context] : contexts) {
      ASSERT_FALSE(context.is_null()) << prefix << " in " << rows;
      double expected = 0;
      for (const Symbol& symbol : firmware.symbols()) {
        if (symbol.name.starts_with(prefix + "_") ||
            (prefix == "Alarm" && symbol.name.starts_with("board_alarm_"))) {
          expected += static_cast<double>(truth.instructions_in(symbol)) * kTicksPerInstruction;
        }
      }
      EXPECT_NEAR(context["ticks"].get<double>() / expected, 1, 0.02) << prefix;
      if (prefix.starts_with("Software")) {
        EXPECT_EQ(context["runs"], truth.entries_of(firmware.symbol(prefix + "_work")));
      }
      sum += context["ticks"].get<double>();
    }
    EXPECT_EQ(sum, json["raw_duration_ticks"]);
    EXPECT_NEAR(sum / (static_cast<double>(truth.instructions) * kTicksPerInstruction), 1, 0.001);
    EXPECT_ROW(json["preemptions"],
               {"by" : "Alarm_IRQHandler", "preempted" : "Software0_IRQHandler"});
  }
}

TEST(Schedule, TimesAShortHandlerToAFewInstructions) {
  const Firmware firmware = build_firmware(
      {.sources = {"examples/nested-interrupts/main.c"}, .counter = Counter::kTimer});
  const Truth truth = run_with_truth(firmware);
  double instructions = 0;
  for (const char* name : {"Alarm_IRQHandler", "board_alarm_acknowledge", "board_irq_pend"}) {
    instructions += static_cast<double>(truth.instructions_in(firmware.symbol(name)));
  }
  const Json json = ask("contexts", truth.run);
  const Json alarm = named(json["contexts"], "Alarm_IRQHandler");
  EXPECT_EQ(alarm["runs"], 200);
  // Eight of them are there only to call the hooks.
  EXPECT_NEAR(alarm["run_mean_ticks"].get<double>() / kTicksPerInstruction, instructions / 200, 10);
  EXPECT_ROW(json["preemptions"],
             {"by" : "Software0_IRQHandler", "preempted" : "Software1_IRQHandler"});
}

void expect_data(const FirmwareSpec& spec) {
  const FirmwareRun run = build_and_run(spec);
  const Json json = ask("data", run);
  EXPECT_EQ(json["warnings"], Json::array());
  EXPECT_EQ(json["events"], 801 + 6 + 3 + 6 + 7 + 7 + 10);
  EXPECT_EQ(json["values"].size(), 5U);
  EXPECT_ROW(json["values"],
             {"name" : "error", "count" : 801, "min" : -300, "max" : 500, "mean" : 100});
  EXPECT_ROW(json["values"], {"name" : "bytes", "min" : 4294967295, "max" : 18446744073709551615});
  EXPECT_ROW(json["values"], {"name" : "offset", "min" : -9223372036854775808});
  EXPECT_ROW(json["values"], {"name" : "volts", "count" : 3, "not_finite" : 1, "mean" : 0.625});
  EXPECT_ROW(
      json["states"],
      {"name" : "motor_mode", "state" : "kOff", "entries" : 2, "ticks" : 107, "max_ticks" : 100});
  EXPECT_ROW(json["states"], {"state" : "kWarming", "entries" : 1, "ticks" : 50});
  EXPECT_ROW(json["states"], {"state" : "kRunning", "value" : 7, "ticks" : 1000});
  EXPECT_ROW(json["states"], {"state" : "3"});
  EXPECT_ROW(json["markers"], {"name" : "tick", "count" : 5, "period_mean_ticks" : 1000});
  EXPECT_ROW(json["messages"], {
    "bus" : 0,
    "id" : 16,
    "direction" : "received",
    "count" : 5,
    "bytes" : 40,
    "per_second" : 1000,
    "jitter_ticks" : 200
  });
  EXPECT_ROW(json["messages"], {
    "bus" : 2,
    "id_hex" : "0x1fffffff",
    "direction" : "sent",
    "period_min_ticks" : 4095,
    "period_max_ticks" : 2000000000
  });
  EXPECT_DOUBLE_EQ(row(json["messages"], {{"bus", 2}})["period_mean_ticks"], 2016855406.0 / 6);

  const Json handler = ask("data", run, {"--list", "--context", "Software0_IRQHandler"})["list"];
  EXPECT_EQ(handler.size(), 1U);
  EXPECT_ROW(handler, {"subject" : "in a handler", "value" : 1});

  const Json contexts = ask("contexts", run)["contexts"];
  EXPECT_ROW(contexts, {"kind" : "task", "ticks" : 8462703});
  EXPECT_ROW(contexts, {"kind" : "task", "ticks" : 2008392703});
}

TEST(Data, IsExactThroughTheAssemblyPath) { expect_data(scripted("data")); }

TEST(Data, IsExactThroughThePortablePath) {
  expect_data(scripted("data", {"TICKPROF_PORTABLE_HOOKS=1"}));
}

TEST(Data, IsExactWithClang) {
  FirmwareSpec spec = scripted("data");
  spec.compiler = "clang";
  expect_data(spec);
}

TEST(Headers, CompileCleanlyAsC99AndCpp11) {
  const Path user = scratch_file("user.c", R"(
    #include <tickprof/data.h>
    #include <tickprof/freertos.h>
    #include <tickprof/interrupt.h>
    enum mode { kOff, kOn };
    void use(short number, enum mode mode) {
      TICKPROF_INT("int", number);
      TICKPROF_UINT("uint", 3U);
      TICKPROF_FLOAT("float", 1.0);
      TICKPROF_STATE(state, mode);
    }
  )"
                                           "\n");
  for (const char* compiler : {"arm-none-eabi-gcc", "clang"}) {
    for (const auto& [language, standard] : {std::pair{"c", "c99"}, {"c++", "c++11"}}) {
      const ProcessResult result =
          run({compiler, "-x", language, std::string("-std=") + standard, "-Wall", "-Wextra",
               "-Wpedantic", "-Wconversion", "-Wundef", "-fsyntax-only", "-I",
               source_path("runtime/include"), "-I", source_path("hal/include"), user});
      EXPECT_EQ(result.err, "") << compiler << " " << standard;
    }
  }
}

void expect_names(const FirmwareRun& run, const Path& log) {
  const Json json = tickprof_json({"contexts", run.elf, log});
  EXPECT_GT(json["lost_events"], 1000);
  EXPECT_ROW(json["contexts"], {"name" : "early", "priority" : 1});
  EXPECT_ROW(json["contexts"], {"name" : "a name that is t", "priority" : 2});
  EXPECT_TRUE(named(json["contexts"], "main").is_null());
}

TEST(TaskNames, SurviveARingThatHasWrapped) {
  for (const char* when : {"EARLY", "LATE"}) {
    SCOPED_TRACE(when);
    const FirmwareRun run =
        build_and_run(scripted("names", {"MODE=TICKPROF_RING", "BUFFER_WORDS=512", when}));
    expect_names(run, run.log);
    expect_names(run, run.directory / "dump.bin");
  }
}

TEST(TaskNames, ChooseATaskInARunUnderQemuThoughTheyComeLate) {
  const Firmware firmware = build_firmware(scripted("suspend", {"NAMED_LATE"}));
  const Json json =
      tickprof_json({"run", firmware.elf, "--machine", "mps2-an385", "--context", "worker"});
  EXPECT_ROW(json["functions"], {"name" : "job", "calls" : 2, "total_ticks" : 70});
  EXPECT_EQ(json["warnings"], Json::array());
}

TEST(TaskNames, ReachAHostThatAttachesLate) {
  const FirmwareRun run =
      build_and_run(scripted("names", {"MODE=TICKPROF_STREAM", "BUFFER_WORDS=1024"}));
  EXPECT_EQ(ask("contexts", run)["warnings"], Json::array());
  const std::string log = read_file(run.log);
  expect_names(run, scratch_file("late.tplog", log.substr(log.size() / 2 + 1, log.size() / 3)));
}

TEST(TaskNames, LeaveTheSmallestBufferToTheEvents) {
  const Json json =
      ask("contexts", build_and_run(scripted("names", {"MODE=TICKPROF_RING", "BUFFER_WORDS=64"})));
  EXPECT_EQ(json["contexts"].size(), 2U);
}

FirmwareRun run_two_cores(const std::string& skew) {
  return build_and_run(
      {.sources = {"tests/realtime/firmware/two_cores.c"},
       .board = "mps2-an521",
       .instrument = false,
       .definitions = {"TICKPROF_CORES=2", "TICKPROF_CORE_ID_ADDRESS=0x5001F000", "SKEW=" + skew}});
}

TEST(TwoCores, ATaskTakesItsStackToTheOtherCore) {
  const FirmwareRun run = run_two_cores("0");
  const Report functions = report(run);
  EXPECT_EQ(functions.warnings, Strings{});
  EXPECT_EQ(function(functions, "job").calls, 200U);
  EXPECT_EQ(function(functions, "job").min_ticks, 100U);
  EXPECT_EQ(function(functions, "job").max_ticks, 100U);
  const Json rows = ask("contexts", run)["contexts"];
  EXPECT_ROW(rows, {"name" : "worker", "ticks" : 20000, "share" : 0.5});
  EXPECT_ROW(rows, {"name" : "idle0", "ticks" : 6000});
  EXPECT_ROW(rows, {"name" : "idle1", "ticks" : 14000});

  const std::string log = read_file(run.log);
  for (const Report& twice :
       {report({run.elf, run.log, run.log}), report({run.elf, scratch_file("runs", log + log)})}) {
    EXPECT_EQ(twice.warnings, Strings{});
    EXPECT_EQ(function(twice, "job").total_ticks, 2 * (199 * 100U + 30));  // The last is cut.
  }

  EXPECT_TRUE(has_warning(report(run_two_cores("15")), "cores-disagree"));
}

}  // namespace
}  // namespace tickprof::test
