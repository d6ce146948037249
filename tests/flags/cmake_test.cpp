// tickprof::runtime and tickprof_instrument(), from projects outside the checkout.

#include <gmock/gmock.h>

#include "flags/project.h"

namespace tickprof::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// CMake wraps its messages.
std::string one_line(const std::string& text) {
  std::string line;
  for (const char c : text) {
    if (c != '\n' && (c != ' ' || !line.ends_with(' '))) line += c;
  }
  return line;
}

class CMake : public testing::TestWithParam<std::string> {};

TEST_P(CMake, BuildsAgainWhenTheExclusionFileChanges) {
  Project project(GetParam());
  Project::copy_checkout(project.folder() / "third party");
  project.import = "add_subdirectory(\"third party\")";
  project.write("left out.txt", "");
  const std::string output = project.configure_and_build(R"(
    firmware(app kinds.c)
    tickprof_instrument(app EVERY_CALL EXCLUDE_FILE "left out.txt" EXCLUDE_FUNCTIONS init))");
  EXPECT_THAT(output, Not(HasSubstr("arning")));
  EXPECT_EQ(calls_in(report(project.run())), without(all_kinds(), {"init"}));
  EXPECT_THAT(project.build(), HasSubstr("no work to do"));

  project.write("left out.txt", "with_*\r\nfile:vendor/*.h\r\n");
  project.build();
  EXPECT_EQ(calls_in(report(project.run())),
            without(all_kinds(), {"init", "with_loop", "driver_poll"}));
}

// Nothing but the runtime refers to the override, so nothing else pulls it out of its library.
TEST_P(CMake, FindsTheOverrideAndProbesInLibrariesWithLto) {
  const Project project(GetParam());
  project.write("override.c", "unsigned QueryAndResetPerformanceCounter(void) { return 1000; }");
  project.write("other.c", "volatile unsigned scripted_pending_ticks;");
  project.configure_and_build(R"(
    set_property(TARGET counter PROPERTY SOURCES other.c)
    add_library(timer STATIC override.c)
    add_library(logic STATIC kinds.c)
    target_link_libraries(timer PRIVATE cpu)
    target_link_libraries(logic PRIVATE cpu timer tickprof::runtime)
    tickprof_instrument(logic AFTER_INLINING MIN_SIZE 0)
    firmware(app other.c)
    target_link_libraries(app PRIVATE logic)
    target_link_options(app PRIVATE -flto)
    foreach(target timer logic app)
      target_compile_options(${target} PRIVATE -flto)
    endforeach())");
  const Report result = report(project.run(), {"--raw"});
  EXPECT_EQ(calls_in(result), without(all_kinds(), {"inlined"}));
  EXPECT_EQ(function(result, "init").self_ticks, 1000);
  // Only GCC's probes wait for the link.
  EXPECT_THAT(run_ok({"ninja", "-C", project.folder() / "build", "-t", "commands", "app"}).out,
              HasSubstr(GetParam() == "gcc" ? "-DTICKPROF_PROBES=2" : "-DTICKPROF_PROBES=3"));
}

