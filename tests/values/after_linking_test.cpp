// What surrounds `tickprof patch`: arguments, TICKPROF_NO_INSTRUMENT, the build and the library.

#include <gmock/gmock.h>

#include <cstdlib>
#include <regex>

#include "flags/project.h"

namespace tickprof::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

FirmwareRun patch_and_run(const Firmware& linked, const Strings& options) {
  const Firmware probed{linked.elf.parent_path() / "probed.elf", linked.board};
  Strings command{"patch", linked.elf, "-o", probed.elf};
  append(command, options);
  run_tickprof_ok(command);
  return run_firmware(probed);
}

/// The calls that `replay` shows with values, as they end.
Strings calls_with_values(const FirmwareRun& run) {
  const std::regex call(R"(.*\d.{0,4}  +(\} )?(\(anonymous namespace\)::)?(\w+\(.*\)( = .*)?))");
  Strings calls;
  for (const std::string& line : split(run_tickprof_ok({"replay", run.elf, run.log}).out)) {
    if (std::smatch match; std::regex_match(line, match, call) && !line.ends_with(" {")) {
      calls.push_back(match[3]);
    }
  }
  return calls;
}

std::vector<FirmwareSpec> builds() {
  std::vector<FirmwareSpec> all{{.board = "mps2-an386"},
                                {.board = "microbit", .optimization = "-O0"},
                                {.board = "mps2-an386", .compiler = "clang"}};
  if (std::getenv("TICKPROF_FULL_MATRIX") != nullptr) {
    all.clear();
    for (const char* board : {"microbit", "mps2-an385", "mps2-an386", "mps2-an505"}) {
      for (const char* compiler : {"gcc", "clang"}) {
        for (const char* level : {"-O0", "-Os", "-O2"}) {
          all.push_back({.board = board, .compiler = compiler, .optimization = level});
        }
        all.push_back({.board = board, .compiler = compiler, .lto = true});
      }
    }
  }
  return all;
}

/// Each value is the right one, or is said to be missing.
std::string or_missing(const std::string& name, const Strings& values, const std::string& result) {
  std::string pattern = name + "\\(";
  for (const std::string& value : values) {
    pattern += (&value == &values.front() ? "(" : ", (") + value + "|\\?)";
  }
  return pattern + "\\)( = " + result + ")?";
}

TEST(Arguments, AreThoseThatWerePassed) {
  const Strings exact{"sensor(100) = 0",
                      "sensor(5000) = 3",
                      "sensor(1600) = 1",
                      "narrow(-5, 200, -300, true) = -104",
                      "wide(1, -5000000000, 2, 18446744073709551615) = -4999999996",
                      "choose(kOff, 0x1234) = kFast",
                      "reals(0.5, -10000000000, 3, 0.25) = -9999999996.25",
                      "after_structs({...}, {...}, 0.5, 6) = 17.5",
                      "returns_struct(7)",
                      "variadic(1.5, 2, ...) = 3.5",
                      "nothing()",
                      "countdown(0) = 0",
                      "countdown(1) = 10",
                      "countdown(2) = 20",
                      "by_pointer(41) = 42",
                      "jumped_to(5) = 15",
                      "jumps(4) = 15"};
  Strings options{"--arguments=after_class", "--arguments=changed", "--arguments=unchanged"};
  for (const std::string& call : exact) {
    options.push_back("--arguments=" + call.substr(0, call.find('(')));
  }
  for (FirmwareSpec spec : builds()) {
    SCOPED_TRACE(spec.board + " " + spec.compiler + " " + spec.optimization +
                 (spec.lto ? " LTO" : ""));
    spec.sources = {"tests/values/firmware/arguments.cpp"};
    spec.instrument = false;
    spec.counter = Counter::kScripted;
    const FirmwareRun run = patch_and_run(build_firmware(spec), options);
    std::vector<testing::Matcher<std::string>> expected(exact.begin(), exact.end());
    // Here Clang's debug information does not confirm these.
    if (spec.compiler == "clang" && spec.lto) {
      expected[4] = testing::MatchesRegex(
          or_missing("wide", {"1", "-5000000000", "2", "18446744073709551615"}, "-4999999996"));
      expected[14] = testing::MatchesRegex(or_missing("by_pointer", {"41"}, "42"));
      expected[15] = testing::MatchesRegex(or_missing("jumped_to", {"5"}, "15"));
    }
    if (spec.compiler == "clang" && (spec.board == "microbit" || spec.board == "mps2-an385")) {
      expected[6] = testing::MatchesRegex(
          or_missing("reals", {"0.5", "-10000000000", "3", "0.25"}, "-9999999996.25"));
    }
    expected.insert(expected.begin() + 11,
                    testing::MatchesRegex(or_missing("after_class", {"\\?", "9"}, "17")));
    for (int round = 0; round < 2; ++round) {
      expected.emplace_back(testing::MatchesRegex(
          or_missing("changed", {"11", "22", "0x[23].{7}", "44", "55", "66"}, "1001")));
      expected.emplace_back("unchanged(77, 2.5) = 154");
    }
    EXPECT_THAT(calls_with_values(run), testing::ElementsAreArray(expected));
    EXPECT_EQ(function(report(run), "sensor").self_ticks, 6700U);
    EXPECT_THAT(run_tickprof_ok({"report", run.elf, run.log, "--timing"}).out,
                AllOf(HasSubstr("  sensor(5000) = 3\n"), Not(HasSubstr("sensor(1600)"))));
    EXPECT_THAT(report(run).json, HasSubstr(R"json("max_call": "sensor(5000) = 3")json"));
  }
}

