// Starting a recording of totals, and reading its table on the target.

#include "../core/calibration.h"
#include "../core/feature.h"
#include "counted.h"
#include "totals_state.h"

using namespace tickprof;
using namespace tickprof::detail;
using namespace tickprof::detail::counting;

namespace {

TICKPROF_NO_INSTRUMENT void reset(Totals& t, uint32_t* annex) {
  t.loss = reinterpret_cast<format::TotalsLossRecord*>(annex);
  t.loss->first = format::record_word(format::kTotalsLoss, kLossWords - 1);
  t.rows = reinterpret_cast<Row*>(annex + kLossWords);
  clear(&t.loss->outside, annex + kLossWords);
  t.scale = 0;
  t.owed = 0;
  t.owed_to_clock = 0;
  auto* frames = reinterpret_cast<Frame*>(t.stacks + t.stack_count);
  for (uint32_t i = 0; i <= t.stack_count; ++i) {
    const bool is_spill = i == t.stack_count;
    Stack& stack = is_spill ? t.spill : t.stacks[i];
    clear(&stack, &stack + 1);
    stack.bottom = is_spill ? &t.spill_frame : frames + size_t{i} * (t.depth + 1) + t.depth;
    stack.top = stack.bottom;
    stack.last = stack.bottom - (is_spill ? 0 : t.depth);
    stack.bottom->self = &stack.outside;
    stack.bottom->address = 0;
    stack.bottom->start = 0;
    stack.bottom->calls = 0;
  }
  t.retired = 0;
  t.unmatched_row = nullptr;
  t.thread = nullptr;
  t.current = nullptr;
  follow_task(t);
}

TICKPROF_NO_INSTRUMENT uint32_t words_for_table(uint32_t /*buffer_words*/) {
  const Totals& t = totals();
  return t.starting ? kLossWords + t.planned_rows * kRowWords : 0;
}

TICKPROF_NO_INSTRUMENT void prepare_table(Annex annex) {
  Totals& t = totals();
  t.rows = nullptr;
  of_this_core(counting_terms).owed = t.starting ? &t.owed : nullptr;
  if (t.starting) {
    divert(counting_sink);
    t.row_count = t.planned_rows;
    t.stacks = t.planned_stacks;
    t.stack_count = t.planned_contexts;
    t.depth = t.planned_depth;
    clear(annex.words, annex.words + annex.size);
    reset(t, annex.words);
  }
}

/// What the sink sees of a subject's time, in 1/256 of a tick.
TICKPROF_NO_INSTRUMENT int32_t seen_of(Subject subject, Meets condition) {
  totals().discarded = 0;
  const uint32_t ticks = whole(time_calls(subject, condition));
  return static_cast<int32_t>((ticks - totals().discarded)
                              << (format::kCostFractionBits - kRoundsLog2));
}

/// Leaves in Totals::stack_pointer by how much the sink has put its caller's too low.
TICKPROF_NO_INSTRUMENT __attribute__((noinline)) void* depth_subject(void* self) {
  __cyg_profile_func_enter(self, nullptr);
  totals().stack_pointer = hooks::stack_pointer() - totals().stack_pointer;
  return self;
}

TICKPROF_NO_INSTRUMENT void calibrate_sink() {
  if (Totals& t = totals(); t.starting) {
    time_calls(depth_subject);
    t.sink_depths[0] += t.stack_pointer;
    time_calls(depth_subject, Meets::kNewPlace);
    t.sink_depths[1] += t.stack_pointer;
    const int32_t entry = seen_of(subjects().entry, Meets::kNothing);
    const int32_t call =
        (seen_of(subjects().probed, Meets::kNothing) - seen_of(plain_subject, Meets::kNothing)) / 2;
    t.first_costs.call = t.costs.call = call;
    t.first_costs.moved_call = t.costs.moved_call =
        call + seen_of(subjects().entry, Meets::kNewPlace) - entry;
    t.first_costs.record = t.costs.record = call + seen_of(value_subject, Meets::kNothing) - entry;
  }
}

TICKPROF_NO_INSTRUMENT void start_counting(Annex annex) {
  if (Totals& t = totals(); t.starting) {
    reset(t, annex.words);
    t.first_rate = position(state()).rate;
    t.whole_cost = first_whole_cost();
    read_ticks(state());
  }
}

TICKPROF_NO_INSTRUMENT void stop_counting() {
  if (Totals& t = totals(); t.rows != nullptr) {
    tickprof_heartbeat();
    for (uint32_t i = 0; i < t.stack_count; ++i) {
      cut_down_to(t.stacks[i], t.stacks[i].bottom);
      publish_outside(t, t.stacks[i]);
    }
  }
}

TICKPROF_NO_INSTRUMENT void forget_deleted(uint32_t task) {
  if (Totals& t = totals(); t.rows != nullptr) {
    forget_task(t, task);
  }
}

Feature counting_totals = {.annex_words = words_for_table,
                           .prepare = prepare_table,
                           .calibrate = calibrate_sink,
                           .started = start_counting,
                           .stopping = stop_counting,
                           .task_deleted = forget_deleted};

TICKPROF_NO_INSTRUMENT bool read_row(const Row* row, tickprof_totals* out) {
  const auto positive = [](int64_t ticks) TICKPROF_NO_INSTRUMENT {
    return static_cast<uint64_t>(ticks > 0 ? ticks : 0) << divider_log2(state());
  };
  const port::Mask before = port::mask();
  const bool is_used = row != nullptr && row->address != 0;
  if (is_used) {
    out->address = row->address;
    out->calls = row->calls;
    out->self_ticks = positive(row->self);
    out->total_ticks = positive(row->total);
    out->min_ticks = row->min <= row->max ? positive(row->min) : 0;
    out->max_ticks = positive(row->max);
  }
  port::unmask(before);
  return is_used;
}

}  // namespace

