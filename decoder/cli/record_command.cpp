#include <fmt/core.h>

#include "base/error.h"
#include "cli/live_input.h"
#include "output/terminal.h"
#include "reader/detect.h"

namespace tickprof {
namespace {

/// It decodes only to count, and saves the bytes as they come, whatever the decoder makes of them.
class RecordCommand : public Command, private EventSink {
 public:
  void declare(Options& options) override { input_.declare(options, true); }

  int run() override {
    const std::vector<std::string> firmware = input_.firmware();
    const auto image = firmware.empty() ? nullptr : std::make_unique<symbols::Image>(firmware[0]);
    Model model(image.get());
    ReaderOptions options;
    options.path = input_.source_name();
    options.image = image.get();
    options.force = true;
    const std::unique_ptr<Reader> reader = make_reader(options, model.recording, *this);
    input_.open(model);

    std::string reason;
    try {
      reason = input_.run([&](Bytes bytes) { attempt([&] { reader->feed(bytes); }); },
                          [&] { return show_status(); });
    } catch (const Error&) {
      clear_status();
      throw;
    }
    clear_status();
    input_.expect_bytes(reason);
    attempt([&] { reader->finish(); });
    input_.conclude(reason);
    if (!failure_.empty()) {
      throw Error(failure_);
    }
    return kExitDone;
  }

 private:
  template <typename Step>
  void attempt(Step step) {
    try {
      if (failure_.empty()) {
        step();
      }
    } catch (const Error& error) {
      failure_ = error.what();
    }
  }

  /// In a file or a pipe, a line every few seconds.
  bool show_status() {
    constexpr unsigned kRefreshesPerLine = 20;
    const std::string status = input_.status() + (failure_.empty() ? "" : ", cannot be decoded");
    if (is_terminal(stderr)) {
      fmt::print(stderr, "\r{}\x1B[K", status.substr(0, terminal_width(stderr) - 1));
    } else if (refreshes_++ % kRefreshesPerLine == 0) {
      fmt::print(stderr, "{}\n", status);
    }
    return true;
  }

  static void clear_status() {
    if (is_terminal(stderr)) {
      fmt::print(stderr, "\r\x1B[K");
    }
  }

  void consume(std::span<const Event> /*events*/) override {}
  void describe(unsigned /*core*/, format::RecordKind /*kind*/,
                std::span<const std::uint32_t> /*payload*/) override {}
  void finish() override {}

  LiveInput input_;
  std::string failure_;
  unsigned refreshes_ = 0;
};

const Registration<RecordCommand> kRegistration(
    "record", "Save the log from a serial port, a TCP port or a GDB server",
    "tickprof record firmware.elf /dev/ttyACM0 --baud 921600 -o profile.tplog\n"
    "tickprof record firmware.elf tcp:localhost:9090 -o profile.tplog\n"
    "tickprof record firmware.elf gdb:localhost:3333 -o profile.tplog");

}  // namespace
}  // namespace tickprof
