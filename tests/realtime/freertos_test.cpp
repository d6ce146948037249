// The adapter for FreeRTOS, with the kernel on QEMU.

#include <cstdlib>

#include <gtest/gtest.h>

#include "realtime/scenarios.h"

namespace tickprof::test {
namespace {

/// Runs examples/freertos on the kernel that `setup` fetched, or on FREERTOS_KERNEL_PATH.
class FreeRtos : public testing::Test {
 protected:
  void SetUp() override {
    const char* own = std::getenv("FREERTOS_KERNEL_PATH");
    kernel_ = source_path(own != nullptr ? own : "build/freertos");
    if (!exists(kernel_ / "tasks.c")) {
      ASSERT_EQ(std::getenv("CI"), nullptr) << "tests/realtime/setup got no FreeRTOS";
      GTEST_SKIP() << "There is no FreeRTOS: run tests/realtime/setup";
    }
  }

  FirmwareRun run(const Strings& definitions, const Path& source = "examples/freertos/main.c",
                  bool probes_kernel = false, const std::string& compiler = "gcc") const {
    const Path port = kernel_ / "portable/GCC/ARM_CM3";
    FirmwareSpec spec{.sources = {source},
                      .compiler = compiler,
                      .counter = Counter::kTimer,
                      .definitions = definitions,
                      .plain_sources = {port / "port.c", kernel_ / "portable/MemMang/heap_4.c"},
                      .includes = {source_path("examples/freertos"), kernel_ / "include", port}};
    for (const char* file : {"tasks.c", "queue.c", "list.c"}) {
      (probes_kernel ? spec.sources : spec.plain_sources).push_back(kernel_ / file);
    }
    return build_and_run(spec);
  }

  FirmwareRun run_objects(const Strings& definitions, const std::string& compiler = "gcc") const {
    const Path port = kernel_ / "portable/GCC/ARM_CM3";
    FirmwareSpec spec{
        .sources = {"tests/realtime/firmware/freertos_objects.c"},
        .compiler = compiler,
        .counter = Counter::kTimer,
        .definitions = {"configUSE_TIMERS=1", "configTIMER_TASK_PRIORITY=4",
                        "configTIMER_QUEUE_LENGTH=4", "configTIMER_TASK_STACK_DEPTH=256"},
        .plain_sources = {port / "port.c", kernel_ / "portable/MemMang/heap_4.c"},
        .includes = {source_path("examples/freertos"), kernel_ / "include", port}};
    for (const char* file : {"tasks.c", "queue.c", "list.c", "timers.c", "event_groups.c"}) {
      spec.plain_sources.push_back(kernel_ / file);
    }
    append(spec.definitions, definitions);
    return build_and_run(spec);
  }

