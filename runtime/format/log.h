/// The log format, shared by the runtime and the decoder. docs/log-format.md is its specification.
/// Everything is made of little-endian 32-bit words.
#pragma once

#include <stdint.h>

// The firmware may be built without optimisation and with probes: these must carry none.
#define TICKPROF_FORMAT_FUNCTION __attribute__((always_inline, no_instrument_function)) constexpr

namespace tickprof::format {

constexpr uint32_t kVersion = 2;

// ---- Frames: magic, head, body, checksum of head and body.

constexpr uint32_t kFrameMagic = 0xF55054B7;

enum FrameKind : uint32_t {
  kSessionFrame = 1,  ///< Session, up to `position`. Repeated, for a host that attaches late.
  kBlockFrame = 2,    ///< A Position, then events and records.
  kEndFrame = 3,      ///< A whole Session, sent once the recording has stopped.
  kAnnexFrame = 4,    ///< Records that hold for the whole run, such as task names and totals.
  kPackedFrame = 5,   ///< A block in the packed wire encoding.
};

constexpr uint32_t kHeadLengthMask = 0xFFFF;  ///< The frame's words, magic and checksum included.
constexpr unsigned kHeadKindShift = 16;
constexpr unsigned kHeadCoreShift = 20;
constexpr unsigned kHeadVersionShift = 24;
constexpr uint32_t kMaxCores = 16;
constexpr uint32_t kMaxFrameWords = 0x3FFF;

TICKPROF_FORMAT_FUNCTION uint32_t frame_head(FrameKind kind, uint32_t core, uint32_t words) {
  return kVersion << kHeadVersionShift | core << kHeadCoreShift | kind << kHeadKindShift | words;
}

/// One step of the checksum, which starts from kFrameMagic. Each step is a bijection, so damage
/// within one word never goes unseen; it needs no table and takes three instructions.
TICKPROF_FORMAT_FUNCTION uint32_t mix(uint32_t sum, uint32_t word) {
  sum = (sum ^ word) * 0x9E3779B1U;
  return sum ^ (sum >> 15);
}

/// Where a recording stands. With it, a block decodes on its own and any loss before it is known.
struct Position {
  uint32_t sequence;  ///< Blocks opened before this point.
  uint32_t time_low;  ///< Ticks, from an arbitrary origin.
  uint32_t time_high;
  uint32_t events_low;  ///< Events produced before this point, whether kept or not.
  uint32_t events_high;
  uint32_t rate;     ///< Ticks per second; 0 if unknown.
  uint32_t task;     ///< The task that runs outside interrupts; 0 if none.
  uint32_t refused;  ///< Events that could not be timed (not in `events`), and the reasons.
};

constexpr uint32_t kRefusedCountMask = 0x3FFFFFFF;
constexpr uint32_t kRefusedUnprivileged = 0x80000000;
constexpr uint32_t kRefusedUnmaskable = 0x40000000;

struct BlockHeader {
  uint32_t magic;
  uint32_t head;  ///< Its length is 0 while the block is open; an end word then ends the block.
  Position position;
};

constexpr uint32_t kBlockHeaderWords = sizeof(BlockHeader) / 4;
constexpr uint32_t kMaxBlockWords = 256;

/// An ordinary event's cost is in 1/256 of a tick, and what others cost more in quarters.
constexpr unsigned kCostFractionBits = 8;
constexpr unsigned kExtraCostFractionBits = 2;

/// How the firmware's probes were made; 0 if the build did not say.
enum Probes : uint16_t { kEveryCall = 1, kAfterInlining = 2, kAfterLinking = 4 };
/// Beside them: a trigger looks at each event, so no record is quick.
constexpr uint16_t kProbesAreWatched = 0x8000;
/// And: what came before the run's first block was given up while a trigger waited.
constexpr uint16_t kTriggerWaited = 0x4000;
/// And: what an entry's mask bit means. It is the core's own, so that no hook need invert it.
enum MaskBit : uint16_t { kSetIfMasked = 8, kSetIfUnmasked = 16 };

/// What probes cost, as the start measured it.
struct Costs {
  uint32_t event;  ///< An ordinary one, with its call site. Signed.
  // What others cost more. `where` and `block` are spent before the counter is read.
  uint16_t gap;
  uint16_t where;
  uint16_t block;        ///< For an event that opens one.
  uint16_t after_where;  ///< An event with both this and `gap` costs the greater.
  uint16_t record;       ///< For one that is not quick.
  uint16_t probes;       ///< Their Probes.
  // What plain code costs, in 1/256 ticks. Only probes after inlining need it; else it is 0.
  uint16_t instruction;
  uint16_t word;  ///< More, for each register that a push or a pop moves.
};

struct Session {
  uint32_t magic;
  uint32_t head;
  uint32_t firmware;  ///< A hash of the code (see firmware_stride); 0 if unknown.
  uint32_t counter;   ///< See counter_descriptor.
  Costs costs;
  uint32_t reentered;   ///< An instrumented function that the counter function called, or 0.
  uint32_t cut_runs;    ///< The runs just before this whose end a new start kept from being sent.
  uint32_t cut_events;  ///< All that those produced.
  uint32_t short_checksum;
  Position position;
  uint32_t checksum;
};

// In Session::cut_runs.
constexpr uint32_t kCutRunsMask = 0x1FFFFFFF;
constexpr uint32_t kRecovered = 0x20000000;     ///< After a reset, so some blocks may come again.
constexpr uint32_t kCutStream = 0x40000000;     ///< One of them was a stream.
constexpr uint32_t kFirstSession = 0x80000000;  ///< No session of this run has been sent before.

constexpr uint32_t kEndFrameWords = sizeof(Session) / 4;
constexpr uint32_t kSessionFrameWords = kEndFrameWords - sizeof(Position) / 4 - 1;

/// The firmware hash mixes, from the number of words in `.text`, every stride-th word of it from
/// kFirmwareSkipWords on. The skip spares the vector checksum that some flashing tools patch in.
constexpr uint32_t kFirmwareSkipWords = 8;
TICKPROF_FORMAT_FUNCTION uint32_t firmware_stride(uint32_t words) { return (words >> 14) + 1; }

// ---- The buffer in RAM: this header, the annex, then the blocks.

constexpr uint32_t kBufferMagic = 0xF54254B7;

struct BufferHeader {
  uint32_t magic;
  uint32_t blocks;  ///< Block n lies in slot n % blocks.
  uint16_t block_words;
  uint16_t annex_words;
  uint16_t mode;  ///< A tickprof_mode.
  uint16_t check;
  Session session;  ///< Its position is exact only while no block is open.
};

constexpr uint32_t kBufferHeaderWords = sizeof(BufferHeader) / 4;

/// Tells a buffer from whatever else RAM holds.
TICKPROF_FORMAT_FUNCTION uint16_t buffer_check(const BufferHeader& header) {
  const uint32_t sizes = header.block_words | uint32_t{header.annex_words} << 16;
  return static_cast<uint16_t>(mix(sizes, header.blocks ^ kBufferMagic));
}

// ---- Counters.

enum CounterId : uint32_t {
  kCounterOverride = 1,
  kCounterDwt = 2,
  kCounterRegister = 3,
  kCounterSysTick = 4,
  kCounterTimer = 5,
  kCounterExtendedTimer = 6,
  kCounterPmuCycles = 7,
  kCounterPmuEvent = 8,
  kCounterMcycle = 9,
  kCounterMinstret = 10,
  kCounterMtime = 11,
  kCounterHostClock = 12,
};

/// What a counter with an overflow interrupt can notice. All that it has noticed since the start
/// also stand in its descriptor, in place of the PMU event.
enum CounterDoubt : uint32_t { kWasSetBack = 1, kLeftCoreClock = 2, kMayHaveLapped = 4 };

constexpr uint32_t kCounterIdMask = 0x7F;
constexpr uint32_t kCounterIsDefault = 0x80;  ///< Neither chosen nor overridden.

/// `bits`: the width at which the counter wraps unseen, or 0 if its deltas saturate instead.
/// `divider_log2`: a tick stands for 2^divider_log2 of what the rate counts. `event`: PMU event.
TICKPROF_FORMAT_FUNCTION uint32_t counter_descriptor(CounterId id, uint32_t bits,
                                                     uint32_t divider_log2 = 0,
                                                     uint32_t event = 0) {
  return id | bits << 8 | divider_log2 << 16 | event << 20;
}

// ---- Words of a block. The low bits of an event or record are the ticks since the one before.

constexpr unsigned kDeltaBits = 12;
constexpr uint32_t kDeltaMask = (1U << kDeltaBits) - 1;

/// An event holds its function's offset in a page; a Where word names the page.
constexpr unsigned kPageShift = 19;
constexpr uint32_t kPageOffsetMask = (1U << kPageShift) - 1;

/// An event is `delta | (address | 1) << shift`. The address's set bit 0 lands on bit 12 for an
/// entry and on bit 13 for an exit, so either is built in one instruction.
enum CallKind : uint32_t { kEntry = kDeltaBits, kExit = kDeltaBits + 1 };

/// An entry's top bit would only repeat the lowest bit of its page. On a core with no exception
/// number the state of the interrupt mask flips it, which tells a handler from a callback.
constexpr unsigned kMaskBitShift = 31;
static_assert(kPageShift + kEntry == kMaskBitShift, "The mask bit must not cover an address");

TICKPROF_FORMAT_FUNCTION uint32_t mask_bit_of(uint32_t entry, uint32_t page) {
  return (entry ^ page << kEntry) >> kMaskBitShift;
}

/// Words with bits 12 and 13 clear are escapes, told apart by bits 14 and 15. With all four clear,
/// a word ends the block.
constexpr uint32_t kEscapeMask = 0xF000;
constexpr uint32_t kWhereTag = 0x4000;   ///< The page, and the exception number in the low bits.
constexpr uint32_t kGapTag = 0x8000;     ///< Ticks to add to the next delta.
constexpr uint32_t kRecordTag = 0xC000;  ///< Kind in bits 16-23, payload words in bits 24-31.

TICKPROF_FORMAT_FUNCTION bool is_end_word(uint32_t word) { return (word & kEscapeMask) == 0; }

/// In a Where word: the code outside interrupts is unprivileged, so its probes do nothing.
constexpr unsigned kWhereUnprivilegedShift = 16;

TICKPROF_FORMAT_FUNCTION uint32_t where_word(uint32_t address, uint32_t context) {
  return (address & ~kPageOffsetMask) | kWhereTag | context;
}

TICKPROF_FORMAT_FUNCTION uint32_t gap_word(uint32_t ticks) {
  return (ticks & 0xFFFF0000) | kGapTag | (ticks >> kDeltaBits & 0xF);
}

TICKPROF_FORMAT_FUNCTION uint32_t gap_ticks(uint32_t word) {
  return (word & 0xFFFF0000) | (word & 0xF) << kDeltaBits;
}

/// Set in the kinds that count as events of the program, so that unknown kinds can be counted too.
constexpr uint32_t kCountedKind = 0x80;

/// The payload stands beside each kind. A name is the address of a string in the firmware. A
/// reader ignores payload words past those that it knows.
enum RecordKind : uint32_t {
  kHeartbeat = 0x01,     ///< -
  kRate = 0x02,          ///< ticks per second from here on
  kJumpTarget = 0x03,    ///< address of the jmp_buf that setjmp fills, stack pointer
  kJump = 0x04,          ///< address of the jmp_buf that longjmp takes, stack pointer in it
  kCatch = 0x05,         ///< address in the code that caught an exception
  kCallSite = 0x06,      ///< return address of the call whose entry comes next in this context
  kTrigger = 0x07,       ///< -
  kTaskName = 0x08,      ///< task, then its name in bytes, padded with zeros
  kTotals = 0x09,        ///< one function's figures, kept on the target
  kTotalsLoss = 0x0A,    ///< what the table of totals could not hold
  kSampling = 0x0B,      ///< mean interval between samples in microseconds; 0: sampling stopped
  kTaskInfo = 0x0C,      ///< task, priority, flags
  kDrainBegin = 0x0D,    ///< -
  kDrainEnd = 0x0E,      ///< -
  kPace = 0x0F,          ///< see pace_word [, the ticks of this delta that it took to measure]
  kCounterDoubt = 0x10,  ///< the CounterDoubt bits about this record's delta
  kNamesDropped = 0x11,  ///< -
  kCallValues = 0x15,    ///< function, plan (see call_values.h), the plan's words
  kCountedCall = 0x18,   ///< and the next two: see CountedCall
  kCountedCosts = 0x1B,  ///< see CountedCosts
  kLanding = 0x1D,       ///< return address in a frame where an exception cleans up or is caught
  kStack = 0x28,         ///< see StackRecord

