// Starting and stopping a recording.

#include <tickprof/detail/extension.h>
#include <tickprof/detail/recorder.h>

using namespace tickprof;
using namespace tickprof::detail;

extern "C" {
// The bounds of .text, from tickprof.ld.
extern const uint32_t tickprof_code_start[] __attribute__((weak));
extern const uint32_t tickprof_code_end[] __attribute__((weak));

/// A feature that must plan for a start before any of its functions is called defines this.
extern void (*const tickprof_before_start)(void) __attribute__((weak));

/// For `tickprof check`, which reads it from the ELF file.
extern const uint32_t tickprof_counter_descriptor;
__attribute__((used)) const uint32_t tickprof_counter_descriptor = counter::kDescriptor;
}

uint32_t (*tickprof::detail::notify_extensions)(Notice notice, uint32_t* word);

namespace {

constexpr size_t kMinBufferBytes = 256;

TICKPROF_INLINE uint32_t firmware_hash() {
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

TICKPROF_NO_INSTRUMENT uint32_t notify(Notice notice, uint32_t* buffer_words) {
  return notify_extensions != nullptr ? notify_extensions(notice, buffer_words) : 0;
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
}

TICKPROF_INLINE void go_live(State& s) {
  format::BufferHeader* header = s.buffer;
  // Up to the first block's magic, which the calibration has left.
  clear(&header->session.position, block_slot(header, 0) + 1);
  const port::Mask before = port::mask();
  header->magic = format::kBufferMagic;
  s.due = kAllDue;
  header->session.position.rate = s.rate;
  open_gate(s);
  read_ticks(s);
  header->session.position.time_low = counter::time_of(s.now);
  notify(Notice::kStarted, nullptr);
  port::unmask(before);
}

}  // namespace

TICKPROF_NO_INSTRUMENT bool tickprof_start(void* buffer, size_t size, tickprof_mode mode) {
  if (!is_privileged() || buffer == nullptr || reinterpret_cast<uintptr_t>(buffer) % 4 != 0 ||
      static_cast<uint32_t>(mode) > TICKPROF_STREAM) {
    return false;
  }
  if (&tickprof_before_start != nullptr) {
    tickprof_before_start();
  }
  auto words = static_cast<uint32_t>(size / 4);
  const uint32_t annex_words = notify(Notice::kPlanning, &words);
  if (words < kMinBufferBytes / 4 + annex_words || annex_words > format::kMaxFrameWords) {
    return false;
  }
  tickprof_stop();

  State& s = state();
  auto* header = static_cast<format::BufferHeader*>(buffer);
  s.buffer = nullptr;  // Keeps away a drain that interrupts the start.
  asm volatile("" ::: "memory");
  lay_out(header, words - format::kBufferHeaderWords - annex_words, annex_words, mode);
  s.due = 0;
  s.sending = 0;
  s.unsent = 0;
  s.block = block_slot(header, 0);
  s.handler = log_call;
  s.hook_operand = port::hook_operand(&s.cursor);
  asm volatile("" ::: "memory");
  s.buffer = header;
  notify(Notice::kCalibrating, nullptr);
  calibrate(s);
  go_live(s);
  return true;
}

TICKPROF_NO_INSTRUMENT void tickprof_stop(void) {
  State& s = state();
  if (s.live != kLiveMagic) {
    return;
  }
  const port::Mask before = port::mask();
  notify(Notice::kStopping, nullptr);
  const uint32_t ticks = admit(s, before, 0) ? read_ticks(s) : 0;
  shut_gate(s);
  asm volatile("" ::: "memory");
  sync_position(s, ticks);
  close_block(s);
  port::unmask(before);
  clean_cache(s.buffer, static_cast<size_t>(block_slot(s.buffer, s.buffer->blocks) -
                                            reinterpret_cast<uint32_t*>(s.buffer)) *
                            4);
}

TICKPROF_NO_INSTRUMENT bool tickprof_is_recording(void) { return state().live == kLiveMagic; }