TEST_P(CMake, WorksWhereTheCompilerTakesNoPlugins) {
  const Project project(GetParam());
  project.write("cc",
                "#!/bin/sh\ncase \"$*\" in *-fplugin*) echo disabled >&2; exit 1;; esac\nexec" +
                    project.board("CC") + " \"$@\"\n");
  std::filesystem::permissions(project.folder() / "cc", std::filesystem::perms::owner_all);
  const Strings options = {"-DCMAKE_C_COMPILER=" + (project.folder() / "cc").string(),
                           "-DCMAKE_NM=arm-none-eabi-nm"};

  const ProcessResult late =
      project.configure("firmware(app kinds.c)\ntickprof_instrument(app AFTER_INLINING)", options);
  EXPECT_EQ(late.status != 0, GetParam() == "gcc") << "Clang has a flag of its own";
  EXPECT_THAT(one_line(late.out + late.err), HasSubstr("takes no plugins (disabled)"));

  const auto probed = [&](const std::string& source) {
    return contains(read_file(project.folder() / "build/CMakeFiles/app.dir" / (source + ".obj")),
                    "__cyg_profile_func_enter");
  };
  project.write("system_chip.c", "void SystemInit(void) {}");
  project.write("system_monitor.c", "void monitor(void) {}");
  project.write("left out.txt", "\xEF\xBB\xBFinit # hot\r\nFile: vendor/\r\n");
  const std::string output = project.configure_and_build(R"(
    firmware(app kinds.c system_chip.c)
    tickprof_instrument(app EXCLUDE_FILE "left out.txt")
    target_sources(app PRIVATE system_monitor.c vendor/library.c)
    target_compile_definitions(app PRIVATE WITHOUT_PLUGIN))",
                                                         options);
  EXPECT_TRUE(probed("system_monitor.c"));
  EXPECT_FALSE(probed("system_chip.c"));
  EXPECT_FALSE(probed("vendor/library.c"));
  const Calls calls = calls_in(report(project.run()));
  if (GetParam() == "gcc") {
    EXPECT_THAT(one_line(output), HasSubstr("merely contains one of these names: init."));
    EXPECT_EQ(calls, without(all_kinds(), {"init", "uart_init_all", "driver_poll"}));
  } else {
    EXPECT_THAT(one_line(output), HasSubstr("are ignored: init."));
    EXPECT_EQ(without(calls, {"cmsis_intrinsic", "driver_poll"}),
              without(all_kinds(), {"inlined", "driver_poll"}));
    project.write("left out.txt", "# hot\rinit\r");
    const std::string body =
        "firmware(app kinds.c)\ntickprof_instrument(app EXCLUDE_FILE \"left out.txt\")";
    EXPECT_THAT(one_line(project.configure(body, options).err), HasSubstr("end in CR alone"));
  }
}

INSTANTIATE_TEST_SUITE_P(, CMake, testing::Values("gcc", "clang"),
                         [](const auto& each) { return each.param; });

/// Measures `vendor_sum`, `memset` and `helpers` in firmware/call_sites.c, and returns the calls of
/// the helpers.
Calls measure_call_sites(const Project& project, const std::string& options,
                         const std::string& helpers) {
  project.configure_and_build(R"(
    add_library(vendor STATIC vendor/library.c)
    target_link_libraries(vendor PRIVATE cpu counter)
    firmware(app call_sites.c)
    target_link_libraries(app PRIVATE vendor)
    tickprof_instrument(app )" +
                              options + " CALL_SITES vendor_sum memset " + helpers + ")");
  const FirmwareRun run = project.run();
  EXPECT_THAT(run.values("result"),
              testing::ElementsAre((1ULL << 32) + 16, 27, 1000000000, 7, 0x01010101));
  const Report result = report(run);
  EXPECT_EQ(function(result, "memset").calls, 2);
  EXPECT_EQ(function(result, "vendor_sum").calls, 2);
  EXPECT_EQ(function(result, "vendor_sum").total_ticks, 200);
  EXPECT_THAT(run_tickprof_ok({"report", run.elf, run.log, "--by-call-site"}).out,
              testing::AllOf(HasSubstr("memset from call_sites.c:19"),
                             HasSubstr("vendor_sum from call_sites.c:29")));
  return without(calls_in(result),
                 {"scenario", "copy", "fill", "clear", "scale", "memset", "vendor_sum"});
}

TEST(CallSites, MeasureWrittenCallsAndThoseOfTheCompilerOnArm) {
  const std::string helpers = "memcpy __aeabi_dmul __aeabi_uldivmod";
  const Calls expected = {{"memcpy", 2}, {"__aeabi_dmul", 3}, {"__aeabi_uldivmod", 2}};
  EXPECT_EQ(measure_call_sites(Project("gcc", "mps2-an386"), "EVERY_CALL", helpers), expected);
  EXPECT_EQ(measure_call_sites(Project("clang", "microbit"), "AFTER_INLINING", helpers), expected);
}

