/// Writing to the buffer. Except where noted, interrupts must be masked and the recorder live.
#pragma once

#include <tickprof/counter.h>
#include <tickprof/detail/state.h>

extern "C" {
void __cyg_profile_func_enter(void* function, void* call_site);
void __cyg_profile_func_exit(void* function, void* call_site);

// The two ways off a hook's fast path. Both restore the mask, so a hook can end by jumping to one
// and needs no stack frame.

/// Before the counter has been read. The recorder need not be live.
void tickprof_leave_unread(uint32_t address, tickprof::format::CallKind kind,
                           tickprof::port::Mask before);

/// Jumps to State::handler.
void tickprof_leave_read(uint32_t address, tickprof::format::CallKind kind, uint32_t ticks,
                         tickprof::port::Mask before);
}

namespace tickprof::detail {

/// Whether this context may read the counter and write now; safe whatever RAM holds. `before` is
/// what port::mask() returned. `address` is the function that asks, or 0 if it has no event to
/// lose.
bool admit(State& s, port::Mask before, uint32_t address);

/// Ticks since the last event.
TICKPROF_INLINE uint32_t read_ticks(State& s) {
  if constexpr (counter::kCallsOut) {
    s.gate = kGateInCounter;
    asm volatile("" ::: "memory");
  }
  const uint32_t ticks = counter::advance(s.now);
  if constexpr (counter::kCallsOut) {
    asm volatile("" ::: "memory");
    s.gate = kGateOpen;
  }
  return ticks;
}

/// Up to this many ticks per event, a block's time cannot overflow State::now.
constexpr uint32_t kMaxUnsyncedTicks = 1U << 23;

/// Brings the buffer's position up to the present. `ticks` is what the last reading returned.
void sync_position(State& s, uint32_t ticks);

/// A dump or a reset may come at any instruction, and reads a block up to its first zero. So
/// whatever replaces that zero is written last, after its payload and the zero that ends it.
TICKPROF_INLINE void put_word(volatile uint32_t* out, uint32_t word) {
  out[1] = 0;
  out[0] = word;
}

/// 1 if the record counts as an event, else 0.
TICKPROF_INLINE uint32_t events_in(uint32_t record) {
  return (record >> format::kRecordKindShift & format::kCountedKind) != 0 ? 1 : 0;
}

/// Writes a call or a record after any escapes that it needs, or counts it as dropped. `first` is
/// its word without the delta.
void append(uint32_t address, uint32_t first, uint32_t ticks, const uint32_t* payload);

TICKPROF_INLINE void append_call(uint32_t address, format::CallKind kind, uint32_t ticks) {
  append(address, (address | 1) << kind, ticks, nullptr);
}

/// A record has no function, so it keeps the page of the events around it.
TICKPROF_INLINE void append_record(uint32_t first, const uint32_t* payload, uint32_t ticks) {
  append((state().key + kKeyMagic) << format::kPageShift, first, ticks, payload);
}

/// The default CallHandler.
void log_call(uint32_t address, Cause cause, uint32_t ticks, port::Mask before);

/// Ends the open block, if any, so that the drain can take it.
void close_block(State& s);

/// Logs a record, from any context and in any state. `first` is a format::record_word().
void log_record(uint32_t first, const uint32_t* payload);

TICKPROF_INLINE void log_record(format::RecordKind kind, uint32_t payload) {
  log_record(format::record_word(kind, 1), &payload);
}

TICKPROF_INLINE void open_gate(State& s) {
  s.live = kLiveMagic;
  s.gate = kGateOpen;
}

TICKPROF_INLINE void shut_gate(State& s) {
  s.live = 0;
  s.key = kNoKey;
  s.gate = kGateStopped;
}

/// Each trial of the calibration makes 2^this calls. The first trial gives Session::block_cost, and
/// the one that gives Session::where_cost is alone in having causes with kUnchecked.
constexpr unsigned kCalibrationRoundsLog2 = 5;

/// Measures what probes cost, into the session. The recorder must be set up but not live, and
/// interrupts need not be masked. It leaves no block open, and the position in disorder.
void calibrate(State& s);

}  // namespace tickprof::detail
