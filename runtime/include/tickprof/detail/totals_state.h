/// What a recording of totals keeps: a table in the annex, and a stack for each context.
#pragma once

#include <tickprof/detail/state.h>
#include <tickprof/totals.h>
#include <tickprof/totals_format.h>

namespace tickprof::detail::counting {

using format::Ticks;
using Row = format::TotalsRecord;

#pragma pack(push, 4)

struct Frame {
  /// With bit 0 set; 0 in the frame below all calls. Inverted for a callee's own probes inside
  /// those of its call site: that frame is no call, and its exit is not a common one.
  uint32_t address;
  Ticks* self;  ///< In the function's row; in the bottom frame, Stack::outside.
  Ticks start;  ///< On its stack's clock.
};

/// The calls of one task or interrupt, on a clock that runs only while it does. Its frames
/// go from the bottom towards lower addresses.
struct Stack {
  Frame* top;
  Ticks clock;
  Frame* last;    ///< As far as `top` may go.
  Ticks outside;  ///< The part of `clock` with no call open.
  Frame* bottom;
  Stack* interrupted;
  uint32_t exception;
  uint32_t task;
  uint32_t excess;     ///< Open calls beyond `last`.
  uint32_t call_site;  ///< kCallSiteAhead, then the callee's address until the next event; or 0.
  uint8_t announced;
  uint8_t used;
  uint16_t deleted;  ///< Its task has deleted itself, and runs on until the switch.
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

/// Multiplies an address into its hash.
constexpr uint32_t kSpread = 0x9E3779B1;

struct Totals {
  // All that count_common_call() needs.
  Frame* last_return;      ///< The running interrupt ends when this is the top again; or null.
  uint32_t fraction;       ///< Of a tick, from which each probe's `cost_fraction` is borrowed.
  uint32_t ticks_left;     ///< After this many, a call must go to count_rare_call().
  uint32_t cost_fraction;  ///< Of a probe, in 1/2^32 of a tick,
  uint32_t cost;           ///< and in whole ticks.
  Stack* current;
  Ticks* first_self;
  uint32_t row_count;

  Row* rows;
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

  // A rare event reads the counter again when its work is done, and the ticks between count for
  // nobody. These are what it then costs beyond a common one, in 1/256 of a tick.
  int32_t unchecked_cost;  ///< Before its first reading, with kUnchecked.
  int32_t rare_cost;       ///< After its second; less than nothing.
  int32_t owed;            ///< Less than a tick of them.
  uint32_t discarded[2];   ///< During the calibration: without kUnchecked, and with it.
  uint32_t forced_rare;    ///< Events of the calibration's first trial that are still to come.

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

TICKPROF_INLINE Totals& totals() { return all_totals[TICKPROF_CORES > 1 ? port::core() : 0]; }

// All of these need interrupts masked.

/// A CallHandler that takes everything.
void count_rare_call(uint32_t address, Cause cause, uint32_t ticks, port::Mask before);

/// The CallHandler of a recording, which a port may bring. It leaves to count_rare_call() all that
/// takes longer than the calibration's calls.
void count_common_call(uint32_t address, Cause cause, uint32_t ticks, port::Mask before);

/// For count_common_call(), at Totals::last_return. Ends with port::unmask(before).
void end_interrupt(port::Mask before);

/// The function's row, or the free one that it would take, or null.
Row* find_row(const Totals& t, uint32_t address);

/// Closes the calls above `frame`, which have no exit.
void cut_down_to(Stack& stack, const Frame* frame);

/// Closes a task's calls, and frees its stack.
void forget_task(Totals& t, uint32_t task);

/// Makes the running task's stack the one below all interrupts.
void follow_task(Totals& t);

}  // namespace tickprof::detail::counting
