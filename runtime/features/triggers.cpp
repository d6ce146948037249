// Triggers: a sink that looks at each event before it passes it on.

#include <tickprof/trigger.h>
#include "../core/calibration.h"
#include "../core/feature.h"
#include "../core/retention.h"
#include "counted.h"
#include "open_calls.h"

using namespace tickprof;
using namespace tickprof::detail;

namespace {

/// Addresses have bit 0 set, so that 0 is none.
struct Plan {
  bool has_trigger;
  uint8_t percent_before;
  uint32_t on_entry;
  uint32_t on_duration;
  uint32_t max_call_ticks;
  uint32_t stop_on_entry;
  uint64_t max_ticks;  ///< 0 for no limit.
};

constexpr uint32_t kNoContext = UINT32_MAX;
constexpr uint32_t kCallSiteRecord = format::record_word(format::kCallSite, 1) | kPlaced;

/// What is to be done once the present event is in the log.
enum class Due : uint8_t { kNothing, kFire, kStop };

struct Watch {
  Plan plan;
  // What makes an event worth a closer look just now; see aim().
  uint32_t entry;
  uint32_t timed;
  uint64_t deadline;

  Due due;
  bool calibrating;
  bool waiting;
  bool skipping;  ///< Waiting, with nothing to keep from before the trigger.
  bool fired;
  bool stopping;           ///< A stop logs records of its own.
  tickprof_mode mode;      ///< What the recording was started with.
  uint32_t blocks_before;  ///< Worked out at the start, since a probe must not call a division.
  uint32_t site_context;   ///< Where a skipped call site awaits its entry, or kNoContext.
  uint32_t last_time;
  uint64_t clock;  ///< Ticks since the start, and then since the trigger.
  const Sink* next;
  OpenCalls* open;  ///< Null until a duration is watched.
};

Watch watches[TICKPROF_CORES];
OpenCalls open_calls[TICKPROF_CORES];

TICKPROF_INLINE Watch& watch() { return of_this_core(watches); }

TICKPROF_INLINE uint64_t clock_after(const Watch& w, const State& s, uint32_t ticks) {
  return w.clock + (uint64_t{ticks} << divider_log2(s));
}

/// A sink further on may read the counter too, so the clock cannot just add up the events' ticks.
TICKPROF_INLINE void advance_clock(Watch& w, const State& s, uint32_t ticks) {
  const uint32_t unseen = counter::time_of(s.now) - ticks - w.last_time;
  w.clock = clock_after(w, s, ticks) + (uint64_t{unseen} << divider_log2(s));
  w.last_time = counter::time_of(s.now);
}

/// An ordinary event thus takes the same steps whether it is waited for, past or being calibrated.
TICKPROF_HOT void aim(Watch& w) {
  const Plan& plan = w.plan;
  const bool is_past = !w.waiting && !w.calibrating;
  w.entry = w.waiting ? plan.on_entry : is_past ? plan.stop_on_entry : 0;
  w.timed = w.waiting ? plan.on_duration : 0;
  w.deadline = is_past && plan.max_ticks != 0 ? plan.max_ticks : UINT64_MAX;
}

/// Any mode but a stream is a ring while it waits.
TICKPROF_HOT void stop_waiting(Watch& w, State& s, bool stays_a_ring) {
  set_mode_when_full(s, stays_a_ring ? TICKPROF_RING : TICKPROF_STREAM);
  w.waiting = false;
  w.skipping = false;
  aim(w);
}

/// Marks the log, and gives up what is older than the part to keep.
TICKPROF_HOT void fire(Watch& w, State& s, uint32_t ticks) {
  const bool was_waiting = w.waiting;
  if (w.skipping) {
    drop(s, 0, ticks);
    ticks = 0;
    forgive_dropped(s);
    s.buffer->session.costs.probes &= ~format::kTriggerWaited;
  }
  deliver_record(w.next, format::record_word(format::kTrigger, 0), nullptr, ticks);
  w.fired = true;
  if (!was_waiting) {
    return;
  }
  w.clock = 0;
  const bool keeps_a_part =
      w.mode != TICKPROF_STREAM && w.plan.percent_before < TICKPROF_STOP_AT_TRIGGER;
  if (keeps_a_part) {
    keep_last_blocks(s, w.blocks_before);
    if (is_full(s)) {
      keep_last_blocks(s, w.blocks_before - 1);  // The next event must find room.
    }
  }
  stop_waiting(w, s, w.mode != TICKPROF_STREAM && !keeps_a_part);
}

TICKPROF_INLINE bool stops_at_trigger(const Watch& w) {
  return w.waiting && w.plan.percent_before >= TICKPROF_STOP_AT_TRIGGER;
}

/// An interrupt's number, or the task's address. No task lies as low as an interrupt's number.
TICKPROF_INLINE uint32_t running_context(State& s) {
  return port::context() != 0 ? port::context() : position(s).task;
}

TICKPROF_INLINE uint32_t read_again(State& s, uint32_t ticks) {
  const uint32_t sum = ticks + read_ticks(s);
  return sum < ticks ? UINT32_MAX : sum;
}

/// For an event of a function that the plan names, before it is logged. Returns its ticks. An entry
/// reads the counter again once the work of unknown length is done, which keeps that out of the
/// call.
TICKPROF_HOT __attribute__((noinline)) uint32_t look_closely(Watch& w, uint32_t function,
                                                             bool is_entry, uint32_t ticks) {
  State& s = state();
  if (function == w.timed) {
    const uint32_t context = running_context(s);
    if (is_entry) {
      OpenCalls::Call* call = w.open->find(context);
      ticks = read_again(s, ticks);
      w.open->enter(call, context, clock_after(w, s, ticks));
      return ticks;
    }
    if (w.open->leave(context, clock_after(w, s, ticks)) > w.plan.max_call_ticks) {
      w.due = Due::kFire;
    }
  } else if (is_entry && w.waiting) {
    w.due = stops_at_trigger(w) ? Due::kStop : Due::kNothing;
    advance_clock(w, s, ticks);
    fire(w, s, ticks);
    ticks = 0;
    // Without the record, the callee's own probes would pass for a second call.
    if (w.site_context == port::context()) {
      const uint32_t unknown_place = 0;
      deliver_record(w.next, kCallSiteRecord, &unknown_place, 0);
    }
  } else if (is_entry) {
    w.due = Due::kStop;
  }
  return is_entry ? read_again(s, ticks) : ticks;
}

TICKPROF_INLINE bool stops_when_full(const Watch& w) {
  return w.plan.has_trigger && !w.waiting && !w.calibrating && w.mode != TICKPROF_STREAM;
}

TICKPROF_HOT __attribute__((noinline)) void follow_up(Watch& w, State& s) {
  bool stops = w.due == Due::kStop;
  if (w.due == Due::kFire) {
    stops = stops_at_trigger(w);
    fire(w, s, 0);
  }
  w.due = Due::kNothing;
  if (stops || w.clock > w.deadline || (stops_when_full(w) && is_full(s))) {
    tickprof_stop();
  }
}

TICKPROF_HOT void watch_call(uint32_t function, format::CallKind kind, uint32_t ticks) {
  State& s = state();
  Watch& w = watch();
  if (TICKPROF_UNLIKELY((function | 1) == w.entry || (function | 1) == w.timed)) {
    ticks = look_closely(w, function | 1, kind == format::kEntry, ticks);
  }
  advance_clock(w, s, ticks);
  if (TICKPROF_UNLIKELY(w.skipping)) {
    w.site_context = w.site_context == port::context() ? kNoContext : w.site_context;
    drop(s, 1, ticks);  // It counts as lost, unless the trigger comes.
  } else {
    deliver_call(w.next, function, kind, ticks);
  }
  if (TICKPROF_UNLIKELY(w.due != Due::kNothing || w.clock > w.deadline || is_at_block_end(s))) {
    follow_up(w, s);
  }
}

TICKPROF_HOT void watch_record(uint32_t first, const uint32_t* payload, uint32_t ticks) {
  State& s = state();
  Watch& w = watch();
  constexpr uint32_t kFirstWordAndEscapes = 3;
  const uint32_t words = (first >> format::kRecordLengthShift) + kFirstWordAndEscapes;
  advance_clock(w, s, ticks);
  if (TICKPROF_UNLIKELY(is_full(s, words)) && stops_when_full(w) && !w.stopping) {
    tickprof_stop();
  } else if (w.skipping) {
    w.site_context = first == kCallSiteRecord ? port::context() : w.site_context;
    drop(s, events_in(first), ticks);
  } else {
    deliver_record(w.next, first, payload, ticks);
  }
}

Sink watching = {watch_call, watch_record};

TICKPROF_NO_INSTRUMENT void prepare_watch(Annex /*annex*/) {
  Watch& w = watch();
  w.waiting = false;
  w.skipping = false;
  w.fired = false;
  w.stopping = false;
  w.calibrating = true;
  uint32_t* const watched = of_this_core(counting_terms).watched;
  watched[0] = w.plan.on_entry;
  watched[1] = w.plan.on_duration;
  watched[2] = w.plan.stop_on_entry;
  if (w.plan.has_trigger || w.plan.stop_on_entry != 0 || w.plan.max_ticks != 0) {
    w.next = divert(watching);
    divide_finer(state());
  }
  aim(w);
}

TICKPROF_NO_INSTRUMENT void calibrate_watch() {
  if (state().sink == &watching) {
    calibrate_values();
  }
}

TICKPROF_NO_INSTRUMENT void start_watching(Annex /*annex*/) {
  State& s = state();
  Watch& w = watch();
  if (s.sink != &watching) {
    return;
  }
  const Plan& plan = w.plan;
  w.calibrating = false;
  w.waiting = plan.has_trigger;
  w.skipping = plan.has_trigger && plan.percent_before == 0;
  w.mode = mode_when_full(s);
  // The open block is half before the trigger, on average.
  const uint32_t blocks = blocks_in_all(s);
  w.blocks_before =
      blocks / 100 * plan.percent_before + blocks % 100 * plan.percent_before / 100 + 1;
  w.clock = 0;
  w.last_time = counter::time_of(s.now);
  w.site_context = kNoContext;
  if (w.open != nullptr) {
    w.open->clear();
  }
  if (w.waiting && w.mode != TICKPROF_STREAM) {
    set_mode_when_full(s, TICKPROF_RING);
  }
  if (w.skipping || (w.waiting && w.mode != TICKPROF_STREAM)) {
    s.buffer->session.costs.probes |= format::kTriggerWaited;
  }
  aim(w);
}

TICKPROF_NO_INSTRUMENT void note_stop() { watch().stopping = true; }

TICKPROF_NO_INSTRUMENT void doubt_open_call() {
  if (OpenCalls* open = watch().open) {
    open->doubt(running_context(state()));
  }
}

TICKPROF_NO_INSTRUMENT void forget_open_call(uint32_t task) {
  if (OpenCalls* open = watch().open) {
    open->forget(task);
  }
}

Feature triggers = {.prepare = prepare_watch,
                    .calibrate = calibrate_watch,
                    .started = start_watching,
                    .will_stop = note_stop,
                    .unwound = doubt_open_call,
                    .task_deleted = forget_open_call,
                    .role = Feature::kFiltersEvents};

/// In one step, since a probe may be looking. What the buffer keeps is settled at the start.
template <typename Change>
TICKPROF_INLINE void change_plan(Change change) {
  attach(triggers);
  const port::Mask before = port::mask();
  change(watch().plan);
  aim(watch());
  port::unmask(before);
}

TICKPROF_NO_INSTRUMENT void set_trigger(uint32_t on_entry, uint32_t on_duration, uint32_t ticks,
                                        unsigned percent_before) {
  change_plan([&](Plan& plan) TICKPROF_NO_INSTRUMENT {
    plan.has_trigger = true;
    plan.percent_before = static_cast<uint8_t>(
        percent_before < TICKPROF_STOP_AT_TRIGGER ? percent_before : TICKPROF_STOP_AT_TRIGGER);
    plan.on_entry = on_entry;
    plan.on_duration = on_duration;
    plan.max_call_ticks = ticks;
  });
}

}  // namespace

