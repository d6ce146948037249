/// What a recording of totals keeps: a table in the annex, and a stack for each context.
#pragma once

#include <tickprof/totals.h>
#include "../core/state.h"
#include "../format/totals.h"

namespace tickprof::detail::counting {

using format::Ticks;
using Row = format::TotalsRecord;

#pragma pack(push, 4)

struct Frame {
  /// With bit 0 set; 0 in the frame below all calls. Inverted for a callee's own probes inside
  /// those of its call site: that frame is no call.
  uint32_t address;
  Ticks* self;  ///< In the function's row; in the bottom frame, the time with no call open.
  /// On its stack's clock. In the bottom frame, the time with no call open that has been lent to
  /// TotalsLossRecord::more_outside.
  Ticks start;
  uint32_t stack_pointer;  ///< The function's, at its entry probe.
  uint32_t calls;          ///< Those that have ended inside it, at any depth. It saturates.
};

/// The calls of one task or interrupt, on a clock that runs only while it does. Its frames
/// go from the bottom towards lower addresses.
struct Stack {
  Frame* top;
  Ticks clock;
  Frame* last;    ///< As far as `top` may go.
  Ticks outside;  ///< That time, but for the first stack.
  Frame* bottom;
  Stack* interrupted;
  uint32_t exception;
  uint32_t task;
  uint32_t excess;     ///< Open calls beyond `last`.
  uint32_t call_site;  ///< kCallSiteAhead, then the callee's address until the next event; or 0.
  uint8_t announced;
  uint8_t used;
  uint8_t place;    ///< A format::Place.
  uint8_t deleted;  ///< Its task has deleted itself, and runs on until the switch.
};

#pragma pack(pop)

static_assert(TICKPROF_TOTALS_BYTES(1, 1, 1) - TICKPROF_TOTALS_BYTES(0, 0, 0) ==
                  sizeof(Row) + sizeof(Stack) + 2 * sizeof(Frame),
              "TICKPROF_TOTALS_BYTES must have these sizes");

/// Even, and so no function's address.
constexpr uint32_t kCallSiteAhead = 2;

constexpr uint32_t kRowWords = sizeof(Row) / 4;
constexpr uint32_t kLossWords = sizeof(format::TotalsLossRecord) / 4;
constexpr uint32_t kMaxRows = (format::kMaxFrameWords - 3 - kLossWords) / kRowWords;

/// What an event takes outside the sink, whose own time counts for nobody. In 1/256 of a tick.
struct EventCosts {
  int32_t call;
  int32_t moved_call;  ///< In a new page or context.
  int32_t record;
};

struct Totals {
  Stack* current;
  Row* rows;  ///< Null unless the latest recording keeps totals.
  uint32_t row_count;
  EventCosts costs;
  int32_t whole_cost;      ///< Of an ordinary event with the sink, at the first rate.
  int32_t owed;            ///< Less than a tick of the costs.
  uint32_t discarded;      ///< The sink's own ticks, for the calibration.
  uint32_t owed_to_clock;  ///< Those of the latest event.

  /// How far the sink's stack pointer lies below that of a probe's caller: ordinarily, and in a new
  /// page or context.
  uint32_t sink_depths[2];
  uint32_t stack_pointer;  ///< That of the latest probe's caller.

  // After a change of clock.
  EventCosts first_costs;
  uint32_t first_rate;
  uint64_t scale;  ///< Turns ticks into those of the first rate, in 1/2^32; 0 while they are those.
  uint32_t scaled_fraction;

  Stack* thread;
  Stack* stacks;
  uint32_t stack_count;
  uint32_t depth;
  format::TotalsLossRecord* loss;
  Ticks retired;  ///< The clocks of the tasks that have lost their stacks.

  // The latest exit of a call that began before the recording.
  const Stack* unmatched_stack;
  const Row* unmatched_row;
  Ticks unmatched_base;  ///< The row's total less the stack's clock.

  // For the start under way, which may fail and must then change nothing.
  bool starting;
  uint32_t planned_rows;
  Stack* planned_stacks;
  uint32_t planned_contexts;
  uint32_t planned_depth;

  Row nobody;   ///< For functions that find no row.
  Stack spill;  ///< For contexts that find no stack; all its calls are in excess.
  Frame spill_frame;
};

extern Totals all_totals[TICKPROF_CORES];

TICKPROF_INLINE Totals& totals() { return of_this_core(all_totals); }

// All of these need interrupts masked.

TICKPROF_INLINE int32_t first_whole_cost() {
  const auto cost = static_cast<int32_t>(state().buffer->session.costs.event);
  return cost > 0 ? cost : 0;
}

TICKPROF_INLINE int64_t take_outside(Totals& t, Stack& stack) {
  const int64_t ticks = *stack.bottom->self + stack.bottom->start;
  t.loss->more_outside -= stack.bottom->start;
  stack.bottom->start = 0;
  *stack.bottom->self = 0;
  return ticks;
}

/// That of idle tasks is in the table all along.
TICKPROF_INLINE void publish_outside(Totals& t, Stack& stack) {
  const int64_t ticks = stack.place != format::kInIdleTask ? take_outside(t, stack) : 0;
  t.loss->more_outside += ticks;
}

extern Sink counting_sink;

/// The function's row, or the free one that it would take, or null.
Row* find_row(const Totals& t, uint32_t address);

/// Closes the calls above `frame`, which have no exit.
void cut_down_to(Stack& stack, const Frame* frame);

/// Closes a task's calls, and frees its stack.
void forget_task(Totals& t, uint32_t task);

/// Makes the running task's stack the one below all interrupts.
void follow_task(Totals& t);

}  // namespace tickprof::detail::counting
