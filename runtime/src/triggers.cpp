// Triggers: a handler that looks at each call before it is logged.

#include <tickprof/detail/extension.h>
#include <tickprof/detail/recorder.h>
#include <tickprof/trigger.h>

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

/// The outermost open call of the timed function in one task or interrupt.
struct OpenCall {
  uint32_t depth;  ///< 0 if the slot is free.
  uint32_t context;
  uint32_t task;
  bool may_be_left;  ///< By longjmp or an exception. Then the next entry begins a new call.
  uint64_t start;
};

constexpr uint32_t kMaxOpenCalls = 8;
constexpr uint32_t kNoContext = UINT32_MAX;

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
  uint16_t mode;           ///< What the recording was started with.
  uint32_t blocks_before;  ///< Worked out at the start, since a probe must not call a division.
  uint32_t site_context;   ///< Where a skipped call site awaits its entry, or kNoContext.
  uint32_t last_time;
  uint64_t clock;       ///< Ticks since the start, and then since the trigger.
  uint32_t slots_used;  ///< Of `open`.
  OpenCall open[kMaxOpenCalls];
};

Watch watches[TICKPROF_CORES];

TICKPROF_INLINE Watch& watch() { return watches[TICKPROF_CORES > 1 ? port::core() : 0]; }

/// Records read the counter too, so the clock cannot just add up the calls' ticks.
TICKPROF_INLINE uint64_t clock_after(const Watch& w, const State& s, uint32_t ticks) {
  const uint32_t unseen = counter::time_of(s.now) - ticks - w.last_time;
  return w.clock + ((uint64_t{unseen} + ticks) << divider_log2(s));
}

