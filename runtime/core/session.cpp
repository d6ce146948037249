// Starting and stopping a recording.

#include "calibration.h"
#include "feature.h"

using namespace tickprof;
using namespace tickprof::detail;

extern "C" {
// The bounds of .text, from tickprof.ld.
extern const uint32_t tickprof_code_start[] __attribute__((weak));
extern const uint32_t tickprof_code_end[] __attribute__((weak));

/// A feature that must plan for a start before any of its functions is called defines this.
extern void (*const tickprof_before_start)(void) __attribute__((weak));
/// The plugins define this in each file that has a counted function.
extern void (*const tickprof_counting)(void) __attribute__((weak));

/// `tickprof stamp` writes the hash of all the code here.
extern const uint32_t tickprof_build_id;
__attribute__((used)) const uint32_t tickprof_build_id = 0;

/// For `tickprof check`, which reads it from the ELF file.
extern const uint32_t tickprof_counter_descriptor;
__attribute__((used)) const uint32_t tickprof_counter_descriptor = counter::kDescriptor;
}

const FeatureSteps* tickprof::detail::feature_steps;
CutShort tickprof::detail::cut_short_on[TICKPROF_CORES];

namespace {

constexpr size_t kMinBufferBytes = 256;
static_assert(kMinBufferBytes / 4 >= format::kBufferHeaderWords + 2 * kLeastBlockWords);

TICKPROF_INLINE uint32_t firmware_hash() {
  const uint32_t* stamp = &tickprof_build_id;
  asm("" : "+r"(stamp));
  if (*stamp != 0 || TICKPROF_EXECUTE_ONLY) {
    return *stamp;
  }
  // Code can start at address 0, which the compiler must not take for a null pointer.
  const volatile uint32_t* code = tickprof_code_start;
  asm("" : "+r"(code));
  const auto words = static_cast<uint32_t>(
      (reinterpret_cast<uintptr_t>(tickprof_code_end) - reinterpret_cast<uintptr_t>(code)) / 4);
  uint32_t hash = words;
  for (uint32_t i = format::kFirmwareSkipWords; i < words; i += format::firmware_stride(words)) {
    hash = format::mix(hash, code[i]);
  }
  return hash;
}

TICKPROF_INLINE uint32_t annex_words_of(size_t size) {
  return feature_steps != nullptr ? feature_steps->annex_words(static_cast<uint32_t>(size / 4)) : 0;
}

/// A ring gives up a block at a time and a stream sends one at a time, so they get several even in
/// a small buffer.
TICKPROF_INLINE uint32_t count_blocks(uint32_t words, tickprof_mode mode) {
  const uint32_t blocks = (words + format::kMaxBlockWords - 1) / format::kMaxBlockWords;
  if (mode == TICKPROF_UNTIL_FULL || blocks >= 4) {
    return blocks;
  }
  return words >= 200 ? 4 : 2;
}

TICKPROF_INLINE bool is_privileged() {
  if (!may_mask()) {
    return false;
  }
  const port::Mask before = port::mask();
  const bool privileged = port::mask_took_effect();
  port::unmask(before);
  return privileged;
}

/// `words` is what the header and the annex leave of the buffer.
TICKPROF_INLINE void lay_out(format::BufferHeader* header, uint32_t words, uint32_t annex_words,
                             tickprof_mode mode) {
  clear(header, header + 1);
  header->mode = static_cast<uint16_t>(mode);
  header->annex_words = static_cast<uint16_t>(annex_words);
  header->blocks = count_blocks(words, mode);
  header->block_words = static_cast<uint16_t>(words / header->blocks);
  header->check = format::buffer_check(*header);
  format::Session& session = header->session;
  session.magic = format::kFrameMagic;
  session.head = frame_head(format::kSessionFrame, format::kSessionFrameWords);
  session.firmware = firmware_hash();
  session.counter = counter::start();
  session.cut_runs = cut_short().runs | format::kFirstSession;
  session.cut_events = cut_short().events;
}

TICKPROF_INLINE void begin(State& s, uint32_t buffer_words) {
  format::BufferHeader* header = s.buffer;
  // Up to the first block's magic, which the calibration has left.
  clear(&header->session.position, block_slot(header, 0) + 1);
  const port::Mask before = port::mask();
  s.cursor = nullptr;
  s.limit = nullptr;
  s.mark = 0;
  s.due = kAllDue;
  header->session.position.rate = counter::rate_of(header->session.counter, s.rate);
  go_live(s);
  s.pace = format::pace_word(measure_pace(s), 0);
  header->magic = format::kBufferMagic;
  read_ticks(s);
  header->session.position.time_low = counter::time_of(s.now);
  if (feature_steps != nullptr) {
    feature_steps->started(buffer_words);
  }
  // A log begins with its first block, so that must not wait for the first event.
  tickprof_heartbeat();
  port::unmask(before);
}

}  // namespace

