#include "records.h"

namespace tickprof::detail {

TICKPROF_HOT void log_record(uint32_t first, const uint32_t* payload) {
  if (!may_record()) {
    return;
  }
  const port::Mask before = port::mask();
  if (State* s = admit(before, events_in(first))) {
    const uint32_t room =
        s->buffer->block_words - kBlockOverheadWords + (s->pace << 16 == 0 ? 2 : 0);
    if (const uint32_t length = first >> format::kRecordLengthShift; length > room) {
      first -= (length - room) << format::kRecordLengthShift;
    }
    deliver_record(s->sink, first, payload, read_ticks(*s));
  }
  port::unmask(before);
}

}  // namespace tickprof::detail