TICKPROF_INLINE void advance_clock(Watch& w, const State& s, uint32_t ticks) {
  w.clock = clock_after(w, s, ticks);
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

/// It counts as lost, unless the trigger comes.
TICKPROF_HOT void skip(State& s, uint32_t events, uint32_t ticks) {
  s.mark -= uintptr_t{4} * events;
  sync_position(s, ticks);
}

TICKPROF_INLINE void skip_event(Watch& w, State& s, uint32_t address, Cause cause, uint32_t ticks) {
  const bool is_record = cause == kDroppedRecord;
  if (is_record && address == format::record_word(format::kCallSite, 1)) {
    w.site_context = port::context();
  } else if (!is_record && w.site_context == port::context()) {
    w.site_context = kNoContext;
  }
  skip(s, is_record ? events_in(address) : 1, ticks);
}

/// Any mode but a stream is a ring while it waits. What was one can no longer keep its first
/// events, only its oldest.
TICKPROF_HOT void stop_waiting(Watch& w, State& s, bool stays_a_ring) {
  s.buffer->mode = stays_a_ring ? TICKPROF_RING : TICKPROF_STREAM;
  w.waiting = false;
  w.skipping = false;
  aim(w);
}

/// Marks the log, and gives up what is older than the part to keep.
TICKPROF_HOT void fire(Watch& w, State& s, uint32_t ticks) {
  format::Position& now = position(s);
  const bool was_waiting = w.waiting;
  if (w.skipping) {
    skip(s, 0, ticks);
    ticks = 0;
    now.events_low = 0;
    now.events_high = 0;
    s.buffer->mode = w.mode;
  }
  append_record(format::record_word(format::kTrigger, 0), nullptr, ticks);
  w.fired = true;
  if (!was_waiting) {
    return;
  }
  w.clock = 0;
  const bool keeps_a_part =
      w.mode != TICKPROF_STREAM && w.plan.percent_before < TICKPROF_STOP_AT_TRIGGER;
  if (keeps_a_part && s.sending != format::kBlockFrame &&
      now.sequence - s.unsent > w.blocks_before) {
    s.unsent = now.sequence - w.blocks_before;
  }
  stop_waiting(w, s, w.mode != TICKPROF_STREAM && !keeps_a_part);
}

TICKPROF_INLINE bool stops_at_trigger(const Watch& w) {
  return w.waiting && w.plan.percent_before >= TICKPROF_STOP_AT_TRIGGER;
}

TICKPROF_INLINE uint32_t running_task(State& s, uint32_t context) {
  return context == 0 ? position(s).task : 0;
}

TICKPROF_INLINE void doubt_call(Watch& w, uint32_t context, uint32_t task, bool is_over) {
  for (OpenCall& call : w.open) {
    if (call.context == context && call.task == task) {
      call.may_be_left = true;
      call.depth = is_over ? 0 : call.depth;
    }
  }
}

/// Returns whether this is the exit of a call that took too long.
TICKPROF_INLINE bool is_overrun(Watch& w, State& s, bool is_entry, uint64_t clock) {
  const uint32_t context = port::context();
  const uint32_t task = running_task(s, context);
  OpenCall* const end = w.open + w.slots_used;
  OpenCall* spare = end;
  for (OpenCall* call = w.open; call != end; ++call) {
    if (call->depth == 0) {
      spare = call;
    } else if (call->context == context && call->task == task) {
      if (is_entry && call->may_be_left) {
        spare = call;
        break;
      }
      call->depth += is_entry ? 1 : ~0U;
      return call->depth == 0 && clock - call->start > w.plan.max_call_ticks;
    }
  }
  if (is_entry && spare != w.open + kMaxOpenCalls) {
    w.slots_used += spare == end ? 1 : 0;
    spare->depth = 1;
    spare->context = context;
    spare->task = task;
    spare->may_be_left = false;
    spare->start = clock;
  }
  return false;
}

/// Whether the next event might find no room in the block.
TICKPROF_INLINE bool is_at_block_end(const State& s) {
  constexpr uint32_t kRoomForAnEvent = 4;
  // While no block is open, the difference wraps to more than any block has.
  return (reinterpret_cast<uintptr_t>(s.cursor) - reinterpret_cast<uintptr_t>(s.block)) / 4 +
             kRoomForAnEvent >
         s.buffer->block_words;
}

/// Whether it might find none at all, in a buffer that is to keep what it has.
TICKPROF_INLINE bool is_full(const Watch& w, State& s) {
  return w.plan.has_trigger && w.mode != TICKPROF_STREAM && is_at_block_end(s) &&
         position(s).sequence - s.unsent >= s.buffer->blocks;
}

/// For an event of a function that the plan names, before it is logged. Returns its ticks: an entry
/// reads the counter again, which keeps this work out of the function's own time.
TICKPROF_HOT __attribute__((noinline)) uint32_t look_closely(Watch& w, uint32_t function,
                                                             bool is_entry, uint32_t ticks) {
  State& s = state();
  if (function == w.timed) {
    w.due = is_overrun(w, s, is_entry, clock_after(w, s, ticks)) ? Due::kFire : Due::kNothing;
  } else if (is_entry && w.waiting) {
    w.due = stops_at_trigger(w) ? Due::kStop : Due::kNothing;
    advance_clock(w, s, ticks);
    fire(w, s, ticks);
    ticks = 0;
    // Without the record, the callee's own probes would pass for a second call.
    if (w.site_context == port::context()) {
      const uint32_t unknown_place = 0;
      append_record(format::record_word(format::kCallSite, 1), &unknown_place, 0);
    }
  } else if (is_entry) {
    w.due = Due::kStop;
  }
  const uint32_t sum = ticks + (is_entry ? read_ticks(s) : 0);
  return sum < ticks ? UINT32_MAX : sum;
}

TICKPROF_HOT __attribute__((noinline)) void follow_up(Watch& w, State& s) {
  bool stops = w.due == Due::kStop;
  if (w.due == Due::kFire) {
    stops = stops_at_trigger(w);
    fire(w, s, 0);
  }
  w.due = Due::kNothing;
  if (stops || w.clock > w.deadline || (!w.waiting && !w.calibrating && is_full(w, s))) {
    tickprof_stop();
  }
}

TICKPROF_HOT void watch_call(uint32_t address, Cause cause, uint32_t ticks, port::Mask before) {
  State& s = state();
  Watch& w = watch();
  const uint32_t function = address | 1;
  if (TICKPROF_UNLIKELY(function == w.entry || function == w.timed) && cause != kDroppedRecord) {
    ticks = look_closely(w, function, kind_of(cause) == format::kEntry, ticks);
  }
  advance_clock(w, s, ticks);
  if (TICKPROF_UNLIKELY(w.skipping)) {
    skip_event(w, s, address, cause, ticks);
  } else {
    append_call(address, kind_of(cause), ticks);
  }
  if (TICKPROF_UNLIKELY(w.due != Due::kNothing || w.clock > w.deadline || is_at_block_end(s))) {
    follow_up(w, s);
  }
  port::unmask(before);
}

/// A ring keeps and gives up whole blocks.
TICKPROF_INLINE void divide_finer(format::BufferHeader& buffer) {
  constexpr uint32_t kLeastBlockWords = 21;
  while (buffer.blocks < 4 && buffer.block_words >= 2 * kLeastBlockWords) {
    buffer.blocks *= 2;
    buffer.block_words /= 2;
  }
  buffer.check = format::buffer_check(buffer);
}

TICKPROF_INLINE void start_watching(Watch& w, State& s) {
  const Plan& plan = w.plan;
  w.calibrating = false;
  w.waiting = plan.has_trigger;
  w.skipping = plan.has_trigger && plan.percent_before == 0;
  w.mode = s.buffer->mode;
  // The open block is half before the trigger, on average.
  const uint32_t blocks = s.buffer->blocks;
  w.blocks_before =
      blocks / 100 * plan.percent_before + blocks % 100 * plan.percent_before / 100 + 1;
  w.clock = 0;
  w.last_time = counter::time_of(s.now);
  w.slots_used = 0;
  w.site_context = kNoContext;
  if (w.skipping) {
    s.buffer->mode = kModeWithoutBlocks;
  } else if (w.waiting && w.mode != TICKPROF_STREAM) {
    s.buffer->mode = TICKPROF_RING;
  }
}

TICKPROF_NO_INSTRUMENT uint32_t notify(Notice notice, uint32_t* word) {
  State& s = state();
  Watch& w = watch();
  const Plan& plan = w.plan;
  const bool is_armed = plan.has_trigger || plan.stop_on_entry != 0 || plan.max_ticks != 0;
  if (notice == Notice::kCalibrating) {
    w.waiting = false;
    w.skipping = false;
    w.fired = false;
    w.calibrating = true;
    if (is_armed && s.handler == log_call) {
      s.handler = watch_call;
      divide_finer(*s.buffer);
    }
  } else if (notice == Notice::kStarted && s.handler == watch_call) {
    start_watching(w, s);
  } else if (notice == Notice::kUnwound) {
    doubt_call(w, port::context(), running_task(s, port::context()), false);
  } else if (notice == Notice::kTaskDeleted) {
    doubt_call(w, 0, *word, true);
  }
  aim(w);
  return 0;
}

Extension extension = {notify, nullptr, false};

/// In one step, since a probe may be looking. What the buffer keeps is settled at the start.
template <typename Change>
TICKPROF_INLINE void change_plan(Change change) {
  extend(extension);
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
    if (Watch& w = watch(); w.waiting && state().live == kLiveMagic) {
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
  State& s = state();
  Watch& w = watch();
  extend(extension);
  const port::Mask before = port::mask();
  if (admit(s, before, 0)) {
    const bool stops = stops_at_trigger(w);
    const uint32_t ticks = read_ticks(s);
    advance_clock(w, s, ticks);
    fire(w, s, ticks);
    if (stops) {
      tickprof_stop();
    }
  }
  port::unmask(before);
}

TICKPROF_NO_INSTRUMENT bool tickprof_has_triggered(void) {
  return static_cast<const volatile bool&>(watch().fired);
}