TEST(CallSites, MeasureThemOnRiscV) {
  EXPECT_EQ(measure_call_sites(Project("gcc", "riscv32"), "AFTER_INLINING", "__muldf3 __udivdi3"),
            (Calls{{"__muldf3", 3}, {"__udivdi3", 1}}));
}

TEST(CallSites, CountACalleeWithProbesOnceAndKeepClangsBuiltInsCalls) {
  const Project project("clang");
  project.write("rounds.c", R"(
    #include "record.h"
    float floorf(float value);
    void driver(void);
    static volatile float real = 2.5F;
    KEPT void scenario(void) { driver(); real = floorf(real); driver(); })");
  project.write("driver.c", "#include \"scripted_counter.h\"\nvoid driver(void) { work(100); }");
  project.configure_and_build(R"(
    add_library(driver STATIC driver.c)
    target_link_libraries(driver PRIVATE cpu counter)
    tickprof_instrument(driver MIN_SIZE 0)
    firmware(app rounds.c)
    target_link_libraries(app PRIVATE driver)
    target_compile_options(app PRIVATE -O2)
    tickprof_instrument(app CALL_SITES driver floorf))");
  const Report result = report(project.run());
  EXPECT_EQ(calls_in(result), (Calls{{"scenario", 1}, {"driver", 2}, {"floorf", 1}}));
  EXPECT_EQ(function(result, "driver").self_ticks, 200);
}

TEST(CMakeLibraries, GiveTheExecutableTheirSettingsAndLinkOptions) {
  const Project project;
  project.write("bsp/CMakeLists.txt", R"(
    set(TICKPROF_PORTABLE_HOOKS ON)
    set(TICKPROF_TASK_NAMES 8)
    add_library(bsp INTERFACE)
    target_link_libraries(bsp INTERFACE tickprof::runtime))");
  project.write("empty.c", "typedef int nothing;");
  project.configure_and_build(R"(
    add_subdirectory(bsp)
    add_library(logic OBJECT kinds.c)
    target_link_libraries(logic PRIVATE cpu counter tickprof::runtime)
    target_compile_options(logic PRIVATE -flto)
    tickprof_instrument(logic AFTER_INLINING MIN_SIZE 0)
    firmware(app empty.c $<TARGET_OBJECTS:logic>)
    add_library(config INTERFACE)
    target_compile_definitions(config INTERFACE TICKPROF_TASK_NAMES=32)
    add_library(private_config INTERFACE)
    target_compile_definitions(private_config INTERFACE TICKPROF_PORTABLE_HOOKS=1)
    target_link_libraries(counter PRIVATE private_config)
    target_compile_definitions(app PRIVATE $<$<CONFIG:Debug>:TICKPROF_PORTABLE_HOOKS=0>)
    target_link_libraries(app PRIVATE bsp config))");
  EXPECT_EQ(calls_in(report(project.run())), without(all_kinds(), {"inlined"}));
  EXPECT_THAT(run_ok({"ninja", "-C", project.folder() / "build", "-t", "commands", "-s",
                      "CMakeFiles/app.dir/empty.c.obj"})
                  .out,
              testing::AllOf(HasSubstr("-DTICKPROF_PORTABLE_HOOKS=1"), Not(HasSubstr("NAMES=8"))));
}

