// Each project of docs/sdks.md, built from that page's own lines.

#include <gtest/gtest.h>

#include <cstdlib>
#include <regex>

#include "support/command.h"

namespace tickprof::test {
namespace {

namespace fs = std::filesystem;

std::string first_match(const std::string& text, const std::string& pattern) {
  std::smatch match;
  if (!std::regex_search(text, match, std::regex(pattern))) {
    throw std::runtime_error("there is no " + pattern);
  }
  return match[1];
}

/// The page's block, or its code within a line, that holds `part`.
std::string documented(const std::string& part) {
  const Strings pieces = split(read_file(source_path("docs/sdks.md")), '`');
  for (size_t i = 1; i < pieces.size(); i += 2) {
    const size_t language = pieces[i].find('\n');
    if (contains(pieces[i], part)) {
      return pieces[i].substr(language == std::string::npos ? 0 : language + 1);
    }
  }
  throw std::runtime_error("the page no longer has " + part);
}

std::string with(std::string text, const std::string& placeholder, const std::string& value) {
  return text.replace(text.find(placeholder), placeholder.size(), value);
}

void expect_lines_in(const Path& file, const std::string& block) {
  for (const std::string& line : split(block)) {
    EXPECT_TRUE(contains(read_file(file), line)) << file << " lacks " << line;
  }
}

bool may_skip_without(const Path& file) {
  return !fs::exists(file) && std::getenv("CI") == nullptr;
}

/// A copy, with a space in its path.
Path copy_of(const Path& project) {
  Path folder = scratch_dir() / "my project";
  fs::copy(source_path(project), folder, fs::copy_options::recursive);
  return folder;
}

void append_to(const Path& file, const std::string& text) {
  write_file(file, read_file(file) + text);
}

void build_with_cmake(const Path& folder, const Strings& options) {
  Strings command = {"cmake", "-GNinja", "-Bbuild",
                     "-DTICKPROF_COMMAND=" + tickprof_path().string(),
                     "-Dtickprof_DIR=" + source_path("compiler-flags/cmake").string()};
  append(command, options);
  run_ok(command, {.directory = folder, .timeout_seconds = 300});
  run_ok({"ninja", "-Cbuild", "-j1", "firmware"}, {.directory = folder, .timeout_seconds = 400});
}

void expect_no_findings(const Path& elf) {
  const ProcessResult checked = run_tickprof({"check", elf});
  EXPECT_EQ(checked.status, 0) << checked.out << checked.err;
}

// ---- Pico SDK

const Path kPicoSdk = source_path("build/pico-sdk");

TEST(PicoSdk, TheExampleRunsAndMeasuresWhatTheSdkWraps) {
  if (may_skip_without(kPicoSdk)) GTEST_SKIP() << "there is no Pico SDK: run tests/sdks/setup";
  const Path folder = copy_of("examples/pico");
  expect_lines_in(folder / "CMakeLists.txt", documented("CALL_SITES memcpy"));
  expect_lines_in(folder / "main.c", documented("SYS_CLK_HZ"));
  append_to(folder / "CMakeLists.txt", R"(
    target_sources(firmware PRIVATE in_ram.c)
    # As in a debug build, which has probes in __wrap_ functions that nothing calls.
    set_property(SOURCE "${PICO_SDK_PATH}/src/rp2_common/pico_stdio/stdio.c"
                 PROPERTY COMPILE_OPTIONS -Og)
    add_executable(both_cores main.c)
    tickprof_instrument(both_cores)
    target_link_libraries(both_cores pico_stdlib pico_multicore tickprof::runtime))");
  // The SDK's own memcpy is safe while flash is off if it lies in RAM. A shim in flash is not.
  write_file(folder / "in_ram.c", R"(#include <string.h>
    #include <pico/bootrom.h>
    #include <hardware/flash.h>
    char bytes[8];
    volatile size_t size = 4;
    void __no_inline_not_in_flash_func(while_flash_is_off)(void) {
      rom_flash_exit_xip();
      memcpy(bytes, bytes + 4, size);
      flash_range_erase(0, 0);
    })");
  write_file(folder / "main.c",
             with(read_file(folder / "main.c"), "  tickprof_stop();",
                  "void while_flash_is_off(void); while_flash_is_off(); tickprof_stop();"));
  build_with_cmake(folder, {"-DPICO_SDK_PATH=" + kPicoSdk.string(), "-DPICO_NO_PICOTOOL=1",
                            "-DCMAKE_ASM_FLAGS_RELEASE=-DPICO_MEM_IN_RAM=1"});
  const Path elf = folder / "build/firmware.elf";
  expect_no_findings(elf);
  EXPECT_TRUE(contains(run_tickprof({"check", elf}).out, "a 32-bit timer (the default)"));

  run_ok({"arm-none-eabi-objcopy", "-Obinary", elf, folder / "flash.bin"});
  const Path log = write_file(
      folder / "console.txt",
      run_ok({"node", source_path("tests/sdks/run_pico.mjs"), folder / "flash.bin"}).out);
  const Report result = report({elf, log});
  EXPECT_EQ(result.warnings, Strings{}) << result.json;
  EXPECT_EQ(result.ticks_per_second, 1'000'000) << "whatever rate the firmware has stated";
  // The model takes 10 us for a multiplication, and 0.4 us for each of the 256 bytes.
  const FunctionRow multiply = function(result, "__aeabi_dmul");
  EXPECT_EQ(multiply.calls, 4 * 32);
  EXPECT_NEAR(static_cast<double>(multiply.total_ticks), 4 * 32 * 10.5, 4 * 32 * 0.5);
  EXPECT_EQ(function(result, "memcpy").calls, 1);
  EXPECT_NEAR(static_cast<double>(function(result, "memcpy").total_ticks), 102.4, 2);
  EXPECT_NEAR(static_cast<double>(function(result, "sleep_ms").elapsed_ticks), 4000, 60);

  const std::string commands = run_ok({"ninja", "-C", folder / "build", "-t", "commands", "-s",
                                       "CMakeFiles/both_cores.dir/main.c.o"})
                                   .out;
  for (const char* part : {"-DTICKPROF_CORES=2", "ID_ADDRESS=0xD0000000", "count-by-calls=2"}) {
    EXPECT_TRUE(contains(commands, part)) << part;
  }
}

TEST(PicoSdk, TheAddressesAreThoseOfItsRegisterHeaders) {
  if (may_skip_without(kPicoSdk)) GTEST_SKIP() << "there is no Pico SDK: run tests/sdks/setup";
  const std::string core_id = first_match(
      read_file(source_path("compiler-flags/cmake/PicoSdk.cmake")), "CORE_ID_ADDRESS=(\\w+)");
  for (const auto& [chip, timer] : {std::pair{"2040", "TIMER_BASE"}, {"2350", "TIMER0_BASE"}}) {
    run_ok({"arm-none-eabi-g++", "-mcpu=cortex-m0plus", "-fsyntax-only", "-xc++", "-",
            std::string("-DPICO_RP") + chip, std::string("-DTIMER=") + timer, "-DCORE=" + core_id,
            "-I", source_path("runtime/include"), "-I", source_path("hal/counters"), "-I",
            kPicoSdk / "src" / (std::string("rp") + chip) / "hardware_regs/include"},
           {.input = R"(#include <hardware/regs/addressmap.h>
             #include <hardware/regs/sio.h>
             #include <hardware/regs/timer.h>
             #include "pico_timer.h"
             static_assert(tickprof::counter::kCount == TIMER + TIMER_TIMERAWL_OFFSET);
             static_assert(CORE == SIO_BASE + SIO_CPUID_OFFSET);)"});
  }
}

// ---- STM32

Path cube_project() {
  Path folder = copy_of("tests/sdks/cube");
  fs::copy(source_path("tests/manual/cube/flash.ld"), folder);
  return folder;
}

Report run_on_qemu(const Path& elf) {
  return parse_report(run_tickprof_ok({"run", elf, "--machine", "netduinoplus2", "--duration", "60",
                                       "--format", "json"})
                          .out);
}

/// The times of cube/Core/Src/main.c.
void expect_true_times(const Report& result) {
  EXPECT_EQ(result.warnings, Strings{}) << result.json;
  ASSERT_EQ(result.ticks_per_second, 168'000'000);
  const auto milliseconds = [](uint64_t ticks) { return static_cast<double>(ticks) / 168'000; };
  EXPECT_EQ(function(result, "compute").calls, 3);
  EXPECT_NEAR(milliseconds(function(result, "compute").min_ticks), 6.4, 0.07);
  EXPECT_NEAR(milliseconds(function(result, "compute").max_ticks), 6.4, 0.07);
  EXPECT_NEAR(milliseconds(function(result, "HAL_Delay").elapsed_ticks), 3 * 10.5, 3 * 0.5);
}

TEST(CubeMx, ACMakeProjectGivesTimesOnItsFirstRun) {
  const Path folder = cube_project();
  expect_lines_in(folder / "Core/Src/main.c", documented("SystemCoreClock"));
  append_to(folder / "CMakeLists.txt", documented("(STM32_Drivers)"));
  build_with_cmake(folder, {"--toolchain", "cmake/gcc-arm-none-eabi.cmake"});
  expect_no_findings(folder / "build/firmware.elf");
  expect_true_times(run_on_qemu(folder / "build/firmware.elf"));
}

TEST(CubeMx, TheStepsForTheIdeGiveTimes) {
  const Path folder = cube_project();
  const auto in_root = [](const std::string& part, const Path& root) {
    return with(documented(part), "ROOT", root);
  };
  run_ok({"arm-none-eabi-gcc",
          "-mcpu=cortex-m4",
          "-mfpu=fpv4-sp-d16",
          "-mfloat-abi=hard",
          "-O0",
          "-g3",
          "-ffunction-sections",
          "-IDrivers/HAL",
          "-I" + in_root("runtime/include", source_path()),
          "-I" + in_root("hal/include", source_path()),
          "Core/Src/main.c",
          "Core/Src/startup.S",
          "Drivers/HAL/hal.c",
          "-Tflash.ld",
          "-nostartfiles",
          "--specs=nano.specs",
          "-Wl,-Map=blink.map,--gc-sections",
          "-T" + in_root("runtime/tickprof.ld", source_path()).substr(3),
          "-ltickprof",
          "-L" + in_root("lib/armv7e-m", build_path("compiler-flags/library")),
          "-o",
          "blink.elf"},
         {.directory = folder});
  const Strings step = split(with(documented("${ProjName}"), "${ProjName}", "blink"), ' ');
  run_tickprof_ok({step.begin() + 1, step.end()}, {.directory = folder});
  const std::string connect =
      "target remote | exec timeout 60 qemu-system-arm -M netduinoplus2 -display none -serial null "
      "-monitor none -icount shift=6,sleep=off -S -gdb stdio -kernel probed.elf";
  run_ok({"gdb-multiarch", "-batch", "-nx", "probed.elf", "-ex", connect, "-ex", "break afterwards",
          "-ex", "continue", "-ex", split(with(documented("(gdb)"), "(gdb) ", "")).front(), "-ex",
          "monitor quit", "-ex", "echo"},
         {.directory = folder});
  expect_true_times(report({folder / "probed.elf", folder / "profile.tplog"}));
}

// ---- PlatformIO

TEST(PlatformIo, TheLibraryBuildsAndPatchesAFirmware) {
  const Path pio = source_path("build/platformio/bin/pio");
  if (may_skip_without(pio)) GTEST_SKIP() << "there is no PlatformIO: run tests/sdks/setup";
  const Path folder = cube_project();
  // With these in a new home it downloads nothing, and does not look for updates.
  const Path home = scratch_dir();
  for (const auto& [from, to] :
       {std::pair{"platform", "platforms/standin"}, {"scons", "packages/tool-scons"}}) {
    fs::create_directories(home / to);
    fs::copy(source_path("tests/sdks/platformio") / from, home / to, fs::copy_options::recursive);
  }
  write_file(
      folder / "platformio.ini",
      "[platformio]\nsrc_dir = Core/Src\nlib_dir = Drivers\n[env:board]\nplatform = standin\n"
      "custom_tickprof_command = " +
          tickprof_path().string() + "\n" + with(documented("lib_deps"), "ROOT", source_path()));
  run_ok({pio, "run", "-j1"},
         {.directory = folder,
          .environment = {"PLATFORMIO_CORE_DIR=" + home.string(),
                          "PLATFORMIO_SETTING_ENABLE_TELEMETRY=no", "PYTHONDONTWRITEBYTECODE=1"},
          .timeout_seconds = 400});

  const Path elf = folder / ".pio/build/board/firmware.elf";
  const Report result = run_on_qemu(elf);
  expect_true_times(result);
  EXPECT_FALSE(has_function(result, "HAL_IncTick"));
  EXPECT_TRUE(contains(result.json, "hal.c")) << "a library must get debug information too";
  run_ok({"arm-none-eabi-objcopy", "-Obinary", elf, folder / "probed.bin"});
  EXPECT_TRUE(read_file(folder / "probed.bin") == read_file(elf.parent_path() / "firmware.bin"));
}

TEST(PlatformIo, TheManifestHasTheReleasesVersion) {
  const std::string version =
      first_match(read_file(source_path("library.json")), "\"version\": \"(.*)\"");
  EXPECT_TRUE(contains(run_tickprof_ok({"--version"}).out, version));
}

}  // namespace
}  // namespace tickprof::test
