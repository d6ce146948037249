// What the firmware and its counter say about time.

#include "clock.h"

#include "calibration.h"
#include "records.h"

namespace tickprof {

TICKPROF_HOT uint32_t& hooks::counter_now() { return detail::state().now; }

TICKPROF_HOT void hooks::describe_counter(uint32_t descriptor) {
  if (const detail::State& s = detail::state(); is_live(s)) {
    s.buffer->session.counter = descriptor;
  }
}

TICKPROF_HOT uint32_t hooks::blocks_opened() {
  detail::State& s = detail::state();
  return is_live(s) ? position(s).sequence : 0;
}

TICKPROF_HOT uint32_t hooks::last_exception() {
  const detail::State& s = detail::state();
  const uint32_t context = (s.key ^ key_of(s, 0, 0)) >> kKeyContextShift;
  return is_live(s) && context <= format::kDeltaMask ? context : 0;
}

TICKPROF_HOT void hooks::note_overflow(const format::OverflowRecord& record) {
  const uint32_t words[] = {record.period, record.wrap, record.costs};
  detail::log_record(format::record_word(format::kOverflow, format::kOverflowWords), words);
}

TICKPROF_HOT uint32_t hooks::doubt_ticks(uint32_t doubts, uint32_t ticks) {
  detail::State& s = detail::state();
  // Not while probes are being measured, at the start or after a change of the clock.
  if (!is_live(s) || s.buffer->magic != format::kBufferMagic ||
      (s.sink != nullptr && s.sink->record == nullptr)) {
    return ticks;
  }
  // Hooks that call the counter do not expect it to change the block, or to use up its room.
  constexpr uintptr_t kRoomBytes = 96;
  if (counter::kCallsOut &&
      reinterpret_cast<uintptr_t>(s.cursor) + kRoomBytes >= reinterpret_cast<uintptr_t>(s.limit)) {
    return ticks;
  }
  s.now += ticks;
  deliver_record(s.sink, format::record_word(format::kCounterDoubt, 1), &doubts, ticks);
  return 0;
}

}  // namespace tickprof

// The counter's rate, the core's or both may have changed, and with them what a probe costs.
TICKPROF_NO_INSTRUMENT void ReportTicksPerSecond(uint32_t ticks) {
  using namespace tickprof;
  using namespace tickprof::detail;
  // No block may open between the record and the position, or it would have the old rate.
  const port::Mask before = port::mask();
  state().rate = ticks;
  if (is_live(state())) {
    ticks = counter::rate_of(state().buffer->session.counter, ticks);
  }
  if (State* s = admit(before, 0)) {
    uint32_t payload[] = {ticks, 0};
    log_record(format::record_word(format::kRate, 1), payload);
    position(*s).rate = ticks;
    const uint32_t start = counter::time_of(s->now);
    s->pace = payload[0] = format::pace_word(s->pace >> 16, measure_pace(*s));
    payload[1] = counter::time_of(s->now) - start;
    deliver_record(s->sink, format::record_word(format::kPace, 2), payload, payload[1]);
  } else if (is_live(state())) {
    position(state()).rate = ticks;
  }
  port::unmask(before);
}

void (*tickprof::detail::on_heartbeat)(port::Mask before);

TICKPROF_NO_INSTRUMENT void tickprof_heartbeat(void) {
  using namespace tickprof;
  using namespace tickprof::detail;
  log(format::kHeartbeat);
#ifndef TICKPROF_PORT_MASKS_ANYWHERE
  if (!may_mask() || on_heartbeat == nullptr) {
    return;
  }
#endif
  const port::Mask before = port::mask();
  if (port::mask_took_effect() && on_heartbeat != nullptr) {
    on_heartbeat(before);
  }
  port::unmask(before);
}
