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
  uint64_t start;
};

constexpr uint32_t kMaxOpenCalls = 8;

struct Watch {
  Plan plan;
  bool calibrating;
  bool waiting;
  bool fired;
  uint16_t mode;           ///< What the recording was started with.
  uint32_t blocks_before;  ///< Worked out at the start, since a probe must not call a division.
  uint32_t last_time;
  uint64_t clock;  ///< Ticks since the start, and then since the trigger.
  OpenCall open[kMaxOpenCalls];
};

Watch watches[TICKPROF_CORES];

TICKPROF_INLINE Watch& watch() { return watches[TICKPROF_CORES > 1 ? port::core() : 0]; }

/// Records read the counter too, so the clock cannot just add up the calls' ticks.
TICKPROF_INLINE void advance_clock(Watch& w, const State& s, uint32_t ticks) {
  const uint32_t now = counter::time_of(s.now);
  w.clock += (uint64_t{now - ticks - w.last_time} + ticks) << divider_log2(s);
  w.last_time = now;
}

TICKPROF_HOT void skip_time(State& s, uint32_t ticks) {
  sync_position(s, ticks);
  close_block(s);
}

/// It counts as lost, unless the trigger finds that nothing before it was sent.
TICKPROF_HOT void skip_call(State& s, uint32_t ticks) {
  s.mark -= 4;
  skip_time(s, ticks);
}

/// Marks the log, and gives up what is older than the part to keep.
TICKPROF_HOT void fire(Watch& w, State& s, uint32_t ticks) {
  format::Position& now = position(s);
  const bool may_discard = s.sending != format::kBlockFrame;
  if (w.waiting && w.plan.percent_before == 0 && may_discard) {
    skip_time(s, ticks);
    ticks = 0;
    if (s.unsent == 0 || w.mode != TICKPROF_STREAM) {
      now.sequence = 0;
      now.events_low = 0;
      now.events_high = 0;
      s.unsent = 0;
    }
  }
  append_record(format::record_word(format::kTrigger, 0), nullptr, ticks);
  w.fired = true;
  if (!w.waiting) {
    return;
  }
  w.waiting = false;
  w.clock = 0;
  if (w.mode != TICKPROF_STREAM && w.plan.percent_before < TICKPROF_STOP_AT_TRIGGER) {
    if (may_discard && now.sequence - s.unsent > w.blocks_before) {
      s.unsent = now.sequence - w.blocks_before;
    }
    s.buffer->mode = TICKPROF_STREAM;
  }
}

/// Returns whether this is the exit of a call that took too long.
TICKPROF_HOT bool is_overrun(Watch& w, State& s, format::CallKind kind) {
  const uint32_t context = port::context();
  const uint32_t task = context == 0 ? position(s).task : 0;
  OpenCall* spare = nullptr;
  for (OpenCall& call : w.open) {
    if (call.depth == 0) {
      spare = &call;
    } else if (call.context == context && call.task == task) {
      call.depth += kind == format::kEntry ? 1 : ~0U;
      return call.depth == 0 && w.clock - call.start > w.plan.max_call_ticks;
    }
  }
  if (spare != nullptr && kind == format::kEntry) {
    spare->depth = 1;
    spare->context = context;
    spare->task = task;
    spare->start = w.clock;
  }
  return false;
}

/// Whether the next event might find no room, in a buffer that is to keep what it has.
TICKPROF_INLINE bool is_full(const Watch& w, State& s) {
  constexpr uint32_t kRoomForAnEvent = 4;
  return w.plan.has_trigger && w.mode != TICKPROF_STREAM &&
         (s.cursor == nullptr || s.cursor + kRoomForAnEvent > s.block + s.buffer->block_words) &&
         position(s).sequence - s.unsent >= s.buffer->blocks;
}

TICKPROF_INLINE void watch_and_log(uint32_t address, format::CallKind kind, uint32_t ticks) {
  State& s = state();
  Watch& w = watch();
  const Plan& plan = w.plan;
  advance_clock(w, s, ticks);
  const uint32_t entered = kind == format::kEntry ? address | 1 : 2;
  if (!w.waiting) {
    append_call(address, kind, ticks);
    if (!w.calibrating && (entered == plan.stop_on_entry ||
                           (plan.max_ticks != 0 && w.clock > plan.max_ticks) || is_full(w, s))) {
      tickprof_stop();
    }
    return;
  }

  if (entered == plan.on_entry) {
    fire(w, s, ticks);
    append_call(address, kind, 0);
  } else {
    plan.percent_before != 0 ? append_call(address, kind, ticks) : skip_call(s, ticks);
    if ((address | 1) != plan.on_duration || !is_overrun(w, s, kind)) {
      return;
    }
    fire(w, s, 0);
  }
  if (plan.percent_before >= TICKPROF_STOP_AT_TRIGGER) {
    tickprof_stop();
  }
}