TEST(CMakeLibraries, YieldToADefinitionInAGeneratorExpressionOnlyWhereThatApplies) {
  const Project project;
  project.write("empty.c", "typedef int nothing;");
  project.write("bsp/CMakeLists.txt", R"(
    set(TICKPROF_TASK_NAMES 8)
    add_library(bsp INTERFACE)
    target_link_libraries(bsp INTERFACE tickprof::runtime))");
  project.configure_and_build(R"(
    add_subdirectory(bsp)
    add_library(config INTERFACE)
    target_compile_definitions(config INTERFACE $<BUILD_INTERFACE:TICKPROF_TASK_NAMES=4>)
    foreach(name own inherited option listed property linked unlinked)
      add_executable(${name} EXCLUDE_FROM_ALL empty.c)
      target_link_libraries(${name} PRIVATE bsp)
    endforeach()
    target_compile_definitions(own PRIVATE $<$<PLATFORM_ID:Generic>:TICKPROF_TASK_NAMES=4>)
    target_link_libraries(inherited PRIVATE config)
    add_library(between INTERFACE)
    target_link_libraries(between INTERFACE config)
    target_link_libraries(linked PRIVATE "$<$<PLATFORM_ID:Generic,Other>:m;between>")
    target_link_libraries(unlinked PRIVATE "$<$<CONFIG:Never>:m;between>")
    target_compile_options(option PRIVATE $<$<COMPILE_LANGUAGE:C,CXX>:-DTICKPROF_TASK_NAMES=4>)
    target_compile_definitions(listed PRIVATE "$<$<CONFIG:Never>:NEVER;TICKPROF_TASK_NAMES=4>")
    target_compile_definitions(property PRIVATE "$<$<CONFIG:Never>:NEVER;TICKPROF_TASK_NAMES=4>")
    set_target_properties(property PROPERTIES TICKPROF_TASK_NAMES 6)
    add_library(library STATIC EXCLUDE_FROM_ALL empty.c)
    set_target_properties(library PROPERTIES TICKPROF_TASK_NAMES 6)
    target_link_libraries(library PRIVATE tickprof::runtime $<BUILD_INTERFACE:config>)
    string(APPEND CMAKE_CXX_FLAGS " -DTICKPROF_TASK_NAMES=2"))");
  for (const auto& [name, value] : std::map<std::string, std::string>{{"own", "4"},
                                                                      {"inherited", "4"},
                                                                      {"option", "4"},
                                                                      {"listed", "8"},
                                                                      {"linked", "4"},
                                                                      {"unlinked", "8"},
                                                                      {"property", "6"},
                                                                      {"library", "4"}}) {
    const std::string command = run_ok({"ninja", "-C", project.folder() / "build", "-t", "commands",
                                        "-s", "CMakeFiles/" + name + ".dir/empty.c.obj"})
                                    .out;
    EXPECT_THAT(command, HasSubstr("-DTICKPROF_TASK_NAMES=" + value)) << name;
    EXPECT_THAT(command, Not(testing::ContainsRegex("TASK_NAMES.*TASK_NAMES"))) << name;
  }
}

TEST_P(CMake, KnowsFilesByTheirRealPathsAndAsTuneSeesThemUnderAPrefixMap) {
  const Project project(GetParam());
  project.configure_and_build(R"(
    firmware(app kinds.c)
    target_compile_options(app PRIVATE "-ffile-prefix-map=${CMAKE_SOURCE_DIR}=/elsewhere")
    tickprof_instrument(app EVERY_CALL EXCLUDE_SOURCES "${CMAKE_SOURCE_DIR}/vendor/driver.h"
      EXCLUDE_FUNCTIONS "big file:${CMAKE_SOURCE_DIR}/kinds.c" "init file:elsewhere/kinds.c"))");
  EXPECT_EQ(calls_in(report(project.run())), without(all_kinds(), {"driver_poll", "big", "init"}));
}

TEST_P(CMake, ProbesEveryCallForAPinMap) {
  const Project project(GetParam());
  project.write("small.c",
                "volatile int v; static void inlined(void) { v = 1; } void f(void) { inlined(); }");
  project.configure_and_build(R"(
    add_library(small OBJECT small.c)
    tickprof_instrument(small)
    target_link_libraries(small PRIVATE cpu tickprof::runtime)
    set(TICKPROF_PIN_MAP ON))");
  EXPECT_THAT(
      run_ok({"arm-none-eabi-nm", project.folder() / "build/CMakeFiles/small.dir/small.c.obj"}).out,
      testing::AllOf(HasSubstr("t inlined"), HasSubstr("__cyg_profile_func_enter")));
}

