/// The recorder's state, one per core. Except where noted it changes only with interrupts masked.
#pragma once

#include <tickprof/counter.h>
#include <tickprof/detail/buffer.h>

namespace tickprof::detail {

/// What a handler is told of: a format::CallKind, alone or with kUnchecked, or kDroppedRecord.
using Cause = uint32_t;

/// The hook has not found that State::key is the call's, so the page or the context may be new.
constexpr Cause kUnchecked = 2;
constexpr Cause kDroppedRecord = 0;

TICKPROF_INLINE format::CallKind kind_of(Cause cause) {
  static_assert(((format::kEntry | format::kExit) & kUnchecked) == 0);
  return static_cast<format::CallKind>(cause & ~kUnchecked);
}

/// Takes each call that the hooks' fast path does not, and ends with port::unmask(before).
/// `ticks` is already part of State::now.
using CallHandler = void (*)(uint32_t address, Cause cause, uint32_t ticks, port::Mask before);

/// In this mode no block is ever opened. The handler is told of each record instead, as a
/// kDroppedRecord whose address is the record's first word.
constexpr uint16_t kModeWithoutBlocks = 0xFFFF;

/// The gate is read before anything else. An odd value means that the counter function is running,
/// so that a probe inside it can be turned away.
constexpr uint32_t kGateOpen = 0;
constexpr uint32_t kGateInCounter = 1;
constexpr uint32_t kGateStopped = 2;

/// Neither is a likely content of RAM that start-up code has not set up yet.
constexpr uint32_t kLiveMagic = 0x7A3C91D5;
constexpr uint32_t kKeyMagic = 0x5D2B6E97;

constexpr uint32_t kNoKey = 0x80000000;  ///< Equals no key_of().
constexpr unsigned kKeyContextShift = 32 - format::kPageShift;

/// One comparison with State::key shows that the recorder is live, and that the page and the
/// context are those of the last Where word.
TICKPROF_INLINE constexpr uint32_t key_of(uint32_t address, uint32_t context) {
  return (address >> format::kPageShift) -
         (port::kHasExceptionNumber ? context << kKeyContextShift : 0) - kKeyMagic;
}

/// State::due for a log of which nothing has been sent.
constexpr uint8_t kAllDue = 1U << format::kSessionFrame | 1U << format::kEndFrame;

struct State {
  // Hooks in assembly load these with one instruction.
  uintptr_t hook_operand = 0;  ///< Whatever the port's hooks want at hand.
  uint32_t key = kNoKey;
  uint32_t* limit = nullptr;     ///< The fast path writes only below this.
  uint32_t* cursor = nullptr;    ///< Points at a zero word; null while no block is open.
  uint32_t now = 0;              ///< The counter at the last event: see counter::time_of().
  uint32_t gate = kGateStopped;  ///< Not zero, so that it is right from the moment .data is set up.

  uint32_t live = 0;  ///< kLiveMagic while recording.
  CallHandler handler = nullptr;
  format::BufferHeader* buffer = nullptr;
  uint32_t* block = nullptr;  ///< The block opened last.
  uintptr_t mark = 0;  ///< Lags the cursor by 4 for each event not yet in the buffer's position.
  uint32_t rate = 0;

  uint32_t unsent = 0;  ///< Sequence number of the oldest block that the drain has not sent.
  uint16_t left = 0;    ///< Bytes of the frame not yet taken. Only the drain changes these three.
  uint8_t sending = 0;  ///< The kind of the frame being sent, or 0.
  uint8_t due = 0;      ///< Bit n: a frame of kind n is still to be sent.
};

extern "C" State tickprof_state[TICKPROF_CORES];

TICKPROF_INLINE State& state() { return tickprof_state[TICKPROF_CORES > 1 ? port::core() : 0]; }

TICKPROF_INLINE format::Position& position(State& s) { return s.buffer->session.position; }

/// A tick of the counter stands for 2^this of the ticks that reports, rates and the API speak of.
TICKPROF_INLINE uint32_t divider_log2(const State& s) {
  return counters::kMayDivide ? counters::divider_log2(s.buffer->session.counter) : 0;
}

}  // namespace tickprof::detail
