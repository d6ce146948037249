#include "reader/frame_scanner.h"

#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <utility>
#include <vector>

#include "reader/frame_finder.h"
#include "reader/wrappings.h"

namespace tickprof {
namespace {

/// More frames than this are no leftovers in RAM.
constexpr std::size_t kMaxHeldBytes = 256 << 10;
constexpr std::size_t kSliceBytes = 512;

enum Form { kBare, kHex, kConsole, kSwo, kFormCount };

}  // namespace

class FrameScanner::Forms {
 public:
  explicit Forms(FrameSink& sink) : sink_(sink) {
    readers_[kBare] = std::make_unique<FrameFinder>(add_route(kBare));
    readers_[kHex] = unwrap_intel_hex(std::make_unique<FrameFinder>(add_route(kHex)));
    readers_[kConsole] = unwrap_console(std::make_unique<FrameFinder>(add_route(kConsole)));
    readers_[kSwo] = unwrap_swo([this] {
      // Many firmwares send printf through the ITM.
      std::vector<std::unique_ptr<Reader>> port;
      port.push_back(std::make_unique<FrameFinder>(add_route(kSwo)));
      port.push_back(unwrap_console(std::make_unique<FrameFinder>(add_route(kSwo))));
      return port;
    });
  }

  void feed(Bytes bytes) {
    if (bytes.empty()) {
      pass_slice();
      pass(bytes);
      if (!has_buffer_) {
        release();
      }
    }
    // Where several forms or ports have frames, the order in which they are found must not depend
    // on how the input was cut.
    while (!bytes.empty() && (!form_ || form_ == kSwo)) {
      const Bytes part = bytes.first(std::min(bytes.size(), kSliceBytes - slice_.size()));
      slice_.insert(slice_.end(), part.begin(), part.end());
      bytes = bytes.subspan(part.size());
      if (slice_.size() == kSliceBytes) {
        pass_slice();
      }
    }
    if (!bytes.empty()) {
      pass(bytes);
    }
  }

  void finish() {
    pass_slice();
    for_each_reader([](Reader& reader) { reader.finish(); });
    if (has_buffer_) {
      drop_held();
    } else {
      release();
    }
    if (!form_) {
      sink_.on_skipped(0, std::any_of(routes_.begin(), routes_.end(),
                                      [](const Route& route) { return route.saw_damage; }));
    }
    for (Route& route : routes_) {
      if (route.delivers) {
        route.report(route.skipped);
      }
    }
    sink_.on_input_end();
  }

 private:
  struct Skipped {
    std::size_t bytes = 0;
    bool damaged = false;
  };

  /// One way in which the bytes may turn out to hold frames. What it skips counts only if they do.
  struct Route : FrameSink {
    Route(Forms& all, Form own) : forms(all), form(own) {}

    void on_frame(Words frame) override { forms.take_frame(*this, frame); }
    void on_buffer(Words image) override { forms.take_buffer(*this, image); }
    void on_skipped(std::size_t bytes, bool damaged) override {
      skipped = {skipped.bytes + bytes, skipped.damaged || damaged};
      saw_damage = saw_damage || damaged;
    }
    void on_newer_version(unsigned version) override { forms.sink_.on_newer_version(version); }
    void on_input_end() override {}

    void report(Skipped& some) {
      delivers = true;
      if (some.bytes != 0) {
        // Around a buffer, what begins like a frame is a leftover.
        forms.sink_.on_skipped(some.bytes, some.damaged && !forms.has_buffer_);
      }
      some = {};
    }

    Forms& forms;
    Form form;
    Skipped skipped;  ///< Since its last frame.
    bool saw_damage = false;
    bool delivers = false;
  };

  struct Held {
    Route* route;
    Skipped before;
    std::vector<std::uint32_t> frame;
  };

  Route& add_route(Form form) { return routes_.emplace_back(*this, form); }

  bool is_ruled_out(int form) const { return form_ && form != *form_; }

  template <typename Action>
  void for_each_reader(Action action) {
    for (int form = 0; form < kFormCount; ++form) {
      if (!is_ruled_out(form)) {
        action(*readers_[form]);
      }
    }
  }

  void pass(Bytes bytes) {
    for_each_reader([&](Reader& reader) { reader.feed(bytes); });
  }

  void pass_slice() {
    pass(slice_);
    slice_.clear();
  }

  void take_frame(Route& route, Words frame) {
    if (streams_) {
      route.report(route.skipped);
      sink_.on_frame(frame);
      return;
    }
    held_.push_back({&route, std::exchange(route.skipped, {}), {frame.begin(), frame.end()}});
    held_bytes_[route.form] += frame.size_bytes();
    if (held_bytes_[route.form] > kMaxHeldBytes) {
      release();
    }
  }

  void take_buffer(Route& route, Words image) {
    has_buffer_ = !streams_;
    form_ = route.form;
    route.report(route.skipped);
    sink_.on_buffer(image);
  }

  /// Settles for a stream, in the form that has the most frames.
  void release() {
    if (held_.empty()) {
      return;
    }
    form_ = form_.value_or(static_cast<Form>(
        std::max_element(held_bytes_.begin(), held_bytes_.end()) - held_bytes_.begin()));
    streams_ = true;
    has_buffer_ = false;
    for (Held& each : std::exchange(held_, {})) {
      if (each.route->form == form_) {
        each.route->report(each.before);
        sink_.on_frame(each.frame);
      }
    }
  }

  void drop_held() {
    for (const Held& each : std::exchange(held_, {})) {
      each.route->skipped.bytes += each.before.bytes + each.frame.size() * 4;
    }
  }

  FrameSink& sink_;
  std::deque<Route> routes_;
  std::array<std::unique_ptr<Reader>, kFormCount> readers_;
  std::vector<std::uint8_t> slice_;
  std::optional<Form> form_;
  bool streams_ = false;
  bool has_buffer_ = false;
  std::vector<Held> held_;
  std::array<std::size_t, kFormCount> held_bytes_{};
};

FrameScanner::FrameScanner(FrameSink& sink) : forms_(std::make_unique<Forms>(sink)) {}

FrameScanner::~FrameScanner() = default;

void FrameScanner::feed(Bytes bytes) { forms_->feed(bytes); }

void FrameScanner::finish() { forms_->finish(); }

}  // namespace tickprof