TICKPROF_NO_INSTRUMENT void tickprof_trigger_on_entry(const void* function,
                                                      unsigned percent_before) {
  set_trigger(port::link_address(function) | 1, 0, 0, percent_before);
}

TICKPROF_NO_INSTRUMENT void tickprof_trigger_on_duration(const void* function, uint32_t ticks,
                                                         unsigned percent_before) {
  watch().open = &of_this_core(open_calls);
  set_trigger(0, port::link_address(function) | 1, ticks, percent_before);
}

TICKPROF_NO_INSTRUMENT void tickprof_trigger_on_request(unsigned percent_before) {
  set_trigger(0, 0, 0, percent_before);
}

TICKPROF_NO_INSTRUMENT void tickprof_stop_on_entry(const void* function) {
  change_plan([&](Plan& plan) TICKPROF_NO_INSTRUMENT {
    plan.stop_on_entry = port::link_address(function) | 1;
  });
}

TICKPROF_NO_INSTRUMENT void tickprof_limit_duration(uint64_t ticks) {
  change_plan([&](Plan& plan) TICKPROF_NO_INSTRUMENT { plan.max_ticks = ticks; });
}

TICKPROF_NO_INSTRUMENT void tickprof_trigger_clear(void) {
  change_plan([](Plan& plan) TICKPROF_NO_INSTRUMENT {
    if (Watch& w = watch(); w.waiting && is_live(state())) {
      if (w.mode == TICKPROF_RING && state().sending == 0) {
        state().buffer->session.costs.probes &= ~format::kTriggerWaited;
      }
      stop_waiting(w, state(), w.mode == TICKPROF_RING);
    }
    plan.has_trigger = false;
    plan.on_entry = 0;
    plan.on_duration = 0;
    plan.stop_on_entry = 0;
    plan.max_ticks = 0;
  });
}

TICKPROF_NO_INSTRUMENT void tickprof_trigger(void) {
  if (!may_record()) {
    return;
  }
  const port::Mask before = port::mask();
  if (State* s = admit(before, 0)) {
    attach(triggers);
    Watch& w = watch();
    w.next = s->sink != &watching ? s->sink : w.next;
    const bool stops = stops_at_trigger(w);
    const uint32_t ticks = read_ticks(*s);
    advance_clock(w, *s, ticks);
    fire(w, *s, ticks);
    if (stops) {
      tickprof_stop();
    }
  }
  port::unmask(before);
}

TICKPROF_NO_INSTRUMENT bool tickprof_has_triggered(void) {
  return static_cast<const volatile bool&>(watch().fired);
}
