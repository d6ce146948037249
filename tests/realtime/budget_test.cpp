// `tickprof latency` and `tickprof assert`. The figures follow from firmware/schedule.c.

#include <gtest/gtest.h>

#include "realtime/scenarios.h"

namespace tickprof::test {
namespace {

ProcessResult check(const FirmwareRun& run, const std::string& limits,
                    const Strings& options = {}) {
  Strings arguments{"assert", run.elf, run.log, "--limits", scratch_file("limits.toml", limits)};
  append(arguments, options);
  return run_tickprof(arguments);
}

TEST(Latency, GivesTheDistributionAndWhatRanInTheWorstCase) {
  const FirmwareRun run = build_and_run(scripted("schedule"));
  const Json json = ask("latency", run, {"--start", "message:1/0x123", "--end", "marker:done"});
  EXPECT_ROW(Json::array({json["latency"]}), {
    "start" : "message:1/0x123",
    "end" : "marker:done",
    "count" : 10,
    "min_ticks" : 316,
    "median_ticks" : 316,
    "mean_ticks" : 356,
    "p99_ticks" : 716,
    "max_ticks" : 716,
    "max_at_ticks" : 4461,
    "unanswered" : 0
  });
  EXPECT_EQ(json["histogram"].front()["count"], 9);
  EXPECT_EQ(json["histogram"].back()["count"], 1);
  EXPECT_EQ(json["worst"].size(), 5U);
  EXPECT_ROW(json["worst"], {"context" : "control", "function" : "compute", "ticks" : 700});
  EXPECT_ROW(json["worst"], {"function" : "Software1_IRQHandler", "ticks" : 7});
  EXPECT_ROW(json["worst"], {"function" : null, "ticks" : 4});
  EXPECT_ROW(json["worst"], {"function" : "acknowledge", "ticks" : 3});
  EXPECT_ROW(json["worst"], {"function" : "Software0_IRQHandler", "ticks" : 2});

  const auto longest = [&](const std::string& start, const std::string& end) {
    return ask("latency", run, {"--start", start, "--end", end})["latency"]["max_ticks"];
  };
  EXPECT_EQ(longest("interrupt:Software0_IRQHandler", "interrupt-end:Software0_IRQHandler"), 22);
  EXPECT_EQ(longest("exit:acknowledge", "Entry: compute"), 6);
  EXPECT_EQ(longest("ready:control", "task:control"), 6);
  EXPECT_EQ(longest("message:291/received", "message:0X123"), 1101);

  for (const char* event : {"message:0x123/sent", "message:2/0x123", "message:1/x", "compute",
                            "entry:", "marker:never"}) {
    const ProcessResult result =
        run_tickprof({"latency", run.elf, run.log, "--start", event, "--end", "marker:done"});
    EXPECT_EQ(result.status, 2) << event;
    EXPECT_TRUE(contains(result.err, event)) << result.err;
  }
}

TEST(Latency, MeasuresFromTheFirstOrTheLastOfSeveralStarts) {
  const FirmwareRun run = build_and_run(scripted("data"));
  const Strings events{"--start", "message:0x1FFFFFFF", "--end", "marker:tick"};
  const Json first = ask("latency", run, events)["latency"];
  EXPECT_EQ(first["max_ticks"], 2 * 2016855406ULL);
  EXPECT_EQ(first["overtaken"], 6);
  Strings last = events;
  append(last, {"--pairing", "last"});
  EXPECT_EQ(ask("latency", run, last)["latency"]["max_ticks"], 2016855406ULL);
}

TEST(Assert, PassesAtEachLimitAndFailsOneStepBeyond) {
  const FirmwareRun run = build_and_run(scripted("schedule"));
  const std::string period = "[[period]]\nof = 'task:control'\n";
  const std::array<std::string, 3> cases[] = {
      {"[[function]]\nname = 'compute'\nmax = ", "'700us'", "'699 ticks'"},
      {"[function]\nname = 'Software0_IRQHandler'\nmax = ", "'15us'", "'14us'"},
      {"[[function]]\nname = 'Software0_IRQHandler'\nmax_elapsed = ", "'22us'", "'21us'"},
      {"[[latency]]\nstart = 'message:0x123'\nend = 'marker:done'\nmax = ", "'0.716ms'", "'715us'"},
      {period + "max = ", "'1101us'", "'1100us'"},
      {period + "min = ", "'681us'", "'682us'"},
      {period + "jitter = ", "'420us'", "'419us'"},
      {"[[cpu]]\ncontext = 'control'\nmax = ", "'46.6%'", "'46.5 %'"},
      {"[[cpu]]\ncontext = 'idle'\nmin = ", "'15.7%'", "'15.8%'"}};
  for (const auto& [limit, holds, breaks] : cases) {
    EXPECT_EQ(check(run, limit + holds).status, 0) << limit;
    EXPECT_EQ(check(run, limit + breaks).status, 1) << limit;
  }

  // What the end cuts short has taken at least as long as was seen.
  const Strings cut{"--to", "5100", "--format", "json"};
  EXPECT_ROW(Json::parse(check(run, cases[0][0] + "'600us'", cut).out)["limits"],
             {"result" : "fail", "measured_ticks" : 623});
  EXPECT_ROW(Json::parse(check(run, cases[3][0] + "'600us'", cut).out)["limits"],
             {"result" : "fail", "measured_ticks" : 639, "at_ticks" : 4461});
}

TEST(Assert, WritesJUnitXmlAndRefusesALimitThatNamesNothing) {
  const FirmwareRun run = build_and_run(scripted("schedule"));
  const Path xml = scratch_dir() / "results.xml";
  const ProcessResult result = check(run,
                                     "\xEF\xBB\xBFtitle = 'Motor'\r\n\r\n"
                                     "[[cpu]]\r\ncontext = '=logger, \"<a>\"'\r\nmax = '50%'\r\n"
                                     "[[function]]\r\nname = 'compute'\r\nmax = '500 US'\r\n"
                                     "[[function]]\r\nname = 'compote'\r\nmax = '1s'\r\n",
                                     {"--junit", xml});
  EXPECT_EQ(result.status, 2);
  EXPECT_TRUE(contains(result.err, "limits.toml:9: compote is never called")) << result.err;
  const auto query = [&](const std::string& path) {
    return split(run_ok({"xmllint", "--xpath", "string(" + path + ")", xml}).out).at(0);
  };
  EXPECT_EQ(query("concat(//@tests, //@failures, //@errors)"), "311");
  EXPECT_EQ(query("//testcase[not(*)]/@name"), "cpu =logger, \"<a>\": max 50%");
  EXPECT_EQ(query("//failure/@message"), "measured 700.0 us at 0.004477 s");

  for (const char* limit :
       {"[[cpu]]\ncontext = 'nobody'\nmax = '1%'", "[[period]]\nof = 'marker:no'\nmax = '1s'",
        "[[latency]]\nstart = 'entry:compute'\nend = 'exit:no'\nmax = '1s'"}) {
    EXPECT_EQ(check(run, limit).status, 2) << limit;
  }
}

TEST(Assert, WritesItsResultsOverNoInput) {
  const FirmwareRun run = build_and_run(scripted("schedule"));
  const Path log = scratch_file("profile.tplog", read_file(run.log));
  const Path limits = scratch_file("limits.toml", "[[function]]\nname = 'compute'\nmax = '1s'");
  for (const Path& input : {log, limits}) {
    const std::string before = read_file(input);
    const ProcessResult result =
        run_tickprof({"assert", run.elf, log, "--limits", limits, "--junit", input});
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(contains(result.err, "is an input")) << result.err;
    EXPECT_EQ(read_file(input), before);
  }
}

TEST(Assert, IsNeverGreenAfterLostEvents) {
  const FirmwareRun run = build_and_run(scripted("schedule", {"BUFFER_WORDS=160"}));
  const Path xml = scratch_dir() / "results.xml";
  const ProcessResult result =
      check(run, "[[function]]\nname = 'compute'\nmax = '500us'", {"--junit", xml});
  EXPECT_EQ(result.status, 1);
  EXPECT_TRUE(contains(result.out, "inconclusive")) << result.out;
  EXPECT_TRUE(contains(read_file(xml), "<error type=\"inconclusive\""));
}

TEST(Assert, FailsOnTheOneLateRunThatTheDurationTriggerKept) {
  const FirmwareRun run =
      build_and_run({.sources = {"examples/deadline/main.c"}, .counter = Counter::kTimer});
  const Json json = ask("latency", run, {"--start", "message:0x120", "--end", "exit:handle_frame"});
  EXPECT_LT(json["latency"]["count"], 100);
  EXPECT_EQ(json["histogram"].back()["count"], 1);
  EXPECT_EQ(json["worst"][0]["function"], "erase_journal");

  const ProcessResult result =
      check(run, read_file(source_path("examples/deadline/limits.toml")), {"--format", "json"});
  EXPECT_EQ(result.status, 1);
  EXPECT_ROW(Json::parse(result.out)["limits"], {"result" : "fail", "kind" : "function"});
  EXPECT_ROW(Json::parse(result.out)["limits"], {"result" : "fail", "kind" : "latency"});
}

TEST(Assert, NamesWhatIsWrongWithTheFile) {
  const FirmwareRun run = build_and_run(scripted("schedule"));
  const std::string function = "[[function]]\nname = 'compute'\n";
  const std::pair<std::string, std::string> cases[] = {
      {"", "holds 0 limits"},
      {function, ":1: this limit lacks a key"},
      {function + "Max = '1s'", ":3: unknown key `Max`"},
      {function + "max = 500", ":3: `max` must be text"},
      {function + "max = '500'", ":3: '500' has no unit"},
      {function + "max = '1,5ms'", ":3: '1,5ms' is not a time"},
      {function + "max = 5ms", "limits.toml:3: "},
      {function + "max = 5 \u03BCs", "limits.toml:3: "},
      {"[=", "limits.toml:1: "},
      {"[[Function]]", ":1: `Function` is not a table of limits"},
      {"function = []", ":1: `function` is not a table of limits"},
      {"[[cpu]]\ncontext = 'idle'\nmax = '0.4'", ":3: '0.4' is not a share"},
      {"[[period]]\nof = 'compute'\nmax = '1s'", ":2: `compute` names no event"},
      {std::string("\xFF\xFE[\0[\0", 6), "UTF-16"},
      {"a = " + std::string(1000, '['), "limits.toml:1: "},
      {std::string(100000, 'a'), "a line of more than"}};
  for (const auto& [limits, message] : cases) {
    const ProcessResult result = check(run, limits);
    EXPECT_EQ(result.status, 2) << message;
    EXPECT_TRUE(contains(result.err, message)) << result.err;
  }
}

}  // namespace
}  // namespace tickprof::test
