// Records: all that is logged besides entries and exits.

#include <tickprof/detail/recorder.h>

using namespace tickprof;
using namespace tickprof::detail;

namespace tickprof::detail {

TICKPROF_NO_INSTRUMENT void log_record(uint32_t first, const uint32_t* payload) {
  State& s = state();
  if (s.gate == kGateStopped) {
    return;
  }
  const port::Mask before = port::mask();
  if (admit(s, before, events_in(first))) {
    append_record(first, payload, read_ticks(s));
  }
  port::unmask(before);
}

}  // namespace tickprof::detail

TICKPROF_NO_INSTRUMENT void ReportTicksPerSecond(uint32_t ticks) {
  State& s = state();
  s.rate = ticks;
  // No block may open between the record and the position, or it would have the old rate.
  const port::Mask before = port::mask();
  if (s.live == kLiveMagic) {
    log_record(format::kRate, ticks);
    position(s).rate = ticks;
  }
  port::unmask(before);
}

TICKPROF_NO_INSTRUMENT void tickprof_heartbeat(void) {
  log_record(format::record_word(format::kHeartbeat, 0), nullptr);
}
