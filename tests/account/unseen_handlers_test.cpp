// A handler in RAM has no probes, so its time lies in other rows.

#include <gtest/gtest.h>

#include "account/specs.h"
#include "realtime/scenarios.h"
#include "support/log_writer.h"
#include "support/stored_firmware.h"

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

// As in an ITCM, where a pointer to the first function is 1.
TEST(HandlerInRam, IsNoFunctionWhoseAddressIsAnyNumber) {
  LogWriter log;
  log.enter(stored_address("control"));
  log.leave(stored_address("control"));
  const Path code = scratch_file("code.bin", "\x70\x47\x70\x47");  // bx lr
  const Path moved = scratch_dir() / "firmware.elf";
  run_ok({"arm-none-eabi-objcopy", "--add-section", ".itcm_text=" + code.string(),
          "--set-section-flags", ".itcm_text=alloc,load,code", "--change-section-address",
          ".itcm_text=0", "--add-symbol", "fir=.itcm_text:1,global,function", stored_firmware().elf,
          moved});
  EXPECT_FALSE(has_warning(report({moved, scratch_file("log", log.finish())}), "handler-in-ram"));
}

TEST(HandlerInRam, IsSeenWhenItHasProbes) {
  const Json rows = ask("report", run_with({"IN_VECTORS"}, {}, {"rule=+Software0_IRQHandler"}));
  EXPECT_ROW(rows["functions"], {"name" : "Software0_IRQHandler", "calls" : 10, "uncertain" : []});
}

}  // namespace
}  // namespace tickprof::test