TEST(CMakeCodeSection, IdentifiesAFirmwareWithoutText) {
  const Project project;
  std::string sections = read_file(source_path("examples/boards/sections.ld"));
  sections.replace(sections.find(".text :"), 5, ".code");
  project.write("sections.ld", sections);
  project.configure_and_build(R"(
    set(TICKPROF_CODE_SECTION .code)
    list(PREPEND LINK_FLAGS "-L${CMAKE_SOURCE_DIR}")
    firmware(app kinds.c)
    tickprof_instrument(app EVERY_CALL))");
  const FirmwareRun run = project.run();
  EXPECT_THAT(run_ok({"arm-none-eabi-size", "-A", run.elf}).out, Not(HasSubstr(".text")));
  EXPECT_EQ(calls_in(report(run)), all_kinds());
}

TEST(CMakeStamp, TiesALogToAllOfTheCodeBeforeAnyStepCopiesIt) {
  const Project project;
  project.configure_and_build(R"(
    firmware(app far_code.c)
    add_custom_command(TARGET app POST_BUILD COMMAND "${CMAKE_COMMAND}" -E copy app.elf copy.elf)
    tickprof_instrument(app EVERY_CALL)
    set_source_files_properties(far_code.c PROPERTIES COMPILE_DEFINITIONS "${CHANGE}"))",
                              {"-DTICKPROF_COMMAND=" + tickprof_path().string()});
  const FirmwareRun run = project.run("copy");
  const std::string elf = project.folder() / "build/app.elf";
  EXPECT_EQ(function(report({elf, run.log}), "both").calls, 1);
  for (const std::string change : {"ORPHAN=2", "IN_RAM=2", "UNUSED"}) {
    run_ok({"cmake", "-DCHANGE=" + change, project.folder() / "build"});
    project.build();
    EXPECT_EQ(contains(run_tickprof({"report", elf, run.log}).err, "another build"),
              change != "UNUSED")
        << change;
  }
}

TEST(CMakeOnTheHost, ServesACxxOnlyProjectWithMakefiles) {
  const Project project;
  project.write("main.cpp", R"(
    #include <tickprof/tickprof.h>
    #include <cstdio>
    int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    size_t print(void*, const void* data, size_t size) { return fwrite(data, 1, size, stdout); }
    int main() {
      static uint32_t buffer[1024];
      tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
      fibonacci(5);
      tickprof_stop();
      while (tickprof_drain(print, nullptr) != 0) {}
    })");
  project.write("CMakeLists.txt",
                "cmake_minimum_required(VERSION 3.16)\nproject(app CXX)\n" + project.import + R"(
    add_executable(app main.cpp)
    tickprof_instrument(app)
    target_link_libraries(app tickprof::runtime))");
  const Path build = project.folder() / "build";
  run_ok({"cmake", "-S", project.folder(), "-B", build, "-GUnix Makefiles",
          "-DCMAKE_CXX_COMPILER=clang++"});
  project.build();
  const Path log = scratch_file("profile.tplog", run_ok({build / "app"}).out);
  EXPECT_EQ(calls_in(report(Strings{build / "app", log})), (Calls{{"fibonacci", 15}}));
}

TEST(CMakeSettings, ComeFromTheTargetOrElseFromVariables) {
  const Project project;
  const ProcessResult result = project.configure(R"(
    foreach(name plain property defined)
      firmware(${name} kinds.c)
    endforeach()
    set(TICKPROF_COUNTER first)
    set(TICKPROF_PORTABLE_HOOKS ON)
    set(TICKPROF_NOT_A_SETTING 1)
    set_property(TARGET property PROPERTY TICKPROF_COUNTER second)
    target_compile_definitions(defined PRIVATE TICKPROF_COUNTER=third)
    tickprof_instrument(plain NO_PLUGIN)
    tickprof_instrument(property EVERY_CALL))");
  ASSERT_EQ(result.status, 0) << result.err;
  const auto command = [&](const std::string& target) {
    return run_ok({"ninja", "-C", project.folder() / "build", "-t", "commands", "-s",
                   "CMakeFiles/" + target + ".dir/kinds.c.obj"})
        .out;
  };
  EXPECT_THAT(command("plain"), HasSubstr("-DTICKPROF_COUNTER=first -DTICKPROF_PORTABLE_HOOKS=1"));
  EXPECT_THAT(command("plain"), Not(HasSubstr("NOT_A_SETTING")));
  EXPECT_THAT(command("property"), HasSubstr("COUNTER=second"));
  EXPECT_THAT(command("defined"), testing::AllOf(HasSubstr("=third"), Not(HasSubstr("=first"))));
  for (const char* probed : {"plain", "property"}) {
    EXPECT_THAT(command(probed), HasSubstr("-fno-tree-ter"))
        << "it keeps soft-float calls in place";
  }
}

