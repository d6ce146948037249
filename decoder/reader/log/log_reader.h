#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "events/event.h"
#include "events/recording.h"
#include "reader/log/block_decoder.h"
#include "reader/log/frame_scanner.h"
#include "reader/log/log_identity.h"
#include "reader/reader_options.h"

namespace tickprof {

/// Reads a tickprof log, as drained or as a dump of the buffer. It follows each core's runs from
/// frame to frame, and accounts for every event that is missing.
class LogReader : public Reader, public FrameSink {
 public:
  LogReader(ReaderOptions options, Recording& recording, EventSink& sink);

  void feed(Bytes bytes) override;
  void finish() override { scanner_.finish(); }

  void on_frame(Words frame) override;
  void on_buffer(Words image) override;
  void on_skipped(std::size_t bytes, bool damaged) override;
  void on_newer_version(unsigned version) override;
  void on_input_end() override;

 private:
  struct Core {
    Core(unsigned number, const symbols::Image* image, Recording& recording, EventSink& sink)
        : decoder(number, image, recording, sink) {}

    BlockDecoder decoder;
    bool has_session = false;
    bool is_announced = false;  ///< A session has come, and no block since.
    bool is_foreign = false;    ///< Its frames are another firmware's, until the next session.
    std::deque<std::vector<std::uint32_t>> early_blocks;  ///< Those before their run's session.
    bool trigger_waited = false;                          ///< By the latest session.
    bool running = false;
    bool ran = false;
    bool is_resuming = false;  ///< The flight recorder sends what is left of the run.
    std::uint32_t block_began = 0;
    // What the next position says if nothing is missing.
    std::uint32_t sequence = 0;
    std::uint64_t events = 0;
    std::uint32_t refused = 0;
    // What the last run's session said of the runs before it, and whether it was cut short itself.
    std::uint32_t cut_before = 0;
    std::uint32_t cut_events_before = 0;
    bool is_cut = false;
  };

  Core& core_of(std::uint32_t head);
  bool take_session(Core& core, format::Session session);
  void offer_block(Core& core, Words block);
  void take_early_blocks(Core& core);
  void take_block(Core& core, Words block);
  void reach(Core& core, const format::Position& position);
  void end_run(Core& core);
  void break_off(Core& core);
  void count_cut_runs(Core& core, const format::Session& session);
  static bool goes_back(const Core& core, const format::Position& position);
  void refuse_if_unusable() const;
  void warn_of_loss();

  ReaderOptions options_;
  Recording& recording_;
  EventSink& sink_;
  FrameScanner scanner_{*this};
  std::array<std::unique_ptr<Core>, format::kMaxCores> cores_;
  FirmwareCheck firmware_{options_, recording_};
  bool has_several_cores_ = false;
  std::uint32_t override_bits_ = 0;

  std::uint64_t bytes_ = 0;
  std::uint64_t frames_ = 0;
  unsigned version_ = 0;  ///< Of the last frame.
  std::uint64_t damaged_frames_ = 0;
  std::uint64_t skipped_since_frame_ = 0;
  std::uint64_t skipped_in_runs_ = 0;
  std::uint64_t lost_before_ = 0;
  std::uint64_t lost_later_ = 0;
  std::uint64_t refused_ = 0;
  std::uint32_t refusal_reasons_ = 0;
  std::uint64_t cut_runs_ = 0;
  std::uint64_t discarded_runs_ = 0;
  std::uint64_t lost_unsent_ = 0;
};

}  // namespace tickprof