  kSampleWithTicks = 0x80,  ///< Format 1 only: pc, ticks to add to the delta, exception number
  kInterruptEnter = 0x81,   ///< -
  kInterruptLeave = 0x82,   ///< -
  kTaskSwitch = 0x83,       ///< task
  kTaskReady = 0x84,        ///< task
  kTaskCreate = 0x85,       ///< task, priority
  kTaskDelete = 0x86,       ///< task
  kKernelEvent = 0x87,      ///< object, operation [, the task for which it is done]
  kMarker = 0x88,           ///< name
  kSignedValue = 0x89,      ///< name, value [, its high word]
  kUnsignedValue = 0x8A,    ///< name, value [, its high word]
  kFloatValue = 0x8B,       ///< name, IEEE 754 single
  kState = 0x8C,            ///< name, value
  kMessage = 0x8D,          ///< id, then length | bus << 16 | sent << 24
  kSample = 0x90,           ///< pc, interrupted exception number
  kPrint = 0x91,            ///< format, then a word for each argument
  kLongPrint = 0x92,        ///< format, which arguments take two words | their number << 16, them
  kKernelEnter = 0x94,      ///< -
  kKernelLeave = 0x95,      ///< -
  kHeapAlloc = 0x98,        ///< block or 0, size, the allocator's return address, the record's
  kHeapFree = 0x99,         ///< block, and the same two return addresses
  kHeapRefusal = 0x9A,      ///< the same, for a block that was not in use; 0 if it is not known
  kHeapMove = 0x9B,         ///< the same, for one that the next kHeapAlloc replaces unless it fails
  kHeapAsker = 0x9C,        ///< return address of the library call that leads to the next of these
};

/// With a core's number added, the task that stands for that core's idle time.
constexpr uint32_t kIdleTask = 0xFFFFFF00;
/// The decoder takes the kernel's own time for an interrupt of this number, which none can have.
constexpr uint32_t kKernelException = 0x1000;

/// With this bit, a sample has the number of the interrupt that took it instead.
constexpr uint32_t kUnsaidContext = 0x10000;

constexpr unsigned kRecordKindShift = 16;
constexpr unsigned kRecordLengthShift = 24;

TICKPROF_FORMAT_FUNCTION uint32_t record_word(RecordKind kind, uint32_t payload_words) {
  return payload_words << kRecordLengthShift | kind << kRecordKindShift | kRecordTag;
}

/// Whether a record takes the quick way, unless it needs a Where word, and so costs what an event
/// does.
TICKPROF_FORMAT_FUNCTION bool is_quick(uint32_t record) {
  return (record >> kRecordKindShift & kCountedKind) != 0 &&
         (record >> kRecordKindShift & 0xFF) != kLongPrint &&
         (record >> kRecordLengthShift != 0 || (record >> kRecordKindShift & 0xFE) == kKernelEnter);
}

/// The ticks that the same few probes took at the start, and take now that a clock has changed.
/// Costs grow and shrink in proportion, until the block ends.
TICKPROF_FORMAT_FUNCTION uint32_t pace_word(uint32_t at_start, uint32_t now) {
  return at_start << 16 | now;
}

/// Whether the two differ by more than a counter's rounding. A half that is full has saturated.
TICKPROF_FORMAT_FUNCTION bool has_pace_changed(uint32_t word) {
  const uint32_t at_start = word >> 16;
  const uint32_t noise = 1 + at_start / 64;
  return at_start - 1 < 0xFFFE && (word & 0xFFFF) + noise - at_start > 2 * noise;
}

/// A named region is logged as a call of its name: an even-aligned string that starts like this.
constexpr const char* kRegionPrefix = "\x1E\x01";

}  // namespace tickprof::format
