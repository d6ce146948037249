// The account of time, on logs that are written by hand. Where probes cost anything, it is 10
// ticks.

#include <algorithm>

#include <gtest/gtest.h>
#include <tickprof/kernel_event.h>

#include "format/log.h"
#include "realtime/scenarios.h"
#include "support/log_writer.h"
#include "support/stored_firmware.h"

namespace tickprof::test {
namespace {

constexpr uint32_t kCost = 10;
constexpr uint32_t kSysTick = 15;

class Time : public testing::Test {
 protected:
  void charge_for_probes() { log_ = LogWriter({.probe_cost = kCost << format::kCostFractionBits}); }

  void call(uint32_t function, uint32_t after, uint32_t ticks) {
    log_.enter(function, after);
    log_.leave(function, ticks);
  }

  void create(uint32_t task, char name, uint32_t priority, uint32_t flags = 0) {
    log_.record(format::kTaskCreate, {task, priority}, 0);
    log_.record(format::kTaskName, {task, static_cast<uint32_t>(name)}, 0);
    log_.record(format::kTaskInfo, {task, priority, flags}, 0);
  }

  /// Task `task` works for `ticks`, and is deleted.
  void run_once(uint32_t task, uint32_t ticks) {
    log_.record(format::kTaskSwitch, {task}, 0);
    call(control_, 0, ticks);
    log_.record(format::kTaskDelete, {task}, 0);
    log_.record(format::kTaskSwitch, {0}, 0);
  }

  /// Ten rounds of 1,000 ticks: task 1 works for 100, and task 2 makes calls that are half probes.
  void take_turns() {
    for (int round = 0; round < 10; ++round) {
      log_.record(format::kTaskSwitch, {1}, round == 0 ? 0 : 30);
      call(control_, kCost, 100 + kCost);
      log_.record(format::kTaskSwitch, {2}, kCost);
      for (int i = 0; i < 21; ++i) call(filter_, 20, 20);
    }
    finish(30);
  }

  void finish(uint32_t after = 0) {
    run_ = {.elf = stored_firmware().elf, .log = scratch_file("log", log_.finish(after))};
  }

  double share(const std::string& command, const std::string& name, const Strings& options = {}) {
    const char* table = command == "report" ? "functions"
                        : command == "tree" ? "nodes"
                                            : "contexts";
    return named(ask(command, run_, options)[table], name).at("share");
  }