TICKPROF_NO_INSTRUMENT tickprof_problem tickprof_start_problem(const void* buffer, size_t size,
                                                               tickprof_mode mode) {
  if (!is_privileged()) {
    return TICKPROF_UNPRIVILEGED;
  }
  if (buffer == nullptr) {
    return TICKPROF_BUFFER_NULL;
  }
  if (reinterpret_cast<uintptr_t>(buffer) % 4 != 0) {
    return TICKPROF_BUFFER_MISALIGNED;
  }
  if (static_cast<uint32_t>(mode) > TICKPROF_STREAM) {
    return TICKPROF_MODE_UNKNOWN;
  }
  if (&tickprof_before_start != nullptr) {
    tickprof_before_start();
  }
  if (&tickprof_counting != nullptr) {
    tickprof_counting();
  }
  const uint32_t annex_words = annex_words_of(size);
  return size / 4 < kMinBufferBytes / 4 + annex_words || annex_words > format::kMaxFrameWords
             ? TICKPROF_BUFFER_TOO_SMALL
             : TICKPROF_NO_PROBLEM;
}

TICKPROF_NO_INSTRUMENT bool tickprof_start(void* buffer, size_t size, tickprof_mode mode) {
  if (tickprof_start_problem(buffer, size, mode) != TICKPROF_NO_PROBLEM) {
    return false;
  }
  tickprof_stop();
#ifdef TICKPROF_PORT_STARTS
  port::start();
#endif
  State& s = state();
  auto* header = static_cast<format::BufferHeader*>(buffer);
  const auto words = static_cast<uint32_t>(size / 4);
  const uint32_t annex_words = annex_words_of(size);
  s.buffer = nullptr;  // Keeps away a drain that interrupts the start.
  asm volatile("" ::: "memory");
  lay_out(header, words - format::kBufferHeaderWords - annex_words, annex_words, mode);
  s.due = 0;
  s.sending = 0;
  s.unsent = 0;
  s.pace = 0;
  s.limit = nullptr;
  s.sink = nullptr;
  s.block = block_slot(header, 0);
  asm volatile("" ::: "memory");
  s.buffer = header;
  const FeatureSteps* const steps = feature_steps;
  if (steps != nullptr) {
    steps->prepare(words);
  }
  calibrate(s);
  if (steps != nullptr) {
    steps->calibrate();
  }
  begin(s, words);
  return true;
}

TICKPROF_NO_INSTRUMENT void tickprof_stop(void) {
  if (!may_record()) {
    return;
  }
  if (is_live(state()) && feature_steps != nullptr) {
    feature_steps->will_stop();
  }
  const port::Mask before = port::mask();
  State& s = state();
  const bool was_live = is_live(s);
  if (was_live) {
    if (feature_steps != nullptr) {
      feature_steps->stopping();
    }
    const uint32_t ticks = admit(before, 0) != nullptr ? read_ticks(s) : 0;
#ifdef TICKPROF_PORT_PROTECTS
    if (!port::mask_took_effect() || (port::context() != 0 && port::thread_is_unprivileged())) {
      position(s).refused |= format::kRefusedUnprivileged;
    }
#endif
    // First, since unprivileged code gets here unmasked.
    go_quiet(s);
    asm volatile("" ::: "memory");
    close_block(ticks);
    s.live = 0;
    // Until its end has been sent.
    static_assert(TICKPROF_STREAM == 2);
    cut_short().runs = (cut_short().runs + 1) | (s.buffer->mode & 2U) * (format::kCutStream / 2);
    cut_short().events += position(s).events_low;
  }
  port::unmask(before);
  if (was_live) {
    if (feature_steps != nullptr) {
      feature_steps->stopped();
    }
    clean_cache(s.buffer, static_cast<size_t>(block_slot(s.buffer, s.buffer->blocks) -
                                              reinterpret_cast<uint32_t*>(s.buffer)) *
                              4);
  }
}

TICKPROF_NO_INSTRUMENT bool tickprof_is_recording(void) { return is_live(state()); }
