// Totals on the target: a sink that does to each call what the decoder would do, and logs none.

#include "../core/recorder.h"
#include "tasks.h"
#include "totals_state.h"
#include "wide.h"

namespace tickprof::detail::counting {

Totals all_totals[TICKPROF_CORES];

/// A full table must not make each call search all of it.
constexpr uint32_t kMaxProbes = 32;
/// A call that makes fewer holds no loop that is worth a doubt.
constexpr uint32_t kLeastPollingCalls = 16;

TICKPROF_INLINE Row* home_of(const Totals& t, uint32_t address) {
  // Some cores have no long multiply, and the library's could carry probes.
  return t.rows + ((address * 0x9E3779B1 >> 16) * t.row_count >> 16);
}

TICKPROF_HOT Row* find_row(const Totals& t, uint32_t address) {
  Row* row = home_of(t, address);
  for (uint32_t probes = 0; probes < kMaxProbes; ++probes) {
    if (row->address == address || row->address == 0) {
      return row;
    }
    row = row + 1 != t.rows + t.row_count ? row + 1 : t.rows;
  }
  return nullptr;
}

TICKPROF_HOT static Row* claim_row(Totals& t, uint32_t address) {
  Row* row = find_row(t, address);
  if (row != nullptr && row->address == 0) {
    row->address = address;
    row->min = INT64_MAX;
    row->max = INT64_MIN;
    row->first = format::record_word(format::kTotals, kRowWords - 1);
  }
  return row;
}

TICKPROF_HOT __attribute__((noinline)) static int64_t at_first_rate(Totals& t, int64_t ticks) {
  const auto size = static_cast<uint32_t>(ticks < 0 ? -ticks : ticks);
  const uint64_t part = wide_product(size, static_cast<uint32_t>(t.scale)) + t.scaled_fraction;
  t.scaled_fraction = static_cast<uint32_t>(part);
  const auto scaled =
      static_cast<int64_t>(wide_product(size, static_cast<uint32_t>(t.scale >> 32)) + (part >> 32));
  return ticks < 0 ? -scaled : scaled;
}

TICKPROF_INLINE void pass_time(Totals& t, uint32_t ticks, int32_t cost) {
  t.owed += cost;
  int64_t net = int64_t{ticks} - (t.owed >> format::kCostFractionBits);
  t.owed &= (1 << format::kCostFractionBits) - 1;
  int64_t all = int64_t{ticks} + t.owed_to_clock;
  if (TICKPROF_UNLIKELY(t.scale != 0)) {
    const int64_t probes = at_first_rate(t, all - net);
    net = at_first_rate(t, net);
    all = net + probes;
  }
  t.loss->clock += all;
  Stack& stack = *t.current;
  stack.clock += net;
  *stack.top->self += net;
}

TICKPROF_HOT static bool is_open_below(const Frame* frame) {
  const uint32_t address = frame->address;
  while ((++frame)->address != 0) {
    if (frame->address == address) {
      return true;
    }
  }
  return false;
}

TICKPROF_INLINE void push(Stack& stack, Row& row, uint32_t address) {
  ++row.calls;
  ++row.open;
  row.cut |= uint32_t{stack.place} << format::kPlacesShift;
  Frame& frame = *--stack.top;
  frame.self = &row.self;
  frame.address = address;
  frame.start = stack.clock;
  frame.calls = 0;
}

/// A loop that polls ends by the clock, probes or not, and nothing here can tell it from work. So a
/// call is noted if the probes of its callees are more than a fifth of it, as the decoder does.
TICKPROF_HOT __attribute__((noinline)) static void weigh_probes(Row& row, uint32_t calls,
                                                                int64_t total) {
  constexpr unsigned kFourPairsOfEventsLog2 = 3;
  const int32_t cost = totals().whole_cost;
  const auto probes = static_cast<int64_t>(wide_product(calls, cost) >>
                                           (format::kCostFractionBits - kFourPairsOfEventsLog2));
  if (cost != 0 && (probes > total || calls == UINT32_MAX)) {
    row.open |= uint32_t{format::kFullOfProbes} << format::kTraitsShift;
  }
}

TICKPROF_INLINE void add_calls(Frame& frame, uint32_t calls) {
  uint32_t sum = 0;
  frame.calls = __builtin_add_overflow(frame.calls, calls, &sum) ? UINT32_MAX : sum;
}

TICKPROF_INLINE void pop(Stack& stack, bool whole) {
  const Frame* frame = stack.top++;
  Row& row = *reinterpret_cast<Row*>(reinterpret_cast<char*>(frame->self) - offsetof(Row, self));
  const int64_t total = stack.clock - frame->start;
  if (whole) {
    if (TICKPROF_UNLIKELY(total < row.min)) {
      row.min = total;
    }
    if (TICKPROF_UNLIKELY(total > row.max)) {
      row.max = total;
    }
  } else {
    ++row.cut;
    row.inner -= total;
  }
  uint32_t calls = frame->calls;
  if (TICKPROF_UNLIKELY(calls >= kLeastPollingCalls)) {
    weigh_probes(row, calls, total);
    calls -= calls == UINT32_MAX ? 1 : 0;
  }
  add_calls(*stack.top, calls + 1);
  if (TICKPROF_UNLIKELY(--row.open << (32 - format::kTraitsShift) != 0) && is_open_below(frame)) {
    row.inner += total;
  } else {
    row.total += total;
  }
}

TICKPROF_INLINE void pop_any(Stack& stack, bool whole) {
  if ((stack.top->address & 1) != 0) {
    pop(stack, whole);
  } else {
    const uint32_t calls = stack.top++->calls;
    add_calls(*stack.top, calls);
  }
}

TICKPROF_INLINE bool is_frame_of(const Frame& frame, uint32_t address) {
  return frame.address == address || frame.address == ~address;
}

TICKPROF_HOT void cut_down_to(Stack& stack, const Frame* frame) {
  stack.call_site = 0;
  while (stack.top != frame) {
    pop_any(stack, false);
  }
}

/// Closes the calls that longjmp or an exception skips on its way to that stack pointer.
TICKPROF_INLINE void cut_below(Stack& stack, uint32_t stack_pointer) {
  const Frame* frame = stack.top;
  while (frame != stack.bottom && frame->stack_pointer < stack_pointer) {
    ++frame;
  }
  stack.excess = frame != stack.top ? 0 : stack.excess;
  cut_down_to(stack, frame);
}

TICKPROF_INLINE format::Place place_of(uint32_t exception, uint32_t task) {
  bool is_idle = task >= format::kIdleTask;
  for (const TaskState& each : task_states) {
    is_idle = is_idle || each.idle == task;
  }
  return exception != 0 ? format::kInInterrupt
         : task == 0    ? format::kInMain
         : is_idle      ? format::kInIdleTask
                        : format::kInTask;
}

/// The stack that this context had, else one that was never used, else any that is idle.
TICKPROF_HOT static Stack* stack_for(Totals& t, uint32_t exception, uint32_t task) {
  Stack* spare = &t.spill;
  for (Stack* each = t.stacks; each != t.stacks + t.stack_count; ++each) {
    if (each->used != 0 && each->exception == exception && each->task == task) {
      return each;
    }
    const bool is_idle = each->top == each->bottom && each->excess == 0 && each->call_site == 0 &&
                         each->interrupted == nullptr && each != t.thread;
    if (is_idle && (spare == &t.spill || each->used < spare->used)) {
      spare = each;
    }
  }
  if (spare != &t.spill) {
    t.retired += spare->exception == 0 ? spare->clock : 0;
    spare->used = 1;
    spare->exception = exception;
    spare->task = task;
    spare->clock = 0;
    spare->bottom->calls = 0;
    publish_outside(t, *spare);
    spare->place = place_of(exception, task);
    // A dump shows the first stack's, which is that of a superloop.
    spare->bottom->self = spare->place == format::kInIdleTask ? &t.loss->idle_outside
                          : spare == t.stacks                 ? &t.loss->outside
                                                              : &spare->outside;
  }
  return spare;
}

TICKPROF_HOT static void return_from_interrupt(Totals& t) {
  Stack& stack = *t.current;
  cut_down_to(stack, stack.bottom);
  t.current = stack.interrupted;
  stack.interrupted = nullptr;
}

TICKPROF_INLINE bool is_in_interrupt(const Totals& t) { return t.current != t.thread; }

/// Returns false if this interrupt has no stack.
TICKPROF_HOT static bool move_to(Totals& t, uint32_t exception) {
  const Stack* level = t.current;
  while (level != t.thread && level->exception != exception) {
    level = level->interrupted;
  }
  if (level != t.thread || exception == 0) {
    while (t.current != level) {
      return_from_interrupt(t);
    }
    return true;
  }
  Stack* stack = stack_for(t, exception, 0);
  if (stack == &t.spill) {
    return false;
  }
  stack->interrupted = t.current;
  stack->announced = 0;
  t.current = stack;
  return true;
}

TICKPROF_HOT static void release(Stack& stack) {
  cut_down_to(stack, stack.bottom);
  stack.excess = 0;
  stack.used = 0;
  stack.deleted = 0;
}

TICKPROF_NO_INSTRUMENT void forget_task(Totals& t, uint32_t task) {
  for (Stack* each = t.stacks; each != t.stacks + t.stack_count; ++each) {
    if (each->used != 0 && each->exception == 0 && each->task == task) {
      each->deleted = 1;
      if (each != t.thread) {
        release(*each);
      }
    }
  }
}

/// So that a dump has it. An exit without an entry may yet take it back.
TICKPROF_INLINE void lend_outside(Totals& t, Stack& stack) {
  t.loss->more_outside += stack.outside;
  stack.bottom->start += stack.outside;
  stack.outside = 0;
}

TICKPROF_HOT void follow_task(Totals& t) {
  if (t.thread != nullptr && t.thread != &t.spill) {
    lend_outside(t, *t.thread);
  }
  if (t.thread != nullptr && t.thread->deleted != 0) {
    release(*t.thread);
  }
  Stack** link = &t.current;
  while (*link != t.thread) {
    link = &(*link)->interrupted;
  }
  t.thread = nullptr;
  t.thread = stack_for(t, 0, task_state().running);
  *link = t.thread;
}

/// Takes note of an entry. False for a callee's own, inside the probes of its call site.
TICKPROF_INLINE bool is_new_call(Stack& stack, uint32_t address) {
  const uint32_t before = stack.call_site;
  stack.call_site = before == kCallSiteAhead ? address : 0;
  return before != address;
}

/// For the decoder, which thereby tells a callback from a handler that nobody has announced.
TICKPROF_INLINE void note_mask(const Stack& stack, Row& row, uint32_t mask_bit) {
  if (kMaskBit != 0 && stack.exception == 0) {
    const bool is_masked = (mask_bit != 0) == (kMaskBit == format::kSetIfMasked);
    row.open |= uint32_t{is_masked ? format::kBeganMasked : format::kBeganUnmasked}
                << format::kTraitsShift;
  }
}

TICKPROF_INLINE void enter(Totals& t, uint32_t address, uint32_t mask_bit) {
  Stack& stack = *t.current;
  const bool is_new = is_new_call(stack, address);
  if (TICKPROF_UNLIKELY(stack.top == stack.last)) {
    ++stack.excess;
    (&stack == &t.spill ? t.loss->no_stack : t.loss->too_deep) += is_new ? 1 : 0;
    return;
  }
  if (!is_new) {
    Frame* own = --stack.top;
    own->address = ~address;
    own->self = own[1].self;
    own->calls = 0;
    own->stack_pointer = t.stack_pointer;
    return;
  }
  Row* row = home_of(t, address);
  if (TICKPROF_UNLIKELY(row->address != address) && (row = claim_row(t, address)) == nullptr) {
    ++t.loss->table_full;
    row = &t.nobody;
  }
  push(stack, *row, address);
  note_mask(stack, *row, mask_bit);
  stack.top->stack_pointer = t.stack_pointer;
}

/// What all tasks have run for, or this interrupt.
TICKPROF_INLINE int64_t time_of_its_kind(const Totals& t, const Stack& stack) {
  if (stack.exception != 0) {
    return stack.clock;
  }
  int64_t ticks = t.retired;
  for (const Stack* each = t.stacks; each != t.stacks + t.stack_count; ++each) {
    ticks += each->exception == 0 && each->clock > 0 ? each->clock : 0;
  }
  return ticks;
}

/// An exit after longjmp, or of a call that began before the recording.
TICKPROF_HOT static void leave_out_of_order(Totals& t, uint32_t address) {
  Stack& stack = *t.current;
  const Frame* frame = stack.top;
  while (frame != stack.bottom && !is_frame_of(*frame, address)) {
    ++frame;
  }
  t.loss->out_of_order += frame != stack.top ? 1 : 0;
  cut_down_to(stack, frame);
  if (frame != stack.bottom) {
    pop_any(stack, true);
  } else if (Row* row = claim_row(t, address)) {
    row->self += take_outside(t, stack);
    if (frame->calls >= kLeastPollingCalls) {
      weigh_probes(*row, frame->calls, stack.clock);
    }
    row->cut |= uint32_t{stack.place} << format::kPlacesShift;
    // The row's calls so far may be other tasks', or this call's own recursion.
    if (t.unmatched_stack != &stack || t.unmatched_row != row) {
      const int64_t others = time_of_its_kind(t, stack) - stack.clock;
      t.unmatched_stack = &stack;
      t.unmatched_row = row;
      t.unmatched_base = row->total < others ? row->total : others;
    }
    const int64_t total = t.unmatched_base + stack.clock;
    if (total > row->total) {
      row->inner -= total - row->total;
      row->total = total;
    }
  }
}

/// True of an interrupt that has not said when it enters and leaves.
TICKPROF_INLINE bool ends_with_its_calls(const Stack& stack) {
  return stack.interrupted != nullptr && stack.announced == 0;
}

TICKPROF_INLINE void leave(Totals& t, uint32_t address) {
  Stack& stack = *t.current;
  stack.call_site = 0;
  if (TICKPROF_UNLIKELY(stack.excess != 0)) {
    --stack.excess;
  } else if (TICKPROF_UNLIKELY(!is_frame_of(*stack.top, address))) {
    leave_out_of_order(t, address);
  } else {
    pop_any(stack, true);
  }
  if (TICKPROF_UNLIKELY(ends_with_its_calls(stack)) && stack.top == stack.bottom &&
      stack.excess == 0) {
    return_from_interrupt(t);
  }
}

/// `position` keeps the first rate, in which all figures are.
TICKPROF_NO_INSTRUMENT static void change_clock(Totals& t, uint32_t pace) {
  uint32_t& rate = position(state()).rate;
  t.first_rate = t.first_rate != 0 ? t.first_rate : rate;
  if (rate != 0) {
    t.scale = rate != t.first_rate ? wide_quotient(uint64_t{t.first_rate} << 32, rate) : 0;
  }
  rate = t.first_rate;
  const auto paced = [&](int32_t cost) TICKPROF_NO_INSTRUMENT {
    return format::has_pace_changed(pace) && cost > 0
               ? static_cast<int32_t>(wide_quotient(wide_product(cost, pace & 0xFFFF), pace >> 16))
               : cost;
  };
  t.costs.call = paced(t.first_costs.call);
  t.costs.moved_call = paced(t.first_costs.moved_call);
  t.costs.record = paced(t.first_costs.record);
  const int32_t whole = paced(first_whole_cost());
  t.whole_cost = t.scale != 0 ? static_cast<int32_t>(at_first_rate(t, whole)) : whole;
}

/// The time since the event's reading counts for nobody, so this must come last.
TICKPROF_INLINE void discard_own_time(Totals& t) {
  const uint32_t ticks = read_ticks(state());
  t.discarded += ticks;
  t.owed_to_clock = ticks;
}

TICKPROF_HOT static void count_record(uint32_t first, const uint32_t* payload, uint32_t ticks) {
  Totals& t = totals();
  const uint32_t kind = first >> format::kRecordKindShift & 0xFF;
  t.owed = kind == format::kTrigger ? 0 : t.owed;
  if (kind == format::kPace) {
    change_clock(t, payload[0]);
  } else {
    pass_time(t, ticks, t.costs.record);
  }
  // A trigger may have kept earlier switches from this sink.
  if (kind == format::kTaskSwitch || kind == format::kTrigger) {
    follow_task(t);
  } else if (kind == format::kCallSite) {
    (move_to(t, port::context()) ? *t.current : t.spill).call_site = kCallSiteAhead;
  } else if (kind == format::kJump || kind == format::kLanding) {
    if (move_to(t, port::context())) {
      cut_below(*t.current, payload[1]);
    }
  } else if (kind == format::kInterruptEnter) {
    if (move_to(t, port::context())) {
      t.current->announced = is_in_interrupt(t) ? 1 : 0;
    }
  } else if (kind == format::kInterruptLeave && is_in_interrupt(t) &&
             t.current->exception == port::context()) {
    return_from_interrupt(t);
  }
  discard_own_time(t);
}

TICKPROF_INLINE bool has_stack(Totals& t, uint32_t context) {
  return !TICKPROF_UNLIKELY(t.current->exception != context) || move_to(t, context);
}

TICKPROF_HOT static void count_call(uint32_t function, format::CallKind kind, uint32_t ticks) {
  Totals& t = totals();
  const uint32_t context = port::context();
  const bool moved = move_key(state(), function, context);
  const int32_t cost = moved ? t.costs.moved_call : t.costs.call;
  t.stack_pointer = hooks::stack_pointer() + t.sink_depths[moved ? 1 : 0];
  const uint32_t mask_bit = function & 1;
  function |= 1;
  // A context in which a function returns was running before; an entry may have just begun one.
  if (kind == format::kExit) {
    const bool is_counted = has_stack(t, context);
    pass_time(t, ticks, cost);
    if (is_counted) {
      leave(t, function);
    } else {
      t.spill.call_site = 0;
    }
  } else {
    pass_time(t, ticks, cost);
    if (has_stack(t, context)) {
      enter(t, function, mask_bit);
    } else {
      t.loss->no_stack += is_new_call(t.spill, function) ? 1 : 0;
    }
  }
  discard_own_time(t);
}

Sink counting_sink = {count_call, count_record};

}  // namespace tickprof::detail::counting
