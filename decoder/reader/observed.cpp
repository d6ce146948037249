#include "reader/observed.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "reader/capture/pulses.h"
#include "reader/trace/readers.h"

namespace tickprof {
namespace {

class CaptureReader final : public Reader {
 public:
  CaptureReader(const ReaderOptions& options, Recording& recording, EventSink& sink)
      : pulses_(options, sink, recording), recording_(recording), path_(options.path) {}

  /// Returns whether `head` is in a format that it reads.
  bool open(std::string_view head) {
    for (const auto& [format, open_parser] :
         {std::pair("sigrok session", &capture::open_sigrok_session),
          std::pair("VCD", &capture::open_vcd), std::pair("CSV", &capture::open_csv)}) {
      parser_ = open_parser(head, pulses_);
      if (!parser_) continue;
      recording_.expect(Source::kCapture, path_);
      recording_.source = fmt::format("logic capture ({})", format);
      recording_.counter = "the logic analyser's clock";
      ++recording_.runs;
      return true;
    }
    return false;
  }

  void feed(Bytes bytes) override {
    recording_.bytes += bytes.size();
    parser_->feed(text::view(bytes));
    pulses_.flush();
  }

  void finish() override {
    parser_->finish();
    pulses_.finish();
  }

 private:
  capture::Pulses pulses_;
  Recording& recording_;
  std::string path_;
  std::unique_ptr<capture::Parser> parser_;
};

void refuse_trace_options(const ReaderOptions& options) {
  if (options.mode == "range" || options.mode == "call-site" || !options.measured.empty()) {
    throw Error(fmt::format(
        "{} is no instruction trace, which --mode range, --mode call-site and --measure need\n"
        "Leave them out, or see docs/instruction-traces.md.",
        options.path));
  }
}

void refuse_capture_options(const ReaderOptions& options) {
  if (!options.pins.empty() || !options.pin_groups.empty() || !options.active_low.empty() ||
      !options.glitch.empty()) {
    throw Error(fmt::format(
        "{} is no logic capture, which --pin, --pin-group, --active-low and --glitch need\n"
        "Give a sigrok .sr file, or VCD or CSV in UTF-8 that is not empty and has levels of 0 and "
        "1.",
        options.path));
  }
}

}  // namespace

std::unique_ptr<Reader> open_observed(Bytes head, const ReaderOptions& options,
                                      Recording& recording, EventSink& sink) {
  for (const auto open : {trace::open_plugin_trace, trace::open_qemu_log, trace::open_mtb_dump}) {
    if (std::unique_ptr<Reader> reader = open(text::view(head), options, sink, recording)) {
      refuse_capture_options(options);
      return reader;
    }
  }
  refuse_trace_options(options);
  // With an ELF file, rows of numbers are more likely what a console showed before a log.
  if (options.image == nullptr || !options.pins.empty() || !options.pin_groups.empty()) {
    auto reader = std::make_unique<CaptureReader>(options, recording, sink);
    if (reader->open(text::view(head))) return reader;
  }
  refuse_capture_options(options);
  return nullptr;
}

}  // namespace tickprof
