// Each way of getting tickprof serves a project outside the checkout.

#include <gmock/gmock.h>

#include "flags/project.h"

namespace tickprof::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFirmware = R"(
  firmware(app kinds.c)
  tickprof_instrument(app AFTER_INLINING MIN_SIZE 0))";

/// Builds with the package in `prefix` and decodes with its command. With neither a cache nor a
/// host compiler, only the installed plugins can serve.
void expect_package_works(const Path& prefix, const std::string& compiler) {
  Project project(compiler);
  project.import = R"(
    set(ENV{TICKPROF_PLUGIN_CACHE} "${CMAKE_BINARY_DIR}/empty")
    set(ENV{TICKPROF_HOST_CXX} false)
    find_package(tickprof 0.1 REQUIRED)
    find_package(tickprof REQUIRED))";
  project.configure_and_build(kFirmware, {"-DCMAKE_PREFIX_PATH=" + prefix.string()});
  const FirmwareRun run = project.run();
  const std::string json =
      run_ok({prefix / "bin/tickprof", "report", run.elf, run.log, "--format", "json"}).out;
  EXPECT_EQ(calls_in(parse_report(json)), without(all_kinds(), {"inlined"}));
  EXPECT_TRUE(fs::exists(prefix / "share/tickprof/make/tickprof.mk"));
}

TEST(Install, WorksAfterItIsMoved) {
  const Path folder = scratch_dir();
  run_ok({"cmake", "--install", build_path(), "--prefix", folder / "first"});
  fs::rename(folder / "first", folder / "my tools");
  expect_package_works(folder / "my tools", "gcc");
}

TEST(Install, WorksFromEitherPackage) {
  const Path folder = scratch_dir();
  const std::string printed = run_ok({"cpack", "--config", build_path("CPackConfig.cmake")},
                                     {.directory = folder, .timeout_seconds = 400})
                                  .out;
  EXPECT_TRUE(fs::is_empty(folder)) << "packages belong in the build folder";
  for (const auto& entry : fs::directory_iterator(build_path())) {
    const Path& file = entry.path();
    if (!contains(printed, file.string() + " generated")) continue;
    if (file.extension() == ".deb") {
      run_ok({"dpkg-deb", "-x", file, folder / "deb"});
    } else {
      run_ok({"tar", "-xf", file, "--strip-components=1", "--one-top-level=my tools"},
             {.directory = folder});
    }
  }
  run_ok({"diff", "-r", folder / "deb/usr", folder / "my tools"});
  expect_package_works(folder / "my tools", "clang");
}

TEST(Install, IsNotNeededWithFetchContent) {
  const Path repository = Project::copy_checkout(scratch_dir() / "tickprof");
  for (const Strings& step :
       {Strings{"init", "-b", "main"}, {"add", "."}, {"commit", "-m", "All"}}) {
    Strings command = {"git", "-c", "user.name=test", "-c", "user.email=test@localhost"};
    append(command, step);
    run_ok(command, {.directory = repository, .environment = {"GIT_CONFIG_GLOBAL=/dev/null"}});
  }
  Project project;
  project.import = "include(FetchContent)\nFetchContent_Declare(tickprof GIT_REPOSITORY \"file://" +
                   repository.string() + "\" GIT_TAG main)\nFetchContent_MakeAvailable(tickprof)";
  project.configure_and_build(kFirmware);
  EXPECT_EQ(calls_in(report(project.run())), without(all_kinds(), {"inlined"}));
}

}  // namespace
}  // namespace tickprof::test