TICKPROF_NO_INSTRUMENT bool tickprof_start_totals(void* buffer, size_t size, unsigned contexts,
                                                  unsigned depth) {
  constexpr unsigned kMost = 0x3FFF;
  constexpr size_t kFixedBytes = 256 + (3 + kLossWords) * 4;
  if (contexts - 1 >= kMost / 8 || depth - 1 >= kMost) {
    return false;
  }
  const size_t stack_bytes = contexts * (sizeof(Stack) + (size_t{depth} + 1) * sizeof(Frame));
  if (size < kFixedBytes + sizeof(Row) + stack_bytes) {
    return false;
  }
  const size_t front = (size - stack_bytes) / 4 * 4;
  const size_t rows = (front - kFixedBytes) / sizeof(Row);
  Totals& t = totals();
  t.planned_rows = static_cast<uint32_t>(rows < kMaxRows ? rows : kMaxRows);
  t.planned_stacks = reinterpret_cast<Stack*>(static_cast<char*>(buffer) + front);
  t.planned_contexts = contexts;
  t.planned_depth = depth;
  attach(counting_totals);
  t.starting = of_this_core(counting_terms).starts_totals = true;
  // Other features may want some of the annex too.
  bool started = false;
  for (; t.planned_rows != 0 && !started; t.planned_rows -= started ? 0 : 1) {
    started = tickprof_start(buffer, front, TICKPROF_UNTIL_FULL);
  }
  t.starting = of_this_core(counting_terms).starts_totals = false;
  return started;
}

TICKPROF_NO_INSTRUMENT bool tickprof_totals_of(const void* function, tickprof_totals* figures) {
  const Totals& t = totals();
  const uint32_t address = port::link_address(function) | 1;
  return t.rows != nullptr && read_row(find_row(t, address), figures) &&
         figures->address == address;
}

TICKPROF_NO_INSTRUMENT bool tickprof_totals_next(size_t* position, tickprof_totals* figures) {
  const Totals& t = totals();
  while (t.rows != nullptr && *position < t.row_count) {
    if (read_row(&t.rows[(*position)++], figures)) {
      return true;
    }
  }
  return false;
}

TICKPROF_NO_INSTRUMENT uint64_t tickprof_totals_lost_calls(void) {
  const Totals& t = totals();
  const port::Mask before = port::mask();
  const uint64_t lost =
      t.rows != nullptr ? t.loss->table_full + t.loss->too_deep + t.loss->no_stack : 0;
  port::unmask(before);
  return lost;
}
