#include <gtest/gtest.h>

#include "export/scene.h"

namespace tickprof::test {
namespace {

/// The checks themselves are in browser.mjs.
TEST(Viewer, InChromium) {
  const Strings pages = {
      "WHOLE=" + render({"html"}, "whole", "p.html").string(),
      "RING=" + render({"html", "--no-source"}, "ring", "p.html").string(),
      "GAPS=" + render({"html"}, "gaps", "p.html").string(),
      "SAMPLES=" + render({"html"}, "samples", "p.html").string(),
      "THINNED=" + render({"html", "--max-slices", "200"}, "long", "p.html").string(),
      "WINDOW=" +
          render({"html", "--from", "1000", "--to", "3000"}, "unknown-rate", "p.html").string(),
  };
  const ProcessResult result = run({"node", source_path("tests/viewer/browser.mjs")},
                                   {.environment = pages, .timeout_seconds = 500});
  EXPECT_EQ(result.status, 0) << result.out << result.err;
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