  const uint32_t control_ = stored_address("control");
  const uint32_t filter_ = stored_address("filter");
  LogWriter log_;
  FirmwareRun run_;
};

TEST_F(Time, WhatProbesTookGoesBackToTheIdleTask) {
  charge_for_probes();
  create(1, 'w', 0);
  create(2, 'i', 0, TICKPROF_TASK_IDLE);
  take_turns();
  for (const Strings& options : {Strings{}, Strings{"--context", "w"}}) {
    EXPECT_NEAR(share("contexts", "w", options), 0.1, 0.001);
    EXPECT_NEAR(share("report", "control", options), 0.1, 0.001);
    EXPECT_NEAR(share("tree", "control", options), 0.1, 0.001);
  }
  EXPECT_NEAR(share("contexts", "i"), 0.9, 0.001);
  EXPECT_NEAR(share("report", "(idle)") + share("report", "filter"), 0.9, 0.001);

  double all = 0;
  for (const std::string& line : split(
           run_tickprof_ok({"export", "--format", "folded", "-o", "-", run_.elf, run_.log}).out)) {
    all += std::stod(line.substr(line.rfind(' ')));
  }
  EXPECT_EQ(all, 10000);
}

TEST_F(Time, WithNoIdleTaskItGoesToTheLeastUrgent) {
  charge_for_probes();
  create(1, 'w', 2);
  create(2, 'b', 1);
  take_turns();
  EXPECT_NEAR(share("contexts", "w"), 0.1, 0.001);
  EXPECT_NEAR(share("contexts", "b"), 0.9, 0.001);
}

TEST_F(Time, AHandlerKeepsItsShareHoweverHeavyTheProbesElsewhere) {
  charge_for_probes();
  for (int round = 0; round < 10; ++round) {
    log_.set_exception(0);
    for (int i = 0; i < 20; ++i) call(filter_, 11, 33);
    log_.set_exception(kSysTick);
    call(control_, kCost, 100 + kCost);
  }
  finish();
  EXPECT_DOUBLE_EQ(share("report", "control"), 0.1);
  const Json json = ask("report", run_);
  double ticks = json["overhead_ticks"];
  for (const Json& each : json["functions"]) ticks += each["self_ticks"].get<double>();
  EXPECT_EQ(ticks, 10000);
}

TEST_F(Time, ACallFullOfProbesElapsesByTheClockAndIsMarked) {
  charge_for_probes();
  log_.enter(control_);
  for (int i = 0; i < 100; ++i) call(filter_, 12, 12);
  log_.leave(control_, 12);
  finish();
  const Json functions = ask("report", run_)["functions"];
  EXPECT_ROW(functions,
             {"name" : "control", "elapsed_ticks" : 2412, "uncertain" : ["probes-dominate"]});
  EXPECT_ROW(functions, {"name" : "filter", "uncertain" : []});
  EXPECT_ROW(ask("report", run_, {"--raw"})["functions"],
             {"name" : "control", "total_ticks" : 2412, "uncertain" : []});
}

TEST_F(Time, WindowsAddUp) {
  charge_for_probes();
  call(control_, 50, 110);
  finish(50);
  for (const char* edge : {"55", "155"}) {
    EXPECT_EQ(function(report(run_, {"--to", edge}), "control").self_ticks +
                  function(report(run_, {"--from", edge}), "control").self_ticks,
              100)
        << edge;
  }
}

TEST_F(Time, TheSummaryIsOfThePartThatIsShown) {
  for (int i = 0; i < 10; ++i) {
    log_.set_exception(0);
    call(control_, 10, 60);
    log_.set_exception(kSysTick);
    call(filter_, 10, 20);
  }
  finish();
  const auto figures = [&](Strings options, const char* command = "report") {
    options.push_back(run_.log);  // A second run, from 1,000 on.
    return ask(command, run_, options);
  };
  EXPECT_ROW(Json::array({figures({})}), {"events" : 80, "runs" : 2});
  EXPECT_ROW(Json::array({figures({"--to", "305"})}), {"events" : 12, "runs" : 1});
  EXPECT_ROW(Json::array({figures({"--from", "905"})}), {"events" : 44, "runs" : 2});
  EXPECT_ROW(Json::array({figures({"--from", "1905"})}), {"events" : 4, "runs" : 1});
  EXPECT_ROW(Json::array({figures({"--context", "main", "--to", "305"})}), {"events" : 6});
  EXPECT_ROW(Json::array({figures({"--from", "75", "--to", "105"}, "info")}),
             {"events" : 2, "function_count" : 2});
  EXPECT_PRED2(contains, run_tickprof_ok({"report", run_.elf, run_.log, "--context", "main"}).out,
               "20 events of the chosen contexts in");
}

TEST_F(Time, AWindowHasLostOnlyWhatItsGapsHold) {
  for (int i = 0; i < 600; ++i) call(control_, 1, 9);
  std::string log = log_.finish();
  log[log.size() / 2] ^= 1;
  run_ = {.elf = stored_firmware().elf, .log = scratch_file("log", log)};
  const Report whole = report(run_);
  ASSERT_EQ(whole.events + whole.lost_events, 1200);
  EXPECT_EQ(report(run_, {"--to", "1000"}).lost_events, 0);
  EXPECT_EQ(report(run_, {"--from", "5000"}).lost_events, 0);
  EXPECT_EQ(report(run_, {"--from", "1000", "--to", "5000"}).lost_events, whole.lost_events);
}

TEST_F(Time, AGapMarksWhatItCutsAndItsTimeIsStated) {
  for (int i = 0; i < 600; ++i) call(control_, 1, 9);
  std::string log = log_.finish();
  log[log.size() / 2] ^= 1;
  const Json json = tickprof_json({"report", stored_firmware().elf, scratch_file("log", log)});
  EXPECT_ROW(json["functions"], {"name" : "control", "uncertain" : ["events-lost"]});
  EXPECT_GT(json["lost_ticks"], 0);
  EXPECT_EQ(json["lost_ticks"].get<int>() + json["raw_duration_ticks"].get<int>(), 6000);
}

TEST_F(Time, AnExitOfAFrameThatWasSkippedShowsThatCallsCross) {
  log_.enter(control_);
  log_.enter(filter_, 10);
  log_.leave(control_, 10);
  log_.leave(filter_, 10);
  finish();
  const Json functions = ask("report", run_)["functions"];
  EXPECT_ROW(functions, {"name" : "control", "uncertain" : ["calls-cross"]});
  EXPECT_ROW(functions, {"name" : "filter", "total_ticks" : 10, "uncertain" : ["calls-cross"]});
}

TEST_F(Time, ATaskIsALifeAndNotAnAddress) {
  log_.annex(format::kTaskName, {1, 'b'});  // A buffer's annex has the last name.
  create(1, 'a', 1);
  run_once(1, 900);
  for (int life = 0; life < 5000; ++life) {
    create(1, 'b', 2);
    run_once(1, 1);
  }
  finish();
  const Json contexts = ask("contexts", run_)["contexts"];
  EXPECT_ROW(contexts, {"name" : "a", "priority" : 1, "ticks" : 900});
  EXPECT_ROW(contexts, {"name" : "b", "priority" : 2, "ticks" : 5000});
  EXPECT_EQ(function(report(run_, {"--context", "a"}), "control").total_ticks, 900);
}

TEST_F(Time, ATaskFromBeforeTheLogDoesNotGetItsSuccessorsName) {
  log_.annex(format::kTaskName, {1, 'b'});
  run_once(1, 900);
  create(1, 'b', 2);
  run_once(1, 100);
  finish();
  const Json contexts = ask("contexts", run_)["contexts"];
  EXPECT_ROW(contexts, {"name" : "task 0x1", "ticks" : 900});
  EXPECT_ROW(contexts, {"name" : "b", "ticks" : 100});
}

TEST_F(Time, NamesakesHaveARowEachAndAreChosenTogether) {
  for (const uint32_t task : {1, 2}) {
    create(task, 'w', 1);
    run_once(task, 100 * task);
  }
  finish();
  const Json contexts = ask("contexts", run_, {"--context", "w"})["contexts"];
  EXPECT_ROW(contexts, {"name" : "w", "ticks" : 100});
  EXPECT_ROW(contexts, {"name" : "w #2", "ticks" : 200});
  EXPECT_EQ(function(report(run_, {"--context", "w #2"}), "control").total_ticks, 200);
}

TEST_F(Time, SamplesThatRankTheReportWeighTheTreeAndTheExports) {
  // By the probes it is all `control`, but three samples in four fall in a callee without any.
  log_.enter(stored_address("main"), 0);
  log_.enter(control_, 0);
  for (uint32_t i = 0; i < 400; ++i) {
    log_.record(format::kSample, {(i % 4 == 0 ? control_ : filter_) + 2, 0}, 10);
  }
  log_.leave(control_, 0);
  finish();
  EXPECT_DOUBLE_EQ(share("report", "filter"), 0.75);
  EXPECT_ROW(ask("tree", run_)["nodes"],
             {"name" : "filter", "share" : 0.75, "uncertain" : ["sampled"]});
  EXPECT_EQ(run_tickprof_ok({"export", "--format", "folded", "-o", "-", run_.elf, run_.log}).out,
            "main;control 1000\nmain;control;filter 3000\n");
}

TEST_F(Time, WatchShowsCallsThatHaveNotReturnedAndTimeInNoCall) {
  log_.enter(control_, 100);
  for (int i = 0; i < 1000; ++i) call(filter_, 9, 1);
  const std::string log = log_.finish();
  // The input stays open, and lacks its end.
  const Path file = scratch_file("log", log.substr(0, log.size() / 2));
  Process watch({"sh", "-c", R"(tail -c +1 -f "$3" | "$1" watch "$2" - --ticks)", "sh",
                 tickprof_path(), stored_firmware().elf, file});
  watch.wait_for("filter\n");
  const Strings lines = split(watch.out());
  const auto line =
      std::ranges::find_if(lines, [](auto& each) { return each.ends_with("control"); });
  ASSERT_NE(line, lines.end()) << watch.out();
  EXPECT_PRED2(contains, *line, " 88.");
  EXPECT_PRED2(contains, watch.out(), " 100  ");
}

TEST(Pins, ThatOverlapHaveNoCumulativeShare) {
  const Path capture = scratch_file(
      "pins.vcd",
      "$timescale 1 us $end $var wire 1 a a $end $var wire 1 b b $end $enddefinitions $end\n"
      "#0 0a 0b\n#10 1a\n#20 1b\n#80 0a\n#87 0b\n#100\n");
  const Json functions = tickprof_json({"report", capture})["functions"];
  EXPECT_DOUBLE_EQ(named(functions, "a")["share"], 0.7);
  EXPECT_DOUBLE_EQ(named(functions, "b")["share"], 0.67);
  EXPECT_ROW(functions, {"name" : "b", "cumulative_share" : 0});
}

TEST(Pins, AreRecordedWhileTheyAreLow) {
  const Path capture = scratch_file(
      "pins.vcd",
      "$timescale 1 us $end $var wire 1 a a $end $var wire 1 b b $end $enddefinitions $end\n"
      "#0 0a 0b\n#10 1a\n#15 0a\n#30 1b\n#35 0b\n#50 1a\n#55 0a\n#100\n");
  const Json latency =
      tickprof_json({"latency", capture, "--start", "entry:a", "--end", "entry:b"});
  EXPECT_EQ(latency["latency"]["max_ticks"], 20);
  const Path limits = scratch_file("limits.toml", "[[period]]\nof='entry:a'\nmax='40us'");
  EXPECT_EQ(tickprof_json({"assert", capture, "--limits", limits})["limits"][0]["measured_ticks"],
            40);
}

}  // namespace
}  // namespace tickprof::test
