#include <fmt/core.h>

#include "cli/live_input.h"
#include "cli/pipeline.h"
#include "output/live_view.h"
#include "output/screen.h"
#include "output/terminal.h"

namespace tickprof {
namespace {

/// Of the views that are printed, not drawn.
constexpr std::size_t kPrintedLines = 40;
constexpr unsigned kRefreshesPerPrint = 8;

class WatchCommand : public Command {
 public:
  void declare(Options& options) override {
    input_.declare(options, false);
    options.value("--function", chosen_, "NAME",
                  "Show the durations of this function or glob (repeatable)");
    pipeline_.declare_options(options);
  }

  int run() override {
    pipeline_.files = input_.firmware();
    Model& model = pipeline_.open();
    LiveView view(model, chosen_, pipeline_.as_ticks);
    Reader& reader = pipeline_.begin(view.observers(), input_.source_name());
    input_.open(model);

    std::unique_ptr<Screen> screen = Screen::open();
    unsigned refreshes = 0;
    const auto refresh = [&] {
      view.sample();
      if (screen) {
        return draw(model, view);
      }
      if (++refreshes % kRefreshesPerPrint == 0) {
        fmt::print("{}\n{}\n", input_.status(), view.text(0, kPrintedLines));
      }
      return std::fflush(stdout) == 0;
    };
    const std::string reason = input_.run([&](Bytes bytes) { reader.feed(bytes); }, refresh);
    screen.reset();

    input_.expect_bytes(reason);
    pipeline_.end();
    view.sample();
    input_.conclude(reason);
    fmt::print("{}", view.text(terminal_width(stdout), kPrintedLines));
    return kExitDone;
  }

 private:
  /// Returns false when the user has had enough.
  bool draw(const Model& model, LiveView& view) const {
    const bool quit = Screen::was_pressed('q');
    const Recording& recording = model.recording;
    std::string head = fmt::format("tickprof watch: {} (q quits)\n{}\n",
                                   printable(input_.source_name()), input_.status());
    if (recording.events == 0) {
      head += recording.bytes == 0 ? "Waiting for the firmware's first bytes.\n"
                                   : "Bytes arrive, but no log so far. Is the baud rate right?\n";
    }
    for (const Warning& warning : recording.warnings.all()) {
      head += "warning: " + printable(warning.headline()) + "\n";
    }
    const auto taken = static_cast<std::size_t>(std::count(head.begin(), head.end(), '\n'));
    Screen::draw(head + view.text(Screen::width(), std::max(Screen::height(), taken) - taken));
    return !quit;
  }

  LiveInput input_;
  Pipeline pipeline_;
  std::vector<std::string> chosen_;
};

const Registration<WatchCommand> kRegistration(
    "watch", "Show the busiest functions, contexts, values and loss, live",
    "tickprof watch firmware.elf /dev/ttyACM0 --baud 921600 -o profile.tplog\n"
    "tickprof watch firmware.elf tcp:localhost:9090 --function control_loop");

}  // namespace
}  // namespace tickprof
