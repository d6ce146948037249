#include <filesystem>

#include "base/error.h"
#include "cli/pipeline.h"
#include "output/html/page_data.h"
#include "output/output_file.h"
#include "output/terminal.h"
#include "output/units.h"
#include "viewer/page.h"

namespace tickprof {
namespace {

/// Beyond this a browser cannot hold the page's data in one string.
constexpr std::uint64_t kMostSlices = 30'000'000;

class HtmlCommand : public Command {
 public:
  void declare(Options& options) override {
    options.value("-o,--output", output_, "FILE", "Where to write the page ('-': standard output)");
    options.flag("--no-source", page_.without_source, "Leave the functions' source text out");
    options.value("--max-slices", page_.max_slices, "N",
                  "Thin the timeline beyond this many calls, switches and events");
    pipeline_.declare(options);
  }

  int run() override {
    check();
    OutputFile out(output_, pipeline_.files);
    Model& model = pipeline_.open();
    Profile profile(model);
    CallTree tree(model);
    Tracks tracks(model);
    pipeline_.run({&profile, &tree, &tracks});

    const std::size_t first_input = model.image != nullptr ? 1 : 0;
    const std::size_t inputs = pipeline_.files.size() - first_input;
    page_.title = std::filesystem::path(pipeline_.files.front()).filename();
    if (inputs > 1) {
      page_.input = fmt::format("{} inputs", inputs);
    } else if (first_input != 0) {
      page_.input = std::filesystem::path(pipeline_.files.back()).filename();
    }
    page_.as_ticks = pipeline_.as_ticks;
    const PageData data = make_page_data(model, profile, tree, tracks, page_);
    if (data.thinned) {
      Warnings warnings;
      warnings.add("timeline-thinned",
                   fmt::format("the timeline has more than {} slices, so it is thinned; all "
                               "figures are exact\nUse --from and --to, or raise --max-slices.",
                               grouped(page_.max_slices)));
      print_warnings(warnings);
    }

    const std::size_t marker = viewer::kPage.find(viewer::kProfileMarker);
    out.write(viewer::kPage.substr(0, marker));
    out.write(data.text);
    out.write(viewer::kPage.substr(marker + viewer::kProfileMarker.size()));
    out.close();
    return kExitDone;
  }

 private:
  void check() const {
    if (viewer::kPage.empty()) {
      throw Error(fmt::format(
          "this tickprof was built without the HTML viewer: {}\n"
          "With Node.js 18 or later, npm and access to its packages, run CMake and build again.\n"
          "Until then, `tickprof export --format perfetto` gives a timeline for ui.perfetto.dev.",
          viewer::kWhyMissing));
    }
    if (page_.max_slices == 0 || page_.max_slices > kMostSlices) {
      throw Error(fmt::format("--max-slices {}: that is out of range\nGive a number from 1 to {}.",
                              page_.max_slices, kMostSlices));
    }
  }

  Pipeline pipeline_;
  PageOptions page_;
  std::string output_ = "profile.html";
};

const Registration<HtmlCommand> kRegistration(
    "html", "Write an interactive report as one page that opens offline",
    "tickprof html firmware.elf profile.tplog -o profile.html");

}  // namespace
}  // namespace tickprof
