#pragma once

#include <cstdint>
#include <vector>

#include "reader/frame_scanner.h"

namespace tickprof {

/// Finds frames and buffer images among any other bytes, at any alignment. A packed frame is
/// delivered as the block frame that it stands for. It never calls on_input_end, and after finish()
/// it can take another stretch of bytes.
class FrameFinder : public Reader {
 public:
  /// The largest buffer image that is taken.
  static constexpr std::uint64_t kMaxBufferBytes = std::uint64_t{1} << 30;

  explicit FrameFinder(FrameSink& sink) : sink_(sink) {}

  void feed(Bytes bytes) override;
  void finish() override;

 private:
  enum class Outcome { kTaken, kIncomplete, kDamaged, kOther };

  void scan(bool at_end);
  Outcome try_frame(Bytes rest);
  /// Whether the first frame's checksum is right. Each step of a sum waits for the one before, so
  /// the next frame's is taken alongside.
  bool check_two(Bytes rest, std::size_t words);
  Outcome try_buffer(Bytes rest, bool at_end);
  bool deliver_unpacked();
  void load(Bytes bytes);

  FrameSink& sink_;
  std::vector<std::uint8_t> pending_;
  const std::uint8_t* known_intact_ = nullptr;  ///< A frame in `pending_`, during a scan.
  std::vector<std::uint32_t> words_;            ///< The frame or image in hand, aligned.
  std::vector<std::uint32_t> unpacked_;
};

}  // namespace tickprof