TEST(Arguments, LeaveTheTimesAsTheyWere) {
  constexpr double kFiveInstructionsACall = 200 * 5 * 1.6;  // Of 64 ns, at 25 MHz.
  for (const Counter counter : {Counter::kInline, Counter::kTimer}) {
    const Firmware linked = build_firmware(
        {.sources = {"tests/values/firmware/cost.c"}, .instrument = false, .counter = counter});
    const Report plain = report(patch_and_run(linked, {"--min-size=0"}));
    const Report with_values =
        report(patch_and_run(linked, {"--min-size=0", "--arguments=sensor"}));
    for (const char* name : {"caller", "sensor"}) {
      EXPECT_NEAR(static_cast<double>(function(with_values, name).self_ticks),
                  static_cast<double>(function(plain, name).self_ticks), kFiveInstructionsACall);
    }
  }
}

TEST(NoInstrument, IsHonouredAfterLinking) {
  for (const std::string compiler : {"gcc", "clang"}) {
    for (const std::string name : {"marks.c", "marks.cpp"}) {
      SCOPED_TRACE(compiler + " " + name);
      const Path source =
          scratch_file(name, read_file(source_path("tests/values/firmware/marks.c")));
      const Firmware linked = build_firmware({.sources = {source},
                                              .compiler = compiler,
                                              .lto = true,
                                              .instrument = false,
                                              .counter = Counter::kScripted});
      // Only Clang's C++ needs the source.
      if (compiler == "gcc" || name == "marks.c") fs::remove(source);
      EXPECT_EQ(calls_in(report(patch_and_run(linked, {"--min-size=0"}))),
                (Calls{{"before", 1}, {"after", 1}, {"inner", 3}}));
    }
  }
}