void write_program(const Project& project, const std::string& name, const std::string& script) {
  project.write(name, "#!/bin/sh\n" + script + "\n");
  std::filesystem::permissions(project.folder() / name, std::filesystem::perms::owner_all);
}

/// The functions that an object of the target `small` calls, in the order of its code.
Strings calls_made_by(const Project& project, const std::string& source) {
  const Path object = project.folder() / "build/CMakeFiles/small.dir" / (source + ".obj");
  Strings names;
  for (const std::string& line : split(run_ok({"arm-none-eabi-objdump", "-r", object}).out)) {
    if (contains(line, "_CALL") || contains(line, "_JUMP24")) {
      names.push_back(line.substr(line.rfind('_') + 1));
    }
  }
  return names;
}

TEST(WithoutThePlugin, ClangKeepsAFunctionsLastHelpersBetweenItsProbes) {
  for (const auto& [board, expected] : std::map<std::string, Strings>{
           {"microbit", {"enter", "dmul", "exit", "enter", "idiv", "exit"}},
           {"mps2-an386", {"enter", "dmul", "exit", "enter", "exit"}}}) {
    const Project project("clang", board);
    project.write("small.c", R"(
      double product(double a, double b) { return a * b; }
      int quotient(int a, int b) { return a / b; })");
    project.configure_and_build(R"(
      set_target_properties(board counter PROPERTIES EXCLUDE_FROM_ALL ON)
      add_library(small OBJECT small.c)
      target_link_libraries(small PRIVATE cpu)
      tickprof_instrument(small NO_PLUGIN))");
    EXPECT_EQ(calls_made_by(project, "small.c"), expected) << board;
  }
}

TEST(WithoutThePlugin, WindowsNeedsNoShellAndHasItsOwnSpellingOfPaths) {
  const Project project;
  write_program(project, "bin/sh", "touch \"$0 ran\"");
  // Only a line marker can give a file such a name here.
  project.write("small.c", R"(
    void own(void) {}
    #line 1 "c:\\gnu arm\\arm-none-eabi\\include\\c++\\12.2.1\\vector"
    void of_the_library(void) {}
    #line 1 "D:/sdk/driver.h"
    void of_the_driver(void) {})");
  project.configure_and_build(R"(
    set(CMAKE_HOST_WIN32 TRUE)
    set(CMAKE_NM missing-nm)
    set(ENV{PATH} "${CMAKE_SOURCE_DIR}/bin:$ENV{PATH}")
    set_target_properties(board counter PROPERTIES EXCLUDE_FROM_ALL ON)
    add_library(small OBJECT small.c)
    target_link_libraries(small PRIVATE cpu)
    tickprof_instrument(small EXCLUDE_SOURCES D:/sdk EXCLUDE_FUNCTIONS first _Z5otherv last))");
  EXPECT_FALSE(std::filesystem::exists(project.folder() / "bin/sh ran"));
  EXPECT_EQ(calls_made_by(project, "small.c"), (Strings{"enter", "exit"}));
}

