#include "reader/frame_finder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include <fmt/core.h>
#include <tickprof/log_format.h>

#include "base/error.h"
#include "events/buffer_size.h"
#include "reader/packed_block.h"

namespace tickprof {
namespace {

static_assert(std::endian::native == std::endian::little, "The log's words are read as they lie");

constexpr std::uint8_t kFirstMagicByte = format::kFrameMagic & 0xFF;
static_assert((format::kBufferMagic & 0xFF) == kFirstMagicByte);

constexpr std::size_t kMinFrameWords = 3;

std::uint32_t word_at(Bytes bytes, std::size_t index) {
  std::uint32_t word = 0;
  std::memcpy(&word, &bytes[index * 4], 4);
  return word;
}

/// `sum` is that of the frame's words before `at`.
bool sum_fits(Bytes frame, std::size_t words, std::size_t at, std::uint32_t sum) {
  for (; at + 1 < words; ++at) {
    sum = format::mix(sum, word_at(frame, at));
  }
  return sum == word_at(frame, words - 1);
}

}  // namespace

void FrameFinder::feed(Bytes bytes) {
  pending_.insert(pending_.end(), bytes.begin(), bytes.end());
  scan(false);
}

void FrameFinder::finish() { scan(true); }

void FrameFinder::scan(bool at_end) {
  Bytes rest = pending_;
  known_intact_ = nullptr;
  while (!rest.empty()) {
    Outcome outcome = Outcome::kOther;
    if (rest[0] == kFirstMagicByte) {
      if (rest.size() < 8) {
        outcome = Outcome::kIncomplete;
      } else if (word_at(rest, 0) == format::kFrameMagic) {
        outcome = try_frame(rest);
      } else if (word_at(rest, 0) == format::kBufferMagic) {
        outcome = try_buffer(rest, at_end);
      }
    }
    if (outcome == Outcome::kTaken) {
      rest = rest.subspan(words_.size() * 4);
    } else if (outcome == Outcome::kIncomplete && !at_end) {
      break;
    } else {
      // Only up to the next possible start: a damaged length must not hide the frames behind it.
      const auto skipped = static_cast<std::size_t>(
          std::find(rest.begin() + 1, rest.end(), kFirstMagicByte) - rest.begin());
      sink_.on_skipped(skipped, outcome == Outcome::kDamaged);
      rest = rest.subspan(skipped);
    }
  }
  pending_.erase(pending_.begin(), pending_.end() - static_cast<std::ptrdiff_t>(rest.size()));
}

void FrameFinder::load(Bytes bytes) {
  words_.resize(bytes.size() / 4);
  std::memcpy(words_.data(), bytes.data(), words_.size() * 4);
}

bool FrameFinder::check_two(Bytes rest, std::size_t words) {
  const Bytes next = rest.subspan(words * 4);
  std::size_t next_words = next.size() >= 8 ? word_at(next, 1) & format::kHeadLengthMask : 0;
  next_words = next_words >= kMinFrameWords && next_words * 4 <= next.size() ? next_words : 0;
  std::uint32_t sum = format::kFrameMagic;
  std::uint32_t next_sum = format::kFrameMagic;
  std::size_t at = 1;
  for (; at + 1 < std::min(words, next_words); ++at) {
    sum = format::mix(sum, word_at(rest, at));
    next_sum = format::mix(next_sum, word_at(next, at));
  }
  if (!sum_fits(rest, words, at, sum)) {
    return false;
  }
  if (next_words != 0 && sum_fits(next, next_words, at, next_sum)) {
    known_intact_ = next.data();
  }
  return true;
}

FrameFinder::Outcome FrameFinder::try_frame(Bytes rest) {
  const std::uint32_t head = word_at(rest, 1);
  const std::size_t words = head & format::kHeadLengthMask;
  const std::uint32_t version = head >> format::kHeadVersionShift;
  const std::uint32_t kind = head >> format::kHeadKindShift & 0xF;
  // A live view stands still while a frame is incomplete, so a damaged length must show soon.
  const bool is_block = kind == format::kBlockFrame || kind == format::kPackedFrame;
  const std::size_t longest =
      is_block && version == format::kVersion ? format::kMaxBlockWords : format::kMaxFrameWords;
  if (words < kMinFrameWords || words > longest || version == 0) {
    return Outcome::kDamaged;
  }
  if (rest.size() < words * 4) {
    return Outcome::kIncomplete;
  }
  if (std::exchange(known_intact_, nullptr) != rest.data() && !check_two(rest, words)) {
    return Outcome::kDamaged;
  }
  load(rest.first(words * 4));
  if (version > format::kVersion) {
    sink_.on_newer_version(version);
  } else if (kind != format::kPackedFrame) {
    sink_.on_frame(words_);
  } else if (!deliver_unpacked()) {
    return Outcome::kDamaged;
  }
  return Outcome::kTaken;
}

bool FrameFinder::deliver_unpacked() {
  unpacked_.assign(2, format::kFrameMagic);
  if (!unpack_block(Words(words_).subspan(2, words_.size() - kMinFrameWords), unpacked_)) {
    return false;
  }
  unpacked_.push_back(words_.back());
  unpacked_[1] = format::frame_head(format::kBlockFrame,
                                    words_[1] >> format::kHeadCoreShift & (format::kMaxCores - 1),
                                    static_cast<std::uint32_t>(unpacked_.size()));
  sink_.on_frame(unpacked_);
  return true;
}

FrameFinder::Outcome FrameFinder::try_buffer(Bytes rest, bool at_end) {
  format::BufferHeader header{};
  if (rest.size() < sizeof header) {
    return Outcome::kIncomplete;
  }
  std::memcpy(&header, rest.data(), sizeof header);
  if (header.check != format::buffer_check(header) || header.session.magic != format::kFrameMagic ||
      header.blocks == 0 || header.block_words <= format::kBlockHeaderWords) {
    return Outcome::kOther;
  }
  if (const std::uint32_t version = header.session.head >> format::kHeadVersionShift;
      version > format::kVersion) {
    sink_.on_newer_version(version);
    return Outcome::kOther;
  }
  const std::uint64_t bytes = buffer_bytes(header);
  if (bytes > kMaxBufferBytes) {
    throw Error(
        fmt::format("the dump holds a buffer of {} bytes, and tickprof's limit is {}\n"
                    "Send so large a log with tickprof_drain(), which has no limit.",
                    bytes, kMaxBufferBytes));
  }
  if (rest.size() < bytes && !at_end) {
    return Outcome::kIncomplete;
  }
  load(rest.first(std::min<std::size_t>(rest.size(), bytes)));
  sink_.on_buffer(words_);
  return Outcome::kTaken;
}

}  // namespace tickprof
