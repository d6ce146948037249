// A handler in RAM has no probes, so its time lies in other rows.

#include <gtest/gtest.h>

#include "account/specs.h"
#include "realtime/scenarios.h"

namespace tickprof::test {
namespace {

FirmwareRun run_with(const Strings& definitions, const Strings& flags = {},
                     Strings arguments = {}) {
  arguments.emplace_back("min-size=0");
  return build_and_run(after_inlining({.sources = {"tests/account/firmware/in_ram.c"},
                                       .counter = Counter::kInline,
                                       .definitions = definitions,
                                       .flags = flags},
                                      arguments));
}

TEST(HandlerInRam, MarksTheTimesThatMayHoldIt) {
  for (const auto& [definitions, name] : {std::pair{Strings{"IN_VECTORS"}, "Software0_IRQHandler"},
                                          {{"IN_VECTORS", "TOTALS"}, "Software0_IRQHandler"},
                                          {{"INSTALLED"}, "filter"}}) {
    const Json report = ask("report", run_with(definitions));
    EXPECT_ROW(report["functions"], {"name" : "work", "uncertain" : ["handler-unseen"]});
    EXPECT_PRED2(contains, report["warnings"].dump(), std::string("handler: ") + name);
  }
}

TEST(HandlerInRam, LetsNoLimitPassThatItCouldHaveMet) {
  const FirmwareRun run = run_with({"IN_VECTORS"});
  EXPECT_EQ(verdict(run, "[[cpu]]\ncontext='main'\nmin='90%'")["result"], "inconclusive");
  EXPECT_EQ(verdict(run, "[[function]]\nname='work'\nmax='9999 ticks'")["result"], "pass");
  const Json period = verdict(run, "[[period]]\nof='entry:work'\nmax='9999 ticks'");
  EXPECT_EQ(period["result"], "pass");
  EXPECT_EQ(period["uncertain"], Json::array());
}

TEST(HandlerInRam, IsNoFunctionThatIsOnlyCalled) {
  for (const Strings& flags : {Strings{}, Strings{"-mlong-calls"}}) {
    EXPECT_ROW(ask("report", run_with({}, flags))["functions"],
               {"name" : "work", "uncertain" : []});
  }
}

TEST(HandlerInRam, IsSeenWhenItHasProbes) {
  const Json rows = ask("report", run_with({"IN_VECTORS"}, {}, {"rule=+Software0_IRQHandler"}));
  EXPECT_ROW(rows["functions"], {"name" : "Software0_IRQHandler", "calls" : 10, "uncertain" : []});
}

}  // namespace
}  // namespace tickprof::test
