/// All that hal/ knows of the recorder: the state that hooks in assembly work on, and the functions
/// that runtime/core/ defines for ports, counters and the linker's wrappers.
#pragma once

#include <tickprof/port.h>

#include "../../runtime/format/log.h"
#include "../../runtime/format/overflow.h"

namespace tickprof::hooks {

/// Not a likely content of RAM that start-up code has not set up, and one instruction holds it.
constexpr uint32_t kMagic = 0xB4000000;
/// Added to the magic where the same hooks can read the core's counter or call the firmware's, and
/// the firmware has one.
constexpr uint32_t kOverridden = 1U << 24;
/// In State::live: the hooks must leave Where words to the recorder.
constexpr uint32_t kNoRoom = 1;

constexpr uint32_t kNoKey = 0x80000000;  ///< Equals no key.
/// A key up to this says that the counter function is running, so a probe must not call it again.
constexpr uint32_t kInCounter = 1;
constexpr unsigned kKeyContextShift = 32 - format::kPageShift;

/// Up to this many ticks per event, a block's time cannot overflow State::now.
constexpr uint32_t kMaxUnsyncedTicks = 1U << 23;

/// The start of each core's element of `tickprof_state`. It changes only with interrupts masked.
struct State {
  /// The magic, the exception number and the page of the last Where word. So one comparison shows
  /// that RAM is set up, that the recorder is live, and that nothing has moved. Not being zero puts
  /// the state in .data, which is set up first.
  uint32_t key = kNoKey;
  uint32_t live = 0;           ///< The magic while recording.
  uint32_t* limit = nullptr;   ///< While the cursor is below it, an event and its escapes fit.
  uint32_t* cursor = nullptr;  ///< Points at an end word; null while no block is open.
  uint32_t now = 0;            ///< The counter at the last event: see counter::time_of().
  uintptr_t operand = 0;       ///< Whatever the port's hooks want at hand.
  uintptr_t mark = 0;  ///< Lags the cursor by 4 for each event not yet in the buffer's position.
};

/// This core's State::now.
uint32_t& counter_now();

/// Replaces the counter's descriptor in the log, if one is being recorded.
void describe_counter(uint32_t descriptor);

/// For a counter that is being read: logs `ticks` with these format::CounterDoubt bits. Returns the
/// ticks that are still the caller's to hand on.
uint32_t doubt_ticks(uint32_t doubts, uint32_t ticks);

/// In this core's recording; 0 if there is none.
uint32_t blocks_opened();

/// That of this core's last entry or exit, if the recorder still knows; else 0.
uint32_t last_exception();

/// Logs a format::kOverflow, from any context and in any state.
void note_overflow(const format::OverflowRecord& record);

/// 0 on a core whose unwinding is not noted.
TICKPROF_INLINE uint32_t stack_pointer() {
  uint32_t value = 0;
#ifdef __arm__
  asm volatile("mov %0, sp" : "=r"(value));
#endif
  return value;
}

/// Logs a format::kJumpTarget, kJump, kLanding or kCatch, from any context and in any state.
void note_unwinding(format::RecordKind kind, uint32_t address, uint32_t stack_pointer);

}  // namespace tickprof::hooks

extern "C" {
void __cyg_profile_func_enter(void* function, void* call_site);
void __cyg_profile_func_exit(void* function, void* call_site);

// The two ways off a hook's fast path, with interrupts masked. Both restore the mask, so a hook can
// end by jumping to one and needs no stack frame.

/// Before the counter has been read, in any state and context.
void tickprof_check_and_log(uint32_t function, tickprof::format::CallKind kind,
                            tickprof::port::Mask before);

/// After the key has matched, and `ticks` have become part of State::now.
void tickprof_log_timed(uint32_t function, tickprof::format::CallKind kind, uint32_t ticks,
                        tickprof::port::Mask before);
}