// CMake's own rules for Arm Compiler run, with Clang and lld in place of its programs.
TEST(ArmCompiler, GetsThePrebuiltRuntimeAndProbesAfterLinkingAndNoOptionOfGnuLd) {
  Project project("clang");
  const Path installed = Project::copy_checkout(project.folder() / "tickprof");
  std::filesystem::copy(build_path("compiler-flags/library/lib"), installed / "lib",
                        std::filesystem::copy_options::recursive);
  project.import = "add_subdirectory(tickprof)";
  write_program(project, "armclang", R"(exec clang -D__ARMCOMPILER_VERSION=6220000 "$@")");
  write_program(project, "armar", R"(shift 2; exec llvm-ar rc "$@")");
  write_program(project, "armlink",
                R"sh(
    for word; do
      shift
      case $word in
        --list=* | --cpu=*) ;;
        *.a) echo "\"$word\"" ;; # armlink searches these after all objects, wherever they stand
        -o | *.o | *.elf) set -- "$@" "$word" ;;
        *) echo "armlink does not know $word" >&2; exit 1 ;;
      esac
    done >libraries.rsp
    exec clang)sh" + project.board("FLAGS") +
                    project.board("LINK_FLAGS") + " -T" + project.board("LINKER_SCRIPT") +
                    R"( "$@" @libraries.rsp)" + project.board("LIBRARIES"));
  project.write("main.c", R"(
    #include "record.h"
    KEPT void step(void) { work(700); }
    void scenario(void) { for (int i = 0; i < 25; ++i) step(); })");
  const std::string body = R"(
    set(CMAKE_C_STANDARD_LIBRARIES "")
    add_executable(app main.c)
    add_library(timer scripted_counter.c)
    target_link_libraries(timer PRIVATE cpu tickprof::runtime)
    add_library(drivers INTERFACE)
    target_link_libraries(drivers INTERFACE timer)
    target_link_libraries(app PRIVATE cpu board tickprof::runtime drivers)
    tickprof_instrument(app MIN_SIZE 0))";
  const auto in_project = [&](const char* name) { return (project.folder() / name).string(); };
  const Strings options = {
      "-DCMAKE_C_COMPILER=" + in_project("armclang"), "-DCMAKE_AR=" + in_project("armar"),
      "-DCMAKE_LINKER=" + in_project("armlink"), "-DCMAKE_POLICY_DEFAULT_CMP0123=NEW",
      "-DTICKPROF_COMMAND=" + tickprof_path().string()};
  EXPECT_THAT(project.configure_and_build(body, options), HasSubstr("is ARMClang"));
  EXPECT_THAT(read_file(project.folder() / "build/libraries.rsp"),
              testing::EndsWith("lib/armv7-m/iar-keil/for_cmake.a\"\n"));
  const Report result = report(project.run());
  EXPECT_EQ(function(result, "step").calls, 25);
  EXPECT_EQ(function(result, "step").self_ticks, 25 * 700);

  EXPECT_THAT(one_line(project.configure(body + "\nset(TICKPROF_COUNTER systick)", options).err),
              HasSubstr("TICKPROF_COUNTER=systick would do nothing"));
}

TEST(CMakeMistakes, AreNamed) {
  const Project project;
  for (const auto& [arguments, message] :
       std::map<std::string, std::string>{{"ap", "no such target"},
                                          {"cpu", "compiles nothing"},
                                          {"app AFTER_INLINE", "unknown option 'AFTER_INLINE'"},
                                          {"app EVERY_CALL MIN_SIZE 3", "takes neither"},
                                          {"app AFTER_INLINING MIN_SIZE big", "whole number"},
                                          {"app EXCLUDE_FILE", "EXCLUDE_FILE needs a value"},
                                          {"app EXCLUDE_FILE none.txt", "none.txt is not a file"},
                                          {"app CALL_SITES __aeabi_*", "Name each one"},
                                          {"app)\ntickprof_instrument(app", "called before"}}) {
    const ProcessResult result =
        project.configure("firmware(app kinds.c)\ntickprof_instrument(" + arguments + ")");
    EXPECT_NE(result.status, 0) << arguments;
    EXPECT_THAT(one_line(result.err), HasSubstr(message));
  }
}

}  // namespace
}  // namespace tickprof::test