TEST(AfterLinking, CMakeChoosesAgainWithoutCompiling) {
  const Project project;
  const auto build = [&](const std::string& options) {
    return project.configure_and_build(R"(
      firmware(app kinds.c)
      add_custom_command(TARGET app POST_BUILD COMMAND arm-none-eabi-objcopy -O binary app.elf app.bin)
      tickprof_instrument(app AFTER_LINKING EXCLUDE_FILE rules )" +
                                           options + ")",
                                       {"-DTICKPROF_COMMAND=" + tickprof_path().string()});
  };
  project.write("rules", "init\n");
  EXPECT_THAT(build("MIN_SIZE 0"), HasSubstr("more are free"));
  Calls calls = calls_in(report(project.run()));
  EXPECT_EQ(calls["uart_init_all"], 2U);
  EXPECT_EQ(calls["init"] + calls["marked"], 0U);

  project.write("rules", "big\n");
  EXPECT_THAT(build("ARGUMENTS ends_in_a_call"), Not(HasSubstr("Building")));
  // The binary file, which a step from before the call has made, is what runs.
  const Path built = project.folder() / "build";
  FirmwareRun run = run_firmware({built / "app.bin"});
  run.elf = built / "app.elf";
  calls = calls_in(report(run));
  EXPECT_EQ(calls["init"], 1U);
  EXPECT_EQ(calls["big"], 0U);
  EXPECT_EQ(calls_with_values(run), Strings{"ends_in_a_call(50)"});

  EXPECT_THAT([&] { build("ARGUMENTS inlined"); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("no such function")));
  EXPECT_FALSE(fs::exists(run.elf));
  EXPECT_THAT(
      project.configure("firmware(app kinds.c)\ntickprof_instrument(app ARGUMENTS big)").err,
      HasSubstr("AFTER_LINKING"));
}

Path library(const std::string& profile, const std::string& file = "libtickprof.a") {
  return build_path("compiler-flags/library/lib") / profile / "iar-keil" / file;
}

TEST(Library, NeedsOnlyWhatEveryArmCompilerHas) {
  for (const char* profile : {"armv6-m", "armv7-m"}) {
    const Path all = scratch_dir() / "all.o";
    run_ok({"arm-none-eabi-ld", "-r", "--whole-archive", library(profile),
            library(profile, "default_counter.o"), "-o", all});
    for (const std::string& line : split(run_ok({"arm-none-eabi-nm", "-u", all}).out)) {
      EXPECT_THAT(line, testing::ContainsRegex(" w | U __aeabi_"));
    }
  }
}

/// With no linker script of tickprof's, and with warnings about build attributes as errors.
Firmware link_with(const std::string& profile, FirmwareSpec spec) {
  spec.sources = {"tests/values/firmware/marks.c"};
  spec.instrument = false;
  spec.runtime = Runtime::kNone;
  spec.link_flags = {library(profile), "-Wl,--fatal-warnings"};
  if (spec.counter != Counter::kTimer)
    spec.link_flags.push_back(library(profile, "default_counter.o"));
  return build_firmware(spec);
}

TEST(Library, RecordsWithEitherFloatConventionAndCounter) {
  const Counter timer = Counter::kTimer;
  for (const auto& [profile, spec] :
       {std::pair<std::string, FirmwareSpec>{"armv6-m", {.board = "microbit", .counter = timer}},
        {"armv7-m", {.compiler = "clang"}},
        {"armv7e-m", {.board = "mps2-an386", .counter = timer}},
        {"armv8-m.main", {.board = "mps2-an505", .compiler = "clang", .counter = timer}}}) {
    SCOPED_TRACE(profile);
    const Report result = report(patch_and_run(link_with(profile, spec), {}));
    EXPECT_EQ(calls_in(result), (Calls{{"before", 1}, {"after", 1}, {"inner", 3}}));
    // QEMU's cycle counter, the default, stands still.
    EXPECT_EQ(has_warning(result, "counter-stuck"), spec.counter != timer);
  }
}

TEST(Library, SuitsEachSizeOfEnumsAndWideCharacters) {
  const Path source = scratch_file("use.c",
                                   "#include <tickprof/tickprof.h>\n"
                                   "void _start(void) { tickprof_stop(); }\n");
  for (const char* flag : {"-fshort-enums", "-fno-short-enums", "-fshort-wchar"}) {
    run_ok({"arm-none-eabi-gcc", "-mcpu=cortex-m55", "-mfloat-abi=hard", flag, "-nostdlib",
            "-Wl,--fatal-warnings", "-I", source_path("runtime/include"), source,
            library("armv8.1-m.main", "default_counter.o"), library("armv8.1-m.main"), "-o",
            source.parent_path() / "use.elf"});
  }
}

}  // namespace
}  // namespace tickprof::test
