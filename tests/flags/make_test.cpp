// tickprof.mk, at the end of a Makefile that is laid out as STM32CubeMX does it.

#include <gmock/gmock.h>

#include "flags/project.h"

namespace tickprof::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class MakeProject : public Project {
 public:
  /// The override is in a library that comes last, and has to win over the default all the same.
  explicit MakeProject(const std::string& compiler, const std::string& sources)
      : Project(compiler) {
    copy_checkout(folder() / "third party");
    std::string text = "TARGET = app\nBUILD_DIR = build\nC_SOURCES = " + sources + "\n";
    for (const std::string& source : board_setting("mps2-an385", compiler, "SOURCES")) {
      write("Board" / Path(source).filename(), "#include \"" + source + "\"\n");
      text += "C_SOURCES += Board/" + Path(source).filename().string() + "\n";
    }
    for (const std::string& folder : board_setting("mps2-an385", compiler, "INCLUDES")) {
      text += "C_INCLUDES += -I\"" + folder + "\"\n";
    }
    write("override.c", "unsigned QueryAndResetPerformanceCounter(void) { return 1000; }");
    write("ticks.c", "volatile unsigned scripted_pending_ticks;");
    write("Makefile", text + "CC = " + board("CC") + "\nMCU = " + board("FLAGS") +
                          "\nLDFLAGS = $(MCU) " + board("LINK_FLAGS") + " -T" +
                          board("LINKER_SCRIPT") + "\nLIBS = -L. -loverride " + board("LIBRARIES") +
                          R"make(
C_SOURCES += ticks.c
CFLAGS += $(MCU) -DBOARD_MPS2_AN385 $(C_DEFS) $(C_INCLUDES) -I. -Og -g -Wall -Wstrict-prototypes
CFLAGS += -MMD -MP -MF"$(@:%.o=%.d)"
all: $(BUILD_DIR)/$(TARGET).elf
OBJECTS = $(addprefix $(BUILD_DIR)/,$(notdir $(C_SOURCES:.c=.o)))
vpath %.c $(sort $(dir $(C_SOURCES)))
$(BUILD_DIR)/%.o: %.c Makefile | $(BUILD_DIR)
	$(CC) -c $(CFLAGS) $< -o $@
$(BUILD_DIR)/$(TARGET).elf: $(OBJECTS) liboverride.a Makefile
	$(CC) $(OBJECTS) $(LDFLAGS) $(LIBS) -o $@
liboverride.a:
	$(CC) $(MCU) -c override.c && ar rcs $@ override.o
$(BUILD_DIR):
	mkdir $@
clean:
	-rm -fR $(BUILD_DIR)
-include $(wildcard $(BUILD_DIR)/*.d)

TICKPROF_EXCLUDE_SOURCES = examples/boards
include third\ party/compiler-flags/make/tickprof.mk
)make");
  }

  ProcessResult make(const Strings& arguments) const {
    Strings command = {"make", "-j2"};
    append(command, arguments);
    return test::run(command, {.directory = folder(), .environment = {"MAKEFLAGS"}});
  }

  Calls calls(const Strings& arguments) const {
    const ProcessResult result = make(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    EXPECT_THAT(result.err, Not(HasSubstr("warning")));
    return calls_in(report(run()));
  }
};

class Make : public testing::TestWithParam<std::string> {};

TEST_P(Make, FollowsEachChangeOfItsVariablesAndOfTheExclusionFile) {
  const MakeProject project(GetParam(), "kinds.c");
  EXPECT_EQ(project.calls({"TICKPROF_EVERY_CALL=1"}), all_kinds());
  EXPECT_EQ(function(report(project.run(), {"--raw"}), "init").self_ticks, 1000);
  EXPECT_EQ(project.make({"-q", "TICKPROF_EVERY_CALL=1"}).status, 0);

  const Strings late = {"TICKPROF_MIN_SIZE=0", "TICKPROF_EXCLUDE_FILE=left out.txt"};
  project.write("left out.txt", "init\n");
  EXPECT_EQ(project.calls(late), without(all_kinds(), {"inlined", "init"}));
  project.write("left out.txt", "big\n");
  EXPECT_EQ(project.calls(late), without(all_kinds(), {"inlined", "big"}));
  EXPECT_THAT(project.make({"-n", "C_DEFS=-flto"}).out,
              HasSubstr(GetParam() == "gcc" ? "-DTICKPROF_PROBES=2" : "-DTICKPROF_PROBES=3"));
}

INSTANTIATE_TEST_SUITE_P(, Make, testing::Values("gcc", "clang"),
                         [](const auto& each) { return each.param; });

// Make on Windows tells times apart only by the second.
TEST(MakeVariables, RebuildObjectsThatAreNoOlderThanTheChange) {
  const MakeProject project("gcc", "kinds.c");
  ASSERT_EQ(project.make({}).status, 0);
  run_ok({"touch", "-d", "1 hour", project.folder() / "build/kinds.o"});
  EXPECT_THAT(project.make({"TICKPROF_EXCLUDE_FUNCTIONS=big"}).out, HasSubstr("-o build/kinds.o"));
}

TEST(MakeCallSites, AreMeasured) {
  const MakeProject project("gcc", "call_sites.c vendor/library.c");
  const Calls calls = project.calls({"TICKPROF_CALL_SITES=vendor_sum memcpy"});
  EXPECT_EQ(calls.at("vendor_sum"), 2);
  EXPECT_EQ(calls.at("memcpy"), 2);
}

TEST(MakeAfterLinking, ChoosesAgainWithoutCompiling) {
  const MakeProject project("gcc", "kinds.c");
  Strings variables = {"TICKPROF_AFTER_LINKING=1", "TICKPROF_EXCLUDE_FILE=left out.txt",
                       "TICKPROF_COMMAND=" + tickprof_path().string()};
  project.write("left out.txt", "init\n");
  Calls calls = project.calls(variables);
  EXPECT_EQ(calls["uart_init_all"], 2);
  EXPECT_EQ(calls["init"] + calls["marked"], 0);

  project.write("left out.txt", "big\n");
  append(variables, {"TICKPROF_MIN_SIZE=0", "TICKPROF_ARGUMENTS=ends_in_a_call"});
  EXPECT_THAT(project.make(variables).out,
              testing::AllOf(HasSubstr("Patched"), Not(HasSubstr(" -c "))));
  const FirmwareRun run = project.run();
  calls = calls_in(report(run));
  EXPECT_EQ(calls["init"], 1);
  EXPECT_EQ(calls["big"], 0);
  EXPECT_THAT(run_tickprof_ok({"replay", run.elf, run.log}).out, HasSubstr("ends_in_a_call(50)"));
  variables.emplace_back("-q");
  EXPECT_EQ(project.make(variables).status, 0);
}

TEST(MakeWithoutPlugin, FallsBackOnTheListsOfGcc) {
  const MakeProject project("gcc", "kinds.c");
  project.write("left out.txt", "\xEF\xBB\xBFwith_* # hot\rfile:vendor/\r\n+big\r\n");
  const ProcessResult result = project.make(
      {"TICKPROF_NO_PLUGIN=1", "TICKPROF_EXCLUDE_FILE=left out.txt", "C_DEFS=-DWITHOUT_PLUGIN"});
  ASSERT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr("are ignored: +big."));
  EXPECT_THAT(result.err, HasSubstr("merely contains"));
  EXPECT_THAT(result.out, HasSubstr("TICKPROF_AFTER_LINKING"));
  EXPECT_EQ(calls_in(report(project.run())), without(all_kinds(), {"with_loop", "driver_poll"}));
}

TEST(MakeWithoutPlugin, TakesOutTheProbesThatWouldFault) {
  const MakeProject project("gcc", "unsafe.c");
  const ProcessResult result =
      project.make({"TICKPROF_NO_PLUGIN=1", "TICKPROF_COMMAND=" + tickprof_path().string()});
  ASSERT_EQ(result.status, 0) << result.err;
  // A trigger names it, so it keeps its probes.
  EXPECT_THAT(result.err,
              testing::AllOf(HasSubstr("warning: awaited has probes and runs from RAM"),
                             Not(HasSubstr("erase has")), Not(HasSubstr("difference"))));
  EXPECT_EQ(calls_in(report(project.run())), (Calls{{"scenario", 1}, {"awaited", 1}}));
}

TEST(MakeVariables, AreCheckedAndPassedOn) {
  const MakeProject project("gcc", "kinds.c");
  EXPECT_THAT(project
                  .make({"-n", "TICKPROF_COUNTER=dwt", "TICKPROF_PORTABLE_HOOKS=ON",
                         "TICKPROF_EVERY_CALL=1"})
                  .out,
              testing::AllOf(HasSubstr("COUNTER=dwt"), HasSubstr("PORTABLE_HOOKS=1"),
                             HasSubstr("-fno-tree-ter")));
  EXPECT_THAT(project.make({"-n", "TICKPROF_COMMAND=/my tools/tickprof"}).out,
              testing::ContainsRegex("'/my tools/tickprof' stamp -- [^\n]* -o build/app.elf"));
  EXPECT_THAT(project.make({"TICKPROF_NO_PLUGIN=1", "TICKPROF_AFTER_INLINING=1"}).err,
              HasSubstr("falls back on -finstrument-functions"));
  EXPECT_THAT(project.make({"TICKPROF_AFTER_INLINING=n"}).err, HasSubstr("must be 1 or 0"));
  EXPECT_THAT(project.make({"-n", "TICKPROF_EVERY_CALL=Off"}).out,
              testing::AllOf(HasSubstr("-after-inlining"), HasSubstr("-DTICKPROF_PROBES=2")));
  EXPECT_THAT(project.make({"TICKPROF_EVERY_CALL=1", "TICKPROF_MIN_SIZE=1"}).err,
              HasSubstr("takes neither"));
  EXPECT_THAT(project.make({"TICKPROF_EXCLUDE_FILE=none"}).err, HasSubstr("no file none"));
  EXPECT_THAT(project.make({"OBJECTS="}).err, HasSubstr("as the last line"));
}

}  // namespace
}  // namespace tickprof::test
