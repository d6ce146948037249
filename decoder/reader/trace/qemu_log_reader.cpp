// QEMU's -d exec,nochain with one instruction to a block, and -d int if it is there:
//
//     Trace 0: 0x7f3c4400 [00800400/000001a4/00000110/ff000201] main
//
// The fields are the core, then in brackets the code segment, the address, flags and `cflags`.

#include <fmt/core.h>

#include <array>

#include "base/error.h"
#include "base/text.h"
#include "reader/line_splitter.h"
#include "reader/trace/readers.h"
#include "reader/trace/tracer.h"

namespace tickprof::trace {
namespace {

using Cause = Run::Cause;

constexpr std::string_view kTrace = "Trace ";
/// The bits of `cflags` that limit a block's instructions.
constexpr std::uint64_t kCountMask = 0x1FF;

class QemuLogReader final : public Reader {
 public:
  QemuLogReader(const ReaderOptions& options, EventSink& sink, Recording& recording)
      : tracer_("QEMU execution log", options, sink, recording) {}

  void feed(Bytes bytes) override {
    lines_.feed(text::view(bytes), [this](std::string_view line) { read_line(line); });
    tracer_.fed(bytes);
  }

  void finish() override {
    lines_.finish([this](std::string_view line) { read_line(line); });
    for (std::size_t core = 0; core < cores_.size(); ++core) commit(core);
    if (damaged_ != 0) {
      tracer_.recording().warnings.add(
          "trace-damaged",
          fmt::format("{} line(s) of the log, first line {}, are damaged and were left out\n"
                      "Have QEMU write it with -D FILE, so that no other output mixes in.",
                      damaged_, first_damaged_));
    }
    tracer_.finish();
  }

 private:
  struct Core {
    /// A block is logged before it runs, and a later line may take that back. Its count is 0 then.
    Run next;
    Cause usual = Cause::kUnknown;  ///< kInstruction, once the log is seen to report exceptions.
  };

  void read_line(std::string_view line) {
    line = text::trim(line);
    // What the firmware has printed may stand before it.
    const auto says = [&](std::string_view words) {
      const std::size_t at = line.find(words);
      if (at != line.npos) line.remove_prefix(at + words.size());
      return at != line.npos;
    };
    if ((line.starts_with(kTrace) || line.find(": 0") != line.npos) && says(kTrace)) {
      read_trace(line);
    } else if (says("Stopped execution of TB chain before")) {
      text::take_until(line, "[");
      take_back(text::take_until(line, "]"));
    } else if (says("cpu_io_recompile: rewound")) {
      take_back(last_word(line));
    } else if (says("Taking exception")) {
      excepting_core_ = text::number(last_word(line)).value_or(0) % cores_.size();
    } else if (says("...taking pending")) {
      commit(excepting_core_);
      Core& core = cores_[excepting_core_];
      core.usual = Cause::kInstruction;
      core.next.cause = Cause::kException;
      core.next.exception = text::number(last_word(line)).value_or(0) % kCortexMExceptions;
    }
  }

  static std::string_view last_word(std::string_view line) {
    return line.substr(line.rfind(' ') + 1);
  }

  void read_trace(std::string_view line) {
    const auto core = text::number(text::take_until(line, ":"));
    text::take_until(line, "[");
    const bool is_whole = line.find(']') != line.npos;
    std::string_view fields = text::take_until(line, "]");
    text::take_until(fields, "/");
    const auto address = text::number(text::take_until(fields, "/"), 16);
    text::take_until(fields, "/");
    if (!core || *core >= cores_.size() || !address || !is_whole) {
      if (damaged_++ == 0) first_damaged_ = lines_.line();
      commit(latest_core_);
      cores_[latest_core_].next.cause = Cause::kGap;
      return;
    }
    if ((text::number(fields, 16).value_or(1) & kCountMask) != 1) {
      throw Error(fmt::format(
          "line {} of QEMU's log is a whole block of instructions, whose length it does not give\n"
          "Run QEMU with -singlestep (from QEMU 8.1: -accel tcg,one-insn-per-tb=on) and "
          "-d exec,nochain,int, or use `tickprof run`.",
          lines_.line()));
    }
    commit(latest_core_ = *core);
    cores_[*core].next.address = *address;
    cores_[*core].next.count = 1;
  }

  void take_back(std::string_view address_text) {
    const auto address = text::number(address_text, 16);
    // Cores that run in threads of their own mix their lines.
    for (std::size_t i = 0; i < cores_.size(); ++i) {
      Run& run = cores_[(latest_core_ + i) % cores_.size()].next;
      if (run.address == address && std::exchange(run.count, 0) != 0) return;
    }
  }

  void commit(std::size_t number) {
    Core& core = cores_[number];
    if (core.next.count != 0) tracer_.run(number, std::exchange(core.next, {.cause = core.usual}));
  }

  Tracer tracer_;
  LineSplitter lines_;
  std::array<Core, 256> cores_;
  std::size_t latest_core_ = 0;
  std::size_t excepting_core_ = 0;
  std::uint64_t damaged_ = 0;
  std::uint64_t first_damaged_ = 0;
};

}  // namespace

std::unique_ptr<Reader> open_qemu_log(std::string_view head, const ReaderOptions& options,
                                      EventSink& sink, Recording& recording) {
  for (std::string_view rest = head; !rest.empty();) {
    const std::string_view line = text::take_until(rest, "\r\n");
    if (line.find(kTrace) != line.npos && line.find(": 0") != line.npos &&
        std::count(line.begin(), line.end(), '/') >= 2) {
      return std::make_unique<QemuLogReader>(options, sink, recording);
    }
  }
  return nullptr;
}

}  // namespace tickprof::trace
