// Totals on the target: a handler that does to each call what the decoder would do, and logs none.

#include <tickprof/detail/recorder.h>
#include <tickprof/detail/tasks.h>
#include <tickprof/detail/totals_state.h>

namespace tickprof::detail::counting {

Totals all_totals[TICKPROF_CORES];

/// A full table must not make each call search all of it.
constexpr uint32_t kMaxProbes = 32;

TICKPROF_INLINE Row* home_of(const Totals& t, uint32_t address) {
  const uint32_t hash = address * kSpread;
  // Some cores have no long multiply, and the library's could carry probes.
  return t.rows + (TICKPROF_PORT_HAS_TOTALS ? uint64_t{hash} * t.row_count >> 32
                                            : (hash >> 16) * t.row_count >> 16);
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

TICKPROF_INLINE void pass_time(Totals& t, uint32_t ticks) {
  const uint32_t borrow = __builtin_sub_overflow(t.fraction, t.cost_fraction, &t.fraction) ? 1 : 0;
  const int64_t net = int64_t{ticks} - (t.cost + borrow);
  Stack& stack = *t.current;
  stack.clock += net;
  *stack.top->self += net;
}

/// Takes `cost`, in 1/256 of a tick, out of the running function's time.
TICKPROF_HOT static void take_out(Totals& t, int32_t cost) {
  t.owed += cost;
  const int32_t ticks = t.owed >> format::kCostFractionBits;
  t.owed &= (1 << format::kCostFractionBits) - 1;
  t.current->clock -= ticks;
  *t.current->top->self -= ticks;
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
  Frame& frame = *--stack.top;
  frame.self = &row.self;
  frame.address = address;
  frame.start = stack.clock;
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
  if (TICKPROF_UNLIKELY(--row.open != 0) && is_open_below(frame)) {
    row.inner += total;
  } else {
    row.total += total;
  }
}

TICKPROF_INLINE void pop_any(Stack& stack, bool whole) {
  if ((stack.top->address & 1) != 0) {
    pop(stack, whole);
  } else {
    ++stack.top;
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
    spare->outside = 0;
  }
  return spare;
}

TICKPROF_HOT static void return_from_interrupt(Totals& t) {
  Stack& stack = *t.current;
  cut_down_to(stack, stack.bottom);
  t.current = stack.interrupted;
  stack.interrupted = nullptr;
  state().key = kNoKey;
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

TICKPROF_HOT void follow_task(Totals& t) {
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

TICKPROF_INLINE void enter(Totals& t, uint32_t address) {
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
    return;
  }
  Row* row = claim_row(t, address);
  if (row == nullptr) {
    ++t.loss->table_full;
    row = &t.nobody;
  }
  push(stack, *row, address);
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
    row->self += stack.outside;
    stack.outside = 0;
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

TICKPROF_INLINE void take_record(Totals& t, uint32_t first) {
  const uint32_t kind = first >> format::kRecordKindShift & 0xFF;
  if (kind == format::kTaskSwitch) {
    follow_task(t);
  } else if (kind == format::kCallSite) {
    (move_to(t, port::context()) ? *t.current : t.spill).call_site = kCallSiteAhead;
  } else if (kind == format::kInterruptEnter) {
    if (move_to(t, port::context())) {
      t.current->announced = is_in_interrupt(t) ? 1 : 0;
    }
    state().key = kNoKey;
  } else if (kind == format::kInterruptLeave && is_in_interrupt(t) &&
             t.current->exception == port::context()) {
    return_from_interrupt(t);
  }
}

/// The buffer's 64-bit time is brought up to date long before the counter's 32 bits run out.
constexpr uint32_t kMaxUnsynced = 1U << 30;

/// Sets count_common_call() up, and lets the time since the event's reading count for nobody.
/// Nothing that takes more or less time may follow.
TICKPROF_HOT static __attribute__((noinline)) void end_rare(Totals& t, uint32_t& discarded,
                                                            port::Mask before) {
  State& s = state();
  const Stack& stack = *t.current;
  t.last_return = ends_with_its_calls(stack) ? stack.bottom : nullptr;
  t.ticks_left = (stack.excess | stack.call_site) == 0 ? kMaxUnsynced : 0;
  take_out(t, t.rare_cost);
  sync_position(s, 0);
  discarded += read_ticks(s);
  port::unmask(before);
}

TICKPROF_HOT void count_rare_call(uint32_t address, Cause cause, uint32_t ticks,
                                  port::Mask before) {
  State& s = state();
  Totals& t = totals();
  const bool is_record = cause == kDroppedRecord;
  const bool is_unchecked = (cause & kUnchecked) != 0;
  const uint32_t context = port::context();
  sync_position(s, ticks);
  // A context in which a function returns was running before; an entry may have just begun one.
  bool has_stack = kind_of(cause) == format::kExit && move_to(t, context);
  pass_time(t, ticks);
  take_out(t, is_unchecked ? t.unchecked_cost : 0);
  if (is_record) {
    take_record(t, address);
  } else {
    const bool is_entry = kind_of(cause) == format::kEntry;
    has_stack = is_entry ? move_to(t, context) : has_stack;
    s.key = !has_stack || port::is_unmaskable(context) ? kNoKey : key_of(address, context);
    if (has_stack) {
      is_entry ? enter(t, address | 1) : leave(t, address | 1);
    } else if (is_entry) {
      t.loss->no_stack += is_new_call(t.spill, address | 1) ? 1 : 0;
    } else {
      t.spill.call_site = 0;
    }
  }
  if (t.forced_rare != 0 && --t.forced_rare == 0) {
    s.handler = count_common_call;
  }
  end_rare(t, t.discarded[is_unchecked ? 1 : 0], before);
}

TICKPROF_HOT void end_interrupt(port::Mask before) {
  Totals& t = totals();
  return_from_interrupt(t);
  end_rare(t, t.discarded[0], before);
}

#if !TICKPROF_PORT_HAS_TOTALS
TICKPROF_HOT void count_common_call(uint32_t address, Cause cause, uint32_t ticks,
                                    port::Mask before) {
  Totals& t = totals();
  Stack& stack = *t.current;
  const uint32_t odd = address | (port::kCodeAddressesAreOdd ? 0 : 1);
  Row* row = cause == format::kEntry ? home_of(t, odd) : nullptr;
  if (row != nullptr && TICKPROF_UNLIKELY(row->address != odd) && row + 1 != t.rows + t.row_count) {
    ++row;
  }
  const bool is_common = row != nullptr ? row->address == odd && stack.top != stack.last
                                        : cause == format::kExit && stack.top->address == odd;
  if (TICKPROF_UNLIKELY(!is_common || ticks >= t.ticks_left)) {
    count_rare_call(address, cause, ticks, before);
    return;
  }
  t.ticks_left -= ticks;
  pass_time(t, ticks);
  if (row != nullptr) {
    push(stack, *row, odd);
  } else {
    pop(stack, true);
    if (TICKPROF_UNLIKELY(stack.top == t.last_return)) {
      end_interrupt(before);
      return;
    }
  }
  port::unmask(before);
}
#endif

}  // namespace tickprof::detail::counting