 private:
  Path kernel_;
};

constexpr double kMillisecond = 25000;

TEST_F(FreeRtos, ShowsThePriorityInversion) {
  const Json json = ask("contexts", run({"USE_MUTEX=0"}));
  ASSERT_EQ(json["warnings"].size(), 1U) << json["warnings"];
  EXPECT_EQ(json["warnings"][0]["code"], "priority-inversion");
  EXPECT_ROW(json["waits"], {
    "task" : "sensor",
    "object" : "SPI bus",
    "count" : 5,
    "holder" : "logger",
    "intruder" : "telemetry"
  });
  const Json wait = row(json["waits"], {{"task", "sensor"}});
  // The logger has 2 ms of its work left, and the telemetry takes 8.
  EXPECT_NEAR(wait["inverted_ticks"].get<double>() / kMillisecond, 8, 0.3);
  EXPECT_NEAR(wait["max_ticks"].get<double>() / kMillisecond, 10, 0.5);
  EXPECT_ROW(json["objects"],
             {"name" : "SPI bus", "type" : "semaphore", "sends" : 10, "receives" : 10});
  EXPECT_ROW(json["objects"], {"name" : "readings", "type" : "queue", "sends" : 5, "receives" : 5});
  EXPECT_ROW(json["preemptions"], {"by" : "telemetry", "preempted" : "logger", "count" : 5});
  EXPECT_ROW(json["contexts"], {"name" : "sensor", "priority" : 3, "runs" : 11});
  EXPECT_NEAR(named(json["contexts"], "telemetry")["share"], 0.40, 0.02);
  EXPECT_NEAR(row(json["contexts"], {{"name", "IDLE"}, {"kind", "idle"}})["share"], 0.43, 0.02);
}

TEST_F(FreeRtos, TellsWhatEachTaskWaitsFor) {
  const Json json = ask("contexts", run_objects({"HANG=0"}));
  EXPECT_EQ(json["warnings"], Json::array());
  EXPECT_ROW(json["objects"], {"name" : "samples", "sends" : 60, "receives" : 60, "level_max" : 3});
  EXPECT_ROW(json["objects"],
             {"name" : "listener", "type" : "notification", "receives" : 20, "failures" : 20});
  EXPECT_ROW(json["objects"],
             {"name" : "flags", "type" : "event group", "sends" : 10, "receives" : 10});
  EXPECT_ROW(json["objects"],
             {"name" : "uart", "type" : "stream buffer", "receives" : 4, "level_max" : 10});
  EXPECT_TRUE(named(json["objects"], "reader").is_null());
  EXPECT_ROW(json["timers"], {"name" : "blink", "starts" : 1, "expiries" : 10});
  EXPECT_NEAR(named(json["timers"], "blink")["period_mean_ticks"], 10 * kMillisecond, 100);
  EXPECT_ROW(json["states"], {"task" : "producer", "state" : "delayed", "count" : 21});
  EXPECT_ROW(json["states"], {"task" : "consumer", "state" : "blocked", "object" : "samples"});
  EXPECT_ROW(json["states"], {"task" : "listener", "object" : "(notification)", "count" : 41});
  EXPECT_ROW(json["states"], {"task" : "follower", "object" : "flags", "count" : 11});
  EXPECT_ROW(json["states"], {"task" : "reader", "object" : "uart", "count" : 5});
  EXPECT_GT(named(json["contexts"], "(kernel)")["runs"], 101 + 100);  // Ticks and switches.
}

TEST_F(FreeRtos, RunsTheFirmwaresOwnMacrosForObjectsBesideTheAdapters) {
  Strings definitions{"HANG=0"};
  for (const std::string name :
       {"TASK_NOTIFY", "EVENT_GROUP_SET_BITS", "STREAM_BUFFER_SEND", "TIMER_COMMAND_RECEIVED"}) {
    definitions.push_back("trace" + name + "(...)={ extern unsigned own_events; ++own_events; }");
  }
  for (const char* compiler : {"gcc", "clang"}) {
    const FirmwareRun both = run_objects(definitions, compiler);
    EXPECT_EQ(both.value("own_events"), (20 + 4) + 10 + 4 + 1);
    const Json json = ask("contexts", both);
    EXPECT_ROW(json["objects"], {"name" : "listener", "receives" : 20});
    EXPECT_ROW(json["objects"], {"name" : "flags", "sends" : 10, "receives" : 10});
    EXPECT_ROW(json["objects"], {"name" : "uart", "sends" : 4, "receives" : 4});
    EXPECT_ROW(json["timers"], {"name" : "blink", "starts" : 1, "expiries" : 10});
  }
}

TEST_F(FreeRtos, ADeadlockOutlastsTheRing) {
  const Json json = ask("contexts", run_objects({"HANG=1"}));
  EXPECT_GT(json["lost_events"], 300);
  EXPECT_ROW(json["deadlocks"], {"task" : "left", "holds" : "A", "waits_for" : "B", "open" : true});
  EXPECT_ROW(json["deadlocks"], {"task" : "right", "holds" : "B", "waits_for" : "A"});
}

TEST_F(FreeRtos, ShowsThatAMutexCuresIt) {
  const FirmwareRun cured = run({"USE_MUTEX=1"});
  const Json json = ask("contexts", cured);
  EXPECT_EQ(json["warnings"], Json::array());
  EXPECT_ROW(json["objects"], {"name" : "SPI bus", "type" : "mutex", "waits" : 5});
  EXPECT_NEAR(row(json["waits"], {{"task", "sensor"}})["max_ticks"].get<double>() / kMillisecond, 2,
              0.3);
  const Json list = ask("contexts", cured, {"--list"})["list"];
  EXPECT_ROW(list, {"event" : "inherit priority", "subject" : "logger", "value" : 3});
  EXPECT_ROW(list, {"event" : "restore priority", "subject" : "logger", "value" : 1});
  EXPECT_ROW(list, {"event" : "delete", "subject" : "sensor"});
}

TEST_F(FreeRtos, ProbesInTheKernelsIdleLoopRaiseNoTasksShare) {
  const FirmwareRun probed = run({"PROBED"}, "tests/realtime/firmware/freertos_load.c", true);
  EXPECT_NEAR(named(ask("contexts", probed)["contexts"], "worker")["share"], 0.25, 0.01);
  EXPECT_NEAR(named(ask("report", probed)["functions"], "job")["share"], 0.25, 0.01);
}

TEST_F(FreeRtos, ASuspendedTaskDoesNotCountAsKeptWaiting) {
  const Json json = ask(
      "contexts", run({"INCLUDE_vTaskSuspend=1"}, "tests/realtime/firmware/freertos_suspend.c"));
  EXPECT_LT(named(json["contexts"], "worker")["latency_max_ticks"].get<double>(), kMillisecond);
}

const Strings kHeldUp = {"INCLUDE_vTaskSuspend=1", "INCLUDE_xTaskResumeFromISR=1"};
const Path kHeldUpSource = "tests/realtime/firmware/freertos_held_up.c";

TEST_F(FreeRtos, ATaskThatIsWokenWhileTheSchedulerIsSuspendedWaitsFromThen) {
  const FirmwareRun held_up = run(kHeldUp, kHeldUpSource);
  const Json contexts = ask("contexts", held_up)["contexts"];
  for (const char* task : {"receiver", "sender", "notified", "resumed", "sleeper"}) {
    EXPECT_NEAR(named(contexts, task)["latency_max_ticks"], 3.25 * kMillisecond,
                0.25 * kMillisecond)
        << task;
  }
  const Json latency =
      ask("latency", held_up, {"--start", "ready:receiver", "--end", "task:receiver"})["latency"];
  EXPECT_EQ(latency["count"], 2) << "its first run, and this one: " << latency;
  EXPECT_EQ(latency["overtaken"], 0) << latency;
}

TEST_F(FreeRtos, RunsTheFirmwaresOwnMacrosForTicksAndDelaysBesideTheAdapters) {
  Strings definitions = kHeldUp;
  append(definitions,
         {"traceTASK_INCREMENT_TICK(count)={ extern unsigned own_ticks; ++own_ticks; }",
          "traceTASK_DELAY()={ extern unsigned own_delays; ++own_delays; }"});
  for (const char* compiler : {"gcc", "clang"}) {
    const FirmwareRun both = run(definitions, kHeldUpSource, false, compiler);
    EXPECT_NEAR(both.value("own_ticks"), 10 + 2 * 5, 1) << "a tick that is held up comes twice";
    EXPECT_EQ(both.value("own_delays"), 2);
    const Json json = ask("contexts", both);
    EXPECT_GE(named(json["contexts"], "(kernel)")["runs"], 20) << compiler;
    EXPECT_ROW(json["states"], {"task" : "sleeper", "state" : "delayed"});
  }
}

TEST_F(FreeRtos, KnowsTheFirstTaskBesideTheFirmwaresRunTimeStatistics) {
  const Strings definitions = {
      "configGENERATE_RUN_TIME_STATS=1", "portGET_RUN_TIME_COUNTER_VALUE()=0",
      "portCONFIGURE_TIMER_FOR_RUN_TIME_STATS()={ extern unsigned own_starts; ++own_starts; }"};
  for (const char* compiler : {"gcc", "clang"}) {
    const FirmwareRun both =
        run(definitions, "tests/realtime/firmware/freertos_load.c", false, compiler);
    EXPECT_EQ(both.value("own_starts"), 1);
    EXPECT_ROW(ask("report", both, {"--context", "worker"})["functions"],
               {"name" : "job", "calls" : 10});
  }
}

}  // namespace
}  // namespace tickprof::test
