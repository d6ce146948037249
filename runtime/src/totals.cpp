// Starting a recording of totals, and reading its table on the target.

#include <tickprof/detail/extension.h>
#include <tickprof/detail/recorder.h>
#include <tickprof/detail/totals_state.h>

using namespace tickprof;
using namespace tickprof::detail;
using namespace tickprof::detail::counting;

namespace {

TICKPROF_NO_INSTRUMENT void reset(Totals& t, uint32_t* annex) {
  t.loss = reinterpret_cast<format::TotalsLossRecord*>(annex);
  t.loss->first = format::record_word(format::kTotalsLoss, kLossWords - 1);
  t.rows = reinterpret_cast<Row*>(annex + kLossWords);
  t.first_self = &t.rows->self;
  t.ticks_left = 0;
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
  }
  t.retired = 0;
  t.unmatched_row = nullptr;
  t.thread = nullptr;
  t.current = nullptr;
  follow_task(t);
}

TICKPROF_INLINE void take_costs(Totals& t, const format::Session& session) {
  constexpr unsigned kToMean = format::kCostFractionBits - kCalibrationRoundsLog2;
  constexpr unsigned kWiden = format::kCostFractionBits - format::kShortCostFractionBits;
  const uint32_t cost = static_cast<int32_t>(session.probe_cost) > 0 ? session.probe_cost : 0;
  t.cost = cost >> format::kCostFractionBits;
  t.cost_fraction = cost << (32 - format::kCostFractionBits);
  // Both events of the first trial's calls were rare, and the entry of the other's.
  t.rare_cost = static_cast<int32_t>(session.block_cost - (t.discarded[0] << kToMean)) / 2;
  t.unchecked_cost =
      static_cast<int32_t>((session.where_cost << kWiden) - (t.discarded[1] << kToMean)) -
      t.rare_cost;
}

TICKPROF_NO_INSTRUMENT uint32_t notify(Notice notice, uint32_t* annex) {
  State& s = state();
  Totals& t = totals();
  const bool is_ours = notice >= Notice::kPlanning && notice <= Notice::kStarted
                           ? t.starting
                           : s.handler == count_common_call;
  if (!is_ours) {
    t.rows = notice == Notice::kStarted ? nullptr : t.rows;
    return 0;
  }
  if (notice == Notice::kCalibrating) {
    s.buffer->mode = kModeWithoutBlocks;
    s.handler = count_rare_call;
    t.forced_rare = 2 << kCalibrationRoundsLog2;
    t.discarded[0] = 0;
    t.discarded[1] = 0;
    t.row_count = t.planned_rows;
    t.stacks = t.planned_stacks;
    t.stack_count = t.planned_contexts;
    t.depth = t.planned_depth;
    clear(annex, annex + kLossWords + size_t{t.row_count} * kRowWords);
    reset(t, annex);
  } else if (notice == Notice::kStarted) {
    take_costs(t, s.buffer->session);
    reset(t, annex);
  } else if (notice == Notice::kTaskDeleted) {
    forget_task(t, *annex);
  } else if (notice == Notice::kStopping) {
    tickprof_heartbeat();
    for (uint32_t i = 0; i < t.stack_count; ++i) {
      cut_down_to(t.stacks[i], t.stacks[i].bottom);
    }
  }
  return kLossWords + (notice == Notice::kPlanning ? t.planned_rows : t.row_count) * kRowWords;
}

Extension extension = {notify, nullptr, false};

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
  extend(extension);
  t.starting = true;
  // Other features may want some of the annex too.
  bool started = false;
  for (; t.planned_rows != 0 && !started; t.planned_rows -= started ? 0 : 1) {
    started = tickprof_start(buffer, front, TICKPROF_UNTIL_FULL);
  }
  t.starting = false;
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
