#include <gtest/gtest.h>

#include "export/scene.h"
#include "output/html/sources.h"
#include "patch/patching.h"
#include "tuning/accuracy.h"

namespace tickprof::test {
namespace {

/// A function that is longer than the page shows.
Path endless_source() {
  std::string text = "#include \"scripted_counter.h\"\nvoid endless(void) {\n";
  for (int line = 0; line < 250; ++line) text += "  // More.\n";
  return write_file(scratch_dir() / "endless.c", text + "  work(10);\n}\n");
}

const FirmwareRun& puzzle_run() {
  static const FirmwareRun kRun =
      build_and_run({.sources = {"tests/viewer/firmware/puzzles.cpp", endless_source()},
                     .counter = Counter::kScripted});
  return kRun;
}

/// A folder of pages, each under the name by which the scripts know it.
Path write_pages() {
  Path folder = scratch_dir();
  const auto write = [&](const std::string& name, Strings arguments, const Strings& options = {}) {
    arguments.insert(arguments.begin(), {"html", "-o", folder / (name + ".html")});
    append(arguments, options);
    run_tickprof_ok(arguments);
  };
  for (const char* name : {"whole", "gaps", "samples", "two-tasks-samples"}) {
    write(name, scene(name));
  }
  write("ring", scene("ring"), {"--no-source"});
  write("thinned", scene("long"), {"--max-slices", "200"});
  write("window", scene("unknown-rate"),
        {"--from", "1000", "--to", "3000", "--context", "control"});

  const FirmwareRun& puzzles = puzzle_run();
  write("system", {puzzles.elf, puzzles.log});
  for (const std::string name : {"shapes", "mixed", "asleep", "stuck", "totals", "inversion"}) {
    write(name, {puzzles.elf, puzzles.directory / (name + ".tplog")});
  }

  const FirmwareRun busy =
      build_and_run({.sources = {"tests/viewer/firmware/busy.c"}, .counter = Counter::kTimer});
  write("tasks", {busy.elf, busy.directory / "tasks.tplog"}, {"--ticks"});
  write("bare", {busy.elf, busy.directory / "bare.tplog"}, {"--trigger", "fire"});
  write("waits", {busy.elf, busy.directory / "waits.tplog"});
  write("raw", {busy.elf, busy.directory / "bare.tplog"}, {"--raw"});

  const FirmwareRun counted =
      build_and_run(with_plugin({.sources = {"tests/viewer/firmware/busy.c"},
                                 .counter = Counter::kTimer,
                                 .definitions = {"ROUNDS=600"}},
                                {"after-inlining", "rule=~leaf"}));
  write("counted", {counted.elf, counted.directory / "bare.tplog"});

  const FirmwareRun inlined = build_and_run({.sources = {"tests/account/firmware/inlined.c"},
                                             .counter = Counter::kInline,
                                             .definitions = {"TICKPROF_PROBES=1", "WORDS=0"}});
  write("inlined", {inlined.elf, inlined.log});

  const FirmwareSpec nested = {.sources = {"tests/patch/firmware/nested.c"},
                               .counter = Counter::kInline};
  const FirmwareRun patched = run_firmware(patch(build_firmware(for_patching(nested))).firmware);
  write("patched", {patched.elf, patched.log});

  std::string pulses = "$timescale 1 us $end $var wire 1 a A $end $enddefinitions $end\n#0\n0a\n";
  for (int at = 300; at < 1000; at += 100) {
    pulses += "#" + std::to_string(at) + "\n1a\n#" + std::to_string(at + 40) + "\n0a\n";
  }
  write("pins", {write_file(folder / "pins.vcd", pulses + "#1100\n")});
  return folder;
}

void run_script(const std::string& script, const std::string& browser = "") {
  static const Path kPages = write_pages();
  const ProcessResult result =
      run({"node", source_path("tests/viewer/" + script)},
          {.environment = {"PAGES=" + kPages.string(), "TICKPROF=" + tickprof_path().string(),
                           "VIEWER_BUILD=" + build_path("decoder/viewer").string(),
                           "STREAM_ELF=" + scene("gaps")[0], "STREAM=" + scene("gaps")[1],
                           "SYSTEM_ELF=" + puzzle_run().elf.string(),
                           "SYSTEM=" + puzzle_run().log.string(), "TEST_BROWSER=" + browser},
           .timeout_seconds = 900});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
}

TEST(Viewer, InChromium) { run_script("browser/all.mjs", "chromium"); }

TEST(Viewer, InFirefox) { run_script("browser/all.mjs", "firefox"); }

TEST(Viewer, AnyStretchHasTheFiguresOfTheReport) { run_script("stretches.mjs"); }

TEST(Viewer, ShowsEachDefinitionToItsEndAndNoFurther) {
  const std::vector<Strings> definitions = {
      {"void f() {", "  put('}');", "  put(\"}\\\"}\");  // }", "}"},
      {"void f() {", "  put('{', '\\'', u8'{', 1'000);", "  /* {", "  { */", "}"},
      {"void f() {", "  put(R\"x(})\"", "})x\");", "}"},
      {"Thing::Thing(const Thing&) = default;"},
      {"Thing::Thing(Options options = {})", "    : a_{1},", "      b_(2), c_{3} {", "  go();",
       "}"},
      {"auto f() -> std::size_t {", "  return x ? 1 : 2;", "}"},
      {"void f() try {", "} catch (...) {", "}"},
      {"  sort(all, [](int a, int b) {", "    return a < b;", "  });"},
      {"void f() {", "#if A", "  if (a) {", "#else", "  if (b) {", "#endif", "  }", "}"},
      {"void f() {", "#define OPEN \\", "  {", "}"},
      {"DEFINE_HANDLER(uart)"},
  };
  for (Strings lines : definitions) {
    const std::size_t own = lines.size();
    append(lines, {"", "void next() {", "}"});
    EXPECT_EQ(definition_length(lines), own) << testing::PrintToString(lines);
  }
}

/// What the build makes of the viewer when `programs` is all that is installed.
std::string embed_with(const Path& programs) {
  const Path folder = scratch_dir();
  const Path viewer = source_path("decoder/viewer");
  run_ok({CMAKE, "-DSOURCE=" + viewer.string(), "-DWANTED=ON", "-P", viewer / "embed.cmake"},
         {.directory = folder, .environment = {"PATH=" + programs.string()}});
  return read_file(folder / "page.cc");
}

TEST(Viewer, TheBuildGoesOnWithoutItAndRecordsWhy) {
  const Path programs = scratch_dir();
  const std::string without_node = embed_with(programs);
  EXPECT_TRUE(contains(without_node, "kPage = \"\"")) << without_node;
  EXPECT_TRUE(contains(without_node, "Node.js or npm was not found"));

  for (const char* name : {"node", "npm"}) {
    std::filesystem::permissions(write_file(programs / name, "#!/bin/sh\nexit 1\n"),
                                 std::filesystem::perms::owner_all);
  }
  EXPECT_TRUE(contains(embed_with(programs), "npm could not fetch"));
}

TEST(Viewer, ABuildWithoutItSaysSoAndGivesTheOtherCommands) {
  const Path program = build_path("bin/tickprof_without_viewer");
  const Strings files = scene("whole");
  const Path page = scratch_dir() / "p.html";
  const ProcessResult result = run({program, "html", files[0], files[1], "-o", page});
  EXPECT_EQ(result.status, 2);
  EXPECT_PRED2(contains, result.err, "without the HTML viewer: TICKPROF_BUILD_VIEWER was OFF");
  EXPECT_FALSE(exists(page));
  EXPECT_PRED2(contains, run_ok({program, "report", files[0], files[1]}).out, "control_step");
}

}  // namespace
}  // namespace tickprof::test
