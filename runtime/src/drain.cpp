// Sending the log. Frames are sent from where they lie in the buffer.

#include <tickprof/detail/drain.h>
#include <tickprof/detail/pump.h>
#include <tickprof/detail/recorder.h>

using namespace tickprof;
using namespace tickprof::detail;

namespace {

/// A host that attaches late waits this many blocks at most to learn the session.
constexpr uint32_t kBlocksPerSession = 8;

/// A stream's block is sent unfinished once it spans 1/2^n of a second, to keep a live view live.
constexpr unsigned kFlushRateShift = 3;

TICKPROF_INLINE constexpr uint32_t bit(uint32_t kind) { return 1U << kind; }

TICKPROF_NO_INSTRUMENT void finish_block(State& s, port::Mask before) {
  if (admit(s, before, 0)) {
    sync_position(s, 0);
    close_block(s);
  }
}

TICKPROF_INLINE bool is_overdue(const State& s) {
  const auto* header = reinterpret_cast<const format::BlockHeader*>(s.block);
  return s.buffer->mode == TICKPROF_STREAM && s.rate != 0 &&
         counter::time_of(s.now) - header->position.time_low > s.rate >>
             (kFlushRateShift + divider_log2(s));
}

/// The kind of the next frame, or 0.
TICKPROF_INLINE uint32_t choose_frame(State& s, port::Mask before) {
  uint32_t waiting = position(s).sequence - s.unsent;
  if (waiting == 1 && s.cursor != nullptr && is_overdue(s)) {
    finish_block(s, before);
  }
  waiting -= s.cursor != nullptr ? 1 : 0;
  if (s.due == 0 || (waiting == 0 && s.gate != kGateStopped)) {
    return 0;
  }
  uint32_t kind = waiting != 0 ? format::kBlockFrame : format::kEndFrame;
  kind = (s.due & bit(format::kAnnexFrame)) != 0 ? format::kAnnexFrame : kind;
  return (s.due & bit(format::kSessionFrame)) != 0 ? format::kSessionFrame : kind;
}

}  // namespace

namespace tickprof::detail {

TICKPROF_NO_INSTRUMENT uint32_t* next_frame(State& s) {
  format::BufferHeader* buffer = s.buffer;
  if (buffer == nullptr) {
    return nullptr;
  }
  if (s.sending == 0) {
    const port::Mask before = port::mask();
    s.sending = static_cast<uint8_t>(choose_frame(s, before));
    port::unmask(before);
  }
  const auto kind = static_cast<format::FrameKind>(s.sending);
  if (kind == format::kBlockFrame) {
    return block_slot(buffer, s.unsent % buffer->blocks);
  }
  if (kind == format::kAnnexFrame) {
    return annex(buffer);
  }
  if (s.sending == 0) {
    return nullptr;
  }
  buffer->session.head = frame_head(
      kind, kind == format::kEndFrame ? format::kEndFrameWords : format::kSessionFrameWords);
  return &buffer->session.magic;
}

TICKPROF_NO_INSTRUMENT void release_frame(State& s) {
  uint32_t due = s.due & ~bit(s.sending);
  if (s.sending == format::kSessionFrame && s.buffer->annex_words != 0) {
    due |= bit(format::kAnnexFrame);
  }
  if (s.sending == format::kBlockFrame) {
    // The last block of a run is followed by the annex as it was at the stop.
    const uint32_t unsent = ++s.unsent;
    if (unsent % kBlocksPerSession == 0 ||
        (s.gate == kGateStopped && unsent == position(s).sequence && s.buffer->annex_words != 0)) {
      due |= bit(format::kSessionFrame);
    }
  }
  s.due = static_cast<uint8_t>(due);
  asm volatile("" ::: "memory");
  s.sending = 0;
}

}  // namespace tickprof::detail

TICKPROF_NO_INSTRUMENT size_t tickprof_drain_peek(const void** data) {
  State& s = state();
  const bool fresh = s.sending == 0;
  uint32_t* frame = next_frame(s);
  if (frame == nullptr) {
    return 0;
  }
  if (fresh) {
    s.left = static_cast<uint16_t>(seal(frame));
  }
  *data = reinterpret_cast<const uint8_t*>(frame + (frame[1] & format::kHeadLengthMask)) - s.left;
  return s.left;
}

TICKPROF_NO_INSTRUMENT void tickprof_drain_consume(size_t size) {
  State& s = state();
  if (size < s.left) {
    s.left = static_cast<uint16_t>(s.left - size);
  } else if (s.sending != 0) {
    release_frame(s);
  }
}

TICKPROF_NO_INSTRUMENT size_t tickprof_drain(tickprof_write_fn write, void* context) {
  return pump<tickprof_drain_peek, tickprof_drain_consume>(write, context);
}

TICKPROF_NO_INSTRUMENT void tickprof_flush(void) {
  const port::Mask before = port::mask();
  finish_block(state(), before);
  port::unmask(before);
}