TICKPROF_HOT void watch_call(uint32_t address, Cause cause, uint32_t ticks, port::Mask before) {
  watch_and_log(address, kind_of(cause), ticks);
  port::unmask(before);
}

/// Any mode but a stream is a ring while it waits, and a ring keeps and gives up whole blocks.
TICKPROF_INLINE void divide_finer(format::BufferHeader& buffer) {
  constexpr uint32_t kLeastBlockWords = 21;
  while (buffer.blocks < 4 && buffer.block_words >= 2 * kLeastBlockWords) {
    buffer.blocks *= 2;
    buffer.block_words /= 2;
  }
  buffer.check = format::buffer_check(buffer);
}

TICKPROF_NO_INSTRUMENT uint32_t notify(Notice notice, uint32_t* /*annex*/) {
  State& s = state();
  Watch& w = watch();
  const Plan& plan = w.plan;
  const bool is_armed = plan.has_trigger || plan.stop_on_entry != 0 || plan.max_ticks != 0;
  if (notice == Notice::kCalibrating) {
    w.waiting = false;
    w.fired = false;
    w.calibrating = true;
    if (is_armed && s.handler == log_call) {
      s.handler = watch_call;
      divide_finer(*s.buffer);
    }
  } else if (notice == Notice::kStarted && s.handler == watch_call) {
    w.calibrating = false;
    w.waiting = plan.has_trigger;
    w.mode = s.buffer->mode;
    // The open block is half before the trigger, on average.
    const uint32_t blocks = s.buffer->blocks;
    w.blocks_before =
        blocks / 100 * plan.percent_before + blocks % 100 * plan.percent_before / 100 + 1;
    w.clock = 0;
    w.last_time = counter::time_of(s.now);
    for (OpenCall& call : w.open) {
      static_cast<volatile uint32_t&>(call.depth) = 0;
    }
    if (w.waiting && w.mode != TICKPROF_STREAM) {
      s.buffer->mode = TICKPROF_RING;
    }
  }
  return 0;
}

Extension extension = {notify, nullptr};

TICKPROF_NO_INSTRUMENT Plan& plan() {
  extend(extension);
  return watch().plan;
}

TICKPROF_NO_INSTRUMENT Plan& set_trigger(unsigned percent_before) {
  Plan& own = plan();
  own.has_trigger = true;
  own.percent_before = static_cast<uint8_t>(
      percent_before < TICKPROF_STOP_AT_TRIGGER ? percent_before : TICKPROF_STOP_AT_TRIGGER);
  own.on_entry = 0;
  own.on_duration = 0;
  return own;
}

}  // namespace

TICKPROF_NO_INSTRUMENT void tickprof_trigger_on_entry(const void* function,
                                                      unsigned percent_before) {
  set_trigger(percent_before).on_entry = port::link_address(function) | 1;
}

TICKPROF_NO_INSTRUMENT void tickprof_trigger_on_duration(const void* function, uint32_t ticks,
                                                         unsigned percent_before) {
  Plan& own = set_trigger(percent_before);
  own.on_duration = port::link_address(function) | 1;
  own.max_call_ticks = ticks;
}

TICKPROF_NO_INSTRUMENT void tickprof_trigger_on_request(unsigned percent_before) {
  set_trigger(percent_before);
}

TICKPROF_NO_INSTRUMENT void tickprof_stop_on_entry(const void* function) {
  plan().stop_on_entry = port::link_address(function) | 1;
}

TICKPROF_NO_INSTRUMENT void tickprof_limit_duration(uint64_t ticks) { plan().max_ticks = ticks; }

TICKPROF_NO_INSTRUMENT void tickprof_trigger_clear(void) {
  const port::Mask before = port::mask();
  if (Watch& w = watch(); w.waiting && state().live == kLiveMagic) {
    // What was a ring while it waited can no longer keep its first events, only its oldest.
    state().buffer->mode = w.mode == TICKPROF_RING ? TICKPROF_RING : TICKPROF_STREAM;
    w.waiting = false;
  }
  Plan& own = set_trigger(0);
  own.has_trigger = false;
  own.stop_on_entry = 0;
  own.max_ticks = 0;
  port::unmask(before);
}

TICKPROF_NO_INSTRUMENT void tickprof_trigger(void) {
  State& s = state();
  Watch& w = watch();
  extend(extension);
  const port::Mask before = port::mask();
  if (admit(s, before, 0)) {
    const bool stops = w.waiting && w.plan.percent_before >= TICKPROF_STOP_AT_TRIGGER;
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
