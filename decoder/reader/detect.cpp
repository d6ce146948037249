#include "reader/detect.h"

#include <tickprof/line_format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.h"
#include "reader/log_reader.h"
#include "reader/observed.h"

namespace tickprof {
namespace {

constexpr std::size_t kHeadBytes = 4096;

/// A log can follow any other output of a console, so its marks outrank what the rest looks like.
bool has_log_mark(std::string_view head) {
  const auto holds = [&](std::uint32_t word) {
    return head.find({reinterpret_cast<const char*>(&word), sizeof word}) != head.npos;
  };
  return holds(format::kFrameMagic) || holds(format::kBufferMagic) ||
         head.find(format::kLinePrefix) != head.npos;
}

/// Holds the start of the input back until it shows which reader the input needs.
class DetectingReader final : public Reader {
 public:
  DetectingReader(ReaderOptions options, Recording& recording, EventSink& sink)
      : options_(std::move(options)), recording_(recording), sink_(sink) {}

  /// No bytes mean that a live source pauses, and what has come so far should be shown.
  void feed(Bytes bytes) override {
    if (!reader_) {
      const Bytes taken = bytes.first(std::min(bytes.size(), kHeadBytes - head_.size()));
      head_.insert(head_.end(), taken.begin(), taken.end());
      if (head_.empty() || (head_.size() < kHeadBytes && !bytes.empty())) return;
      decide();
      if (!bytes.empty() && bytes.size() == taken.size()) return;
      bytes = bytes.subspan(taken.size());
    }
    reader_->feed(bytes);
  }

  void finish() override {
    if (!reader_) decide();
    reader_->finish();
  }

 private:
  void decide() {
    reader_ = open_observed(has_log_mark(text::view(head_)) ? Bytes() : head_, options_, recording_,
                            sink_);
    if (!reader_) reader_ = std::make_unique<LogReader>(options_, recording_, sink_);
    if (!head_.empty()) reader_->feed(head_);
  }

  ReaderOptions options_;
  Recording& recording_;
  EventSink& sink_;
  std::vector<std::uint8_t> head_;
  std::unique_ptr<Reader> reader_;
};

}  // namespace

std::unique_ptr<Reader> make_reader(const ReaderOptions& options, Recording& recording,
                                    EventSink& sink) {
  return std::make_unique<DetectingReader>(options, recording, sink);
}

}  // namespace tickprof
