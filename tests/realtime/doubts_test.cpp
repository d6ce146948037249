// What samples and doubts do to shares, marks and verdicts. The logs that are written by hand have
// a microsecond a tick, and probes of 10 ticks.

#include <gtest/gtest.h>

#include "format/log.h"
#include "realtime/scenarios.h"
#include "support/log_writer.h"
#include "support/stored_firmware.h"

namespace tickprof::test {
namespace {

constexpr uint32_t kProbe = 10;
constexpr uint32_t kSysTick = 15;

LogWriter new_log() { return LogWriter({.probe_cost = kProbe * 256}); }

FirmwareRun saved(LogWriter& log) {
  return {.elf = stored_firmware().elf, .log = scratch_file("log", log.finish())};
}

Json outcome(const FirmwareRun& run, const std::string& limits) {
  return verdict(run, limits)["result"];
}

std::string text(const FirmwareRun& run, Strings command) {
  append(command, {run.elf, run.log});
  const ProcessResult result = run_tickprof_ok(command);
  return result.out + result.err;
}

/// `control` works for 13 ms of its own, and polls through `filter`, which is all probes.
FirmwareRun busy_wait(int polls) {
  const uint32_t poll = stored_address("filter");
  LogWriter log = new_log();
  log.enter(stored_address("control"), kProbe);
  for (int i = 0; i < polls; ++i) {
    log.enter(poll, kProbe + (i < 1000 ? 13 : 0));
    log.leave(poll, kProbe);
  }
  log.leave(stored_address("control"), kProbe);
  return saved(log);
}

TEST(Doubts, AWaitThatProbesFillPassesOnlyALimitThatItMeetsWithThem) {
  const FirmwareRun run = busy_wait(4000);
  const std::string limit = "[[function]]\nname='control'\n";
  EXPECT_EQ(outcome(run, limit + "max='12ms'"), "fail");
  EXPECT_EQ(outcome(run, limit + "max='20ms'"), "inconclusive");
  EXPECT_EQ(outcome(run, limit + "max='94ms'"), "pass");
  EXPECT_EQ(outcome(run, limit + "max_elapsed='92ms'"), "fail");
  EXPECT_EQ(outcome(run, limit + "max_elapsed='94ms'"), "pass");
}

TEST(Doubts, AreMarkedInEveryOutput) {
  const FirmwareRun run = busy_wait(4000);
  EXPECT_ROW(ask("report", run)["functions"],
             {"name" : "control", "uncertain" : ["probes-dominate"]});
  EXPECT_ROW(ask("report", run)["functions"], {"name" : "filter", "uncertain" : []});
  EXPECT_ROW(ask("tree", run)["nodes"], {"name" : "control", "uncertain" : ["probes-dominate"]});
  for (const char* command : {"report", "tree", "replay"}) {
    EXPECT_PRED2(contains, text(run, {command}), "13.00 ms?");
    EXPECT_PRED2(contains, text(run, {command}), "[probes-dominate]");
  }
  EXPECT_PRED2(contains, text(run, {"report", "--format", "csv"}), ",probes-dominate\n");
  for (const char* format : {"perfetto", "chrome", "callgrind"}) {
    EXPECT_TRUE(contains(text(run, {"export", "-o", "-", "--format", format}), "probes-dominate"))
        << format;
  }
  const std::string pprof =
      run_tickprof_ok({"export", run.elf, run.log, "-o", "-", "--format", "pprof"}).out;
  EXPECT_TRUE(contains(run_ok({"gzip", "-d"}, {.input = pprof}).out, "probes-dominate"));
  EXPECT_PRED2(contains, text(run, {"export", "-o", "-", "--format", "folded"}),
               "[marks-left-out]");
}

TEST(Doubts, DiffDoesNotPassAWaitThatGrewOnlyByItsProbes) {
  const FirmwareRun old = busy_wait(4000);
  const std::string report = scratch_file("old.json", ask("report", old).dump());
  const auto against = [&](const FirmwareRun& now) {
    return run_tickprof({"diff", report, now.elf, now.log, "--fail-above", "5%"});
  };
  EXPECT_EQ(against(old).status, 0);
  const ProcessResult longer = against(busy_wait(8000));
  EXPECT_EQ(longer.status, 1);
  EXPECT_PRED2(contains, longer.err, "[slowdown-hidden]");
}

/// Each turn spends `own` ticks in no call.
FirmwareRun superloop(int turns, uint32_t own) {
  const uint32_t callee = stored_address("filter");
  LogWriter log;
  for (int i = 0; i < turns; ++i) {
    log.enter(callee, own);
    log.leave(callee, 100);
  }
  return saved(log);
}

TEST(Diff, TakesTheTimeInNoCallForTheSameWork) {
  const FirmwareRun old = superloop(100, 900);
  const auto status = [&](const FirmwareRun& now) {
    return run_tickprof({"diff", old.elf, old.log, now.log, "--fail-above", "5%"}).status;
  };
  EXPECT_EQ(status(superloop(100, 1000)), 1);
  EXPECT_EQ(status(superloop(300, 900)), 0) << "a longer recording";
  EXPECT_EQ(status(superloop(50, 1900)), 1) << "fewer turns in the same time";
  EXPECT_EQ(status(superloop(200, 400)), 0);
}

TEST(Diff, DoesNotPassWhatAReportLeavesOut) {
  const FirmwareRun run = superloop(100, 900);
  const Path top = scratch_file("top.json", ask("report", run, {"--top", "1"}).dump());
  const ProcessResult result = run_tickprof({"diff", top, run.elf, run.log, "--fail-above", "5%"});
  EXPECT_EQ(result.status, 1);
  EXPECT_PRED2(contains, result.err, "[report-filtered]");
}

/// `filter` has 20 timed calls of `ticks` and 80 more by turns, each of which stands for 10.
FirmwareRun counted(uint32_t ticks) {
  const uint32_t control = stored_address("control");
  const uint32_t filter = stored_address("filter");
  LogWriter log;
  log.enter(control);
  for (uint32_t i = 0; i < 20; ++i) {
    const uint32_t skipped = i != 0 ? 9 : 0;
    const uint32_t planned = i != 19 ? 9 : 0;
    log.enter(filter, 2000);
    log.leave(filter, ticks + i % 2 * 80);
    log.record(format::kCountedCall, {1, skipped | planned << 16, filter, control + 4}, 0);
  }
  log.leave(control);
  return saved(log);
}

TEST(Doubts, AnEstimateGivesNoMaximumAndNoPeriod) {
  const FirmwareRun run = counted(60);
  EXPECT_EQ(outcome(run, "[[function]]\nname='filter'\nmax='1s'"), "inconclusive");
  EXPECT_EQ(outcome(run, "[[function]]\nname='filter'\nmax='139us'"), "fail");
  EXPECT_EQ(outcome(run, "[[function]]\nname='control'\nmax='1s'"), "pass");
  EXPECT_EQ(outcome(run, "[[period]]\nof='entry:filter'\nmax='1ms'"), "error");

  // Its mean of 100 is known to 18%.
  const auto diff = [&](const FirmwareRun& now, const char* limit) {
    return run_tickprof({"diff", run.elf, run.log, now.log, "--fail-above", limit});
  };
  EXPECT_EQ(diff(run, "5%").status, 0);
  EXPECT_PRED2(contains, diff(counted(62), "5%").err, "[slowdown-hidden]");
  EXPECT_EQ(diff(counted(62), "30%").status, 0);
}

TEST(Doubts, TimeAwakeGivesNoLoadAndBoundsOnlyWhatCannotSleep) {
  const FirmwareRun run =
      build_and_run({.sources = {"tests/realtime/firmware/sleeper.c"}, .board = "cortex-a7"});
  const Json contexts = ask("contexts", run);
  EXPECT_ROW(contexts["contexts"], {"name" : "main", "share" : null, "uncertain" : ["time-awake"]});
  EXPECT_TRUE(contexts["load"].is_null());
  EXPECT_PRED2(contains, text(run, {"report"}), " awake.");
  const std::string roomy = "\nmax='1000000 ticks'";
  EXPECT_EQ(outcome(run, "[[function]]\nname='compute'" + roomy), "pass");
  EXPECT_EQ(outcome(run, "[[function]]\nname='delay'" + roomy), "inconclusive");
  EXPECT_EQ(outcome(run, "[[period]]\nof='entry:compute'" + roomy), "inconclusive");
  EXPECT_EQ(outcome(run, "[[period]]\nof='entry:compute'\nmin='1000000 ticks'"), "inconclusive");
  EXPECT_EQ(outcome(run, "[[cpu]]\ncontext='main'\nmax='50%'"), "inconclusive");
}

/// Of each ten samples, one is in an interrupt without probes, three are in the probes, two in
/// `control`, which is timed, and four in its callee `filter`, which has no probes.
FirmwareRun sampled(int tens) {
  const uint32_t control = stored_address("control");
  const uint32_t filter = stored_address("filter");
  const uint32_t hook = stored_address("__cyg_profile_func_enter");
  const uint32_t handler = stored_address("receive");
  LogWriter log = new_log();
  uint32_t jitter = 0;
  for (int i = 0; i < tens; ++i) {
    log.enter(control, kProbe);
    for (const uint32_t pc :
         {hook, filter, control, filter, hook, handler, filter, control, hook, filter}) {
      jitter = (jitter + 37) % 100;
      log.record(format::kSample, {pc, pc == handler ? kSysTick : 0}, 100 + jitter);
    }
    log.leave(control, kProbe);
  }
  return saved(log);
}

TEST(Samples, RankTheReportWithTheProbesPartGivenToTheBackground) {
  const Json report = ask("report", sampled(100));
  EXPECT_EQ(report["ranked_by"], "samples");
  EXPECT_EQ(report["samples"], 700);
  EXPECT_EQ(report["warnings"], Json::array());
  const Json& rows = report["functions"];
  EXPECT_EQ(rows[0]["name"], "filter");
  EXPECT_NEAR(rows[0]["share"].get<double>(), 0.6, 1e-9);
  EXPECT_NEAR(named(rows, "control")["share"].get<double>(), 0.3, 1e-9);
  EXPECT_NEAR(named(rows, "receive")["share"].get<double>(), 0.1, 1e-9);
  EXPECT_EQ(ask("report", sampled(5))["ranked_by"], "samples") << "few, but against the times";
}

TEST(Samples, AloneStayAloneThoughTheDrainIsTimed) {
  LogWriter log = new_log();
  for (int i = 0; i < 4; ++i) {
    log.record(format::kSample, {stored_address("filter"), 0}, 100);
    log.record(format::kDrainBegin, {}, 20);
    log.record(format::kDrainEnd, {}, 20);
  }
  const FirmwareRun run = saved(log);
  EXPECT_EQ(run_tickprof_ok({"export", run.elf, run.log, "-o", "-", "--format", "folded"}).out,
            "filter 4\n");
}

TEST(Samples, OfAPartOfTheRunDoNotRankIt) {
  const uint32_t filter = stored_address("filter");
  LogWriter log = new_log();
  for (int i = 0; i < 500; ++i) log.record(format::kSample, {filter, 0}, 12);
  log.enter(stored_address("control"), kProbe);
  log.leave(stored_address("control"), 4000);
  EXPECT_EQ(ask("report", saved(log))["ranked_by"], "time");
}

TEST(Samples, OfOneContextKeepTheirShareAndTheirPace) {
  const FirmwareRun run = sampled(100);
  const Json handler = row(ask("contexts", run)["contexts"], {{"kind", "interrupt"}});
  EXPECT_NEAR(handler["share"].get<double>(), 0.1, 1e-9);
  for (const std::string& context : Strings{"main", handler["name"]}) {
    const Json report = ask("report", run, {"--context", context});
    EXPECT_EQ(report["warnings"], Json::array());
    EXPECT_NEAR(report["functions"][0]["share"].get<double>(), context == "main" ? 0.6 : 0.1, 1e-9);
  }
  EXPECT_EQ(outcome(run, "[[cpu]]\ncontext='main'\nmin='85%'"), "pass");
  EXPECT_EQ(outcome(run, "[[cpu]]\ncontext='main'\nmin='89%'"), "inconclusive");
  EXPECT_EQ(outcome(run, "[[cpu]]\ncontext='main'\nmin='95%'"), "fail");
}

}  // namespace
}  // namespace tickprof::test
