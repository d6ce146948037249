#include "reader/swo/trace_port.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "reader/log/frame_finder.h"
#include "reader/mistaken_input.h"
#include "reader/swo/swo_reader.h"

namespace tickprof::swo {
namespace {

/// Whether a frame lies there with its checksum right, which packets around its words would
/// prevent.
bool has_bare_frame(Bytes head) {
  struct Witness : FrameSink {
    bool saw_frame = false;

    void on_frame(Words /*frame*/) override { saw_frame = true; }
    void on_buffer(Words /*image*/) override { saw_frame = true; }
    void on_skipped(std::size_t /*bytes*/, bool /*damaged*/) override {}
    void on_newer_version(unsigned /*version*/) override { saw_frame = true; }
    void on_input_end() override {}
  } witness;
  FrameFinder finder(witness);
  finder.feed(head);
  finder.finish();
  return witness.saw_frame;
}

/// Text, and a log or a dump as the target has it, can pass for packets in part.
bool is_plainly_other(std::string_view head) {
  const auto find = [&](std::uint32_t word) {
    return head.find({reinterpret_cast<const char*>(&word), sizeof word});
  };
  // In any encoding of single bytes, and with a terminal's colours.
  const auto is_text = [](unsigned char each) {
    return each >= ' ' || (each >= '\t' && each <= '\r') || each == '\x1B';
  };
  return has_foreign_signature(head) || find(format::kFrameMagic) == 0 ||
         find(format::kBufferMagic) != head.npos || std::ranges::all_of(head, is_text);
}

}  // namespace

std::unique_ptr<Reader> open_trace_port(std::string_view head, const ReaderOptions& options,
                                        EventSink& sink, Recording& recording) {
  if (!options.pins.empty() || !options.pin_groups.empty()) return nullptr;
  if (options.image != nullptr || !options.swo_channel.empty()) {
    if (auto reader = open_swo_capture(head, options, sink, recording)) return reader;
  }
  const Bytes bytes(reinterpret_cast<const std::uint8_t*>(head.data()), head.size());
  const auto layout = is_plainly_other(head) || has_bare_frame(bytes)
                          ? std::nullopt
                          : layout_of(bytes, options.image);
  if (layout) return std::make_unique<SwoReader>(*layout, options, sink, recording);
  if (options.trace_source.empty() && options.etm_registers.empty()) return nullptr;
  throw Error(
      fmt::format("{} holds neither ITM packets nor an ETM trace of this firmware\nCheck the ELF "
                  "file, and that "
                  "the baud rate is the trace clock over TPIU_ACPR (0xE0040010) plus 1.",
                  options.path));
}

}  // namespace tickprof::swo
