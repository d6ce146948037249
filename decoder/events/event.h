#pragma once

#include <cstdint>
#include <span>

#include "format/log.h"

namespace tickprof {

/// What `subject` and `value` hold stands beside each kind. A name is the address of a string in
/// the firmware.
enum class EventKind : std::uint8_t {
  kEntry,  ///< subject: the function's address
  kExit,   ///< subject: the function's address

  /// A run starts on this core, before its other events. subject: the running task; value: how
  /// often the core's counter has started from zero. Cores that agree on that ran side by side.
  kBegin,
  kGap,  ///< Events are missing from the previous one up to here. subject: task; value: how many
  kEnd,  ///< The run ends on this core.
  kHeartbeat,
  kDoubt,  ///< value: the Doubts about the time between the previous event and this one
  /// A pin of a logic capture, or a group, changes. subject: the function that it now shows,
  /// kPinLow or kPinUnknown; value: an index of Recording::pin_names
  kPin,

  kJumpTarget,  ///< subject: the jmp_buf; value: the stack pointer in it, or 0
  kJump,        ///< The same.
  kLanding,     ///< subject: the return address in a frame where an exception cleans up or ends
  kCatch,       ///< subject: an address in the code that caught
  kCallSite,    ///< subject: the return address of the next entry in this context
  kTrigger,
  kTaskName,  ///< subject: a task or a kernel object; value: an index of Recording::task_names
  kTaskInfo,  ///< subject: task; value: priority | flags << 32
  /// subject: a counted function; value: its calls that were not timed since the last such event,
  /// from bit 16 those that will not be from here on, and from bit 32 which of its countdowns
  kSkipped,
  /// The call whose exit comes next stands for skipped ones. subject: the low 32 bits of its
  /// function and of its return address; value: the skipped calls on both sides, the two fields
  /// below, and from bit 32 the cost of one
  kStandIn,
  kSampling,  ///< value: the mean interval in microseconds; 0: sampling stopped
  kStack,     ///< A format::StackRecord. subject: task | size << 32; value: left | flags << 32
  /// Of the call whose entry, or exit, comes next in this context. subject: the function; value: a
  /// PayloadId
  kArguments,
  kResult,

  kSample,  ///< subject: the pc; value: as in the log; see format::kUnsaidContext
  kInterruptEnter,
  kInterruptLeave,
  kTaskSwitch,     ///< subject: task
  kTaskReady,      ///< subject: task
  kTaskCreate,     ///< subject: task; value: priority
  kTaskDelete,     ///< subject: task
  kKernelEvent,    ///< subject: object; value: operation
  kMarker,         ///< subject: name
  kSignedValue,    ///< subject: name; value: an int64_t
  kUnsignedValue,  ///< subject: name; value
  kFloatValue,     ///< subject: name; value: the bits of a double
  kState,          ///< subject: name; value: an int64_t
  kMessage,        ///< subject: id; value: length | bus << 16 | sent << 24
  kPrint,          ///< subject: format; value: the PayloadId of it as a format::kLongPrint

  /// subject: block | size << 32; value: the low 32 bits of two return addresses, the allocator's
  /// and above it the record's. The same for the next three, with no size.
  kHeapAlloc,
  kHeapFree,
  kHeapRefusal,
  kHeapMove,
  kHeapAsker,  ///< subject: a return address
};

constexpr bool is_call(EventKind kind) { return kind <= EventKind::kExit; }
constexpr bool is_of_heap(EventKind kind) {
  return kind >= EventKind::kHeapAlloc && kind <= EventKind::kHeapAsker;
}
/// Whether it is the program's own, and so counts in `events`.
constexpr bool is_counted(EventKind kind) { return is_call(kind) || kind >= EventKind::kSample; }

/// For events that do not say in which context they happened.
constexpr std::uint16_t kUnknownException = 0xFFFF;

/// Made-up addresses: for all code outside functions, and for a core that is asleep or idle.
constexpr std::uint64_t kOutsideFunctions = ~std::uint64_t{1};
constexpr std::uint64_t kIdleAddress = ~std::uint64_t{3};
/// For samples that were held back by masked interrupts, and those that fell in the probes.
constexpr std::uint64_t kMaskedAddress = ~std::uint64_t{5};
constexpr std::uint64_t kProbeAddress = ~std::uint64_t{7};
/// For the drain's row.
constexpr std::uint64_t kDrainAddress = ~std::uint64_t{63};

constexpr std::uint64_t kPinLow = 0;
constexpr std::uint64_t kPinUnknown = 1;

/// As the `value` of an entry: the function was running already, or was entered in its middle, so
/// this is no call. Of an exit: the function was left without returning.
constexpr std::uint64_t kUnseen = 1;

/// In the `value` of a kStandIn: which of its function's countdowns ran out, and whether all calls
/// that it made were timed for its sake.
constexpr unsigned kCountdownShift = 17;
constexpr std::uint32_t kTimesCallees = 1U << 31;

struct Event {
  std::uint64_t time = 0;  ///< Ticks at Recording::ticks_per_second. It never falls within a run.
  std::uint64_t subject = 0;
  std::uint64_t value = 0;
  std::uint32_t cost = 0;       ///< What probes took of the time since the last event; 1/256 ticks.
  std::uint16_t exception = 0;  ///< The running interrupt's number; 0 outside interrupts.
  std::uint8_t core = 0;        ///< Cores run side by side, each on its own clock.
  EventKind kind = EventKind::kEntry;
};

/// A set of the states of the interrupt mask. One of them is an entry's `value`, if the log says.
using MaskStates = std::uint8_t;
constexpr MaskStates kMasked = 2;
constexpr MaskStates kUnmasked = 4;
constexpr MaskStates kMaskedOrNot = kMasked | kUnmasked;

constexpr MaskStates mask_at(const Event& entry) {
  return entry.value == kMasked ? kMasked : entry.value == kUnmasked ? kUnmasked : kMaskedOrNot;
}

/// Where every reader delivers.
class EventSink {
 public:
  virtual ~EventSink() = default;

  virtual void consume(std::span<const Event> events) = 0;

  /// A record that holds for the whole run, such as a task's name. It may come again, updated;
  /// but a row of totals comes once a run, in reported ticks.
  virtual void describe(unsigned core, format::RecordKind kind,
                        std::span<const std::uint32_t> payload) = 0;

  /// There is no more input.
  virtual void finish() = 0;
};

}  // namespace tickprof
