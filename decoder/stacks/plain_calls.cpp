#include "stacks/plain_calls.h"

#include <algorithm>
#include <utility>

namespace tickprof {
namespace {

/// The context, the lane and the kind, to be compared at once.
std::uint32_t signature(const Event& event) {
  return event.exception | std::uint32_t{event.core} << 16 |
         static_cast<std::uint32_t>(event.kind) << 24;
}

bool is_plain(const Event& event, std::uint32_t wanted) {
  return signature(event) == wanted && event.value != kUnseen;
}

}  // namespace

/// It calls nothing, and so stops at an entry that the stack is not ready for.
template <bool kCompensates>
[[gnu::noinline]] const Event* PlainCalls::match_while_ready(const Event* event, const Event* end,
                                                             CallStack& stack, Clock clock) {
  // In locals, which the loop's stores cannot touch.
  const std::uint32_t entry_here = entry_here_;
  const std::uint32_t exit_here = entry_here + signature({.kind = EventKind::kExit});
  std::uint64_t origin = clock.time - clock.now.raw;
  asm("" : "+r"(origin));  // Or its two parts are kept, and subtracted at each event.
  const std::uint64_t lead = clock.now.net - stack.clock_;
  const std::uint64_t removed_elsewhere = clock.now.raw - clock.now.net - stack.removed_;
  CallStack::Frame* top = stack.top_;
  // The stack's own sums follow from these two, which spares the loop two registers.
  std::uint64_t raw = clock.now.raw;
  std::uint64_t net = clock.now.net;
  const auto own_clock = [&] { return net - lead; };
  const auto removed = [&] { return raw - net - removed_elsewhere; };
  std::uint64_t left_in = 0;
  Entered* entered = entries_end_;
  Left* left = exits_end_;

  const auto pass_time = [&](CallStack::Slot& running) {
    const std::uint64_t ticks = event->time - origin - raw;
    const std::uint64_t taken = running.debt.settle(ticks, event->cost);
    raw += ticks;
    net += kCompensates ? ticks - taken : ticks;
    left_in += kCompensates ? 0 : taken;
    ++event;
  };
  // `left` has the start, and `top` is the caller.
  const auto leave = [&](CallStack::Slot& own, std::uint64_t total, std::uint64_t elapsed,
                         std::uint64_t probes) {
    left->function = own.function;
    left->is_inner = left->probes_dominate = 0;
    left->total = total;
    left->elapsed = elapsed;
    left->end_net = net;
    left->removed = probes;
    own.self += left->self;
    ++own.calls;
    top->in_callees += total;
    if (own.open == 0) [[likely]] {
      own.total += total;
      own.elapsed += elapsed;
    } else {
      left->is_inner = 1;
      own.was_reentered = true;
    }
    if (stack.weigh_probes(probes, total)) [[unlikely]] {
      left->probes_dominate = 1;
    }
    ++left;
  };

  while (event != end) {
    if (is_plain(*event, entry_here)) {
      const std::uint64_t address = event->subject;
      CallStack::Slot& own = stack.slot_at(address);
      if (own.address != address || top == stack.last_frame_ ||
          (!own.is_outermost && top == stack.frames_.data())) [[unlikely]] {
        break;
      }
      pass_time(*top->slot);
      const Moment start{raw, net};
      entered->function = own.function;
      entered->at.raw = start.raw;
      entered++->at.net = start.net;
      if (event != end && is_plain(*event, exit_here) && event->subject == address) {
        // Most calls make none, and need no frame.
        left->start.raw = start.raw;
        left->start.net = start.net;
        pass_time(own);
        const std::uint64_t total = left->self = net - start.net;
        leave(own, total, raw - start.raw, raw - start.raw - total);
      } else {
        ++own.open;
        CallStack::Frame& frame = *++top;
        frame.slot = &own;
        frame.plain_address = address;
        frame.start.raw = start.raw;
        frame.start.net = start.net;
        frame.clock = own_clock();
        frame.removed = removed();
        frame.in_callees = 0;
      }
    } else if (is_plain(*event, exit_here) && event->subject == top->plain_address) {
      const CallStack::Frame& frame = *top--;
      CallStack::Slot& own = *frame.slot;
      pass_time(own);
      --own.open;
      const std::uint64_t total = own_clock() - frame.clock;
      left->start.raw = frame.start.raw;
      left->start.net = frame.start.net;
      left->self = total - frame.in_callees;
      leave(own, total, raw - frame.start.raw, removed() - frame.removed);
    } else {
      break;
    }
  }
  clock.time = raw + origin;
  clock.now = {raw, net};
  clock.probes += left_in + removed() - stack.removed_;
  stack.top_ = top;
  stack.clock_ = own_clock();
  stack.removed_ = removed();
  entries_end_ = entered;
  exits_end_ = left;
  return event;
}

void Observer::on_calls(PlainCalls& calls) { calls.play(*this); }

std::size_t PlainCalls::match(std::span<const Event> events, CallStack& stack, Clock clock) {
  context_ = stack.context();
  probes_change_code_ = stack.probes_change_code;
  depth_ = static_cast<std::uint32_t>(stack.depth());
  entry_here_ = signature({.exception = events[0].exception, .core = events[0].core});
  entries_end_ = entries_.data();
  exits_end_ = exits_.data();
  const Event* next = events.data();
  const Event* const end = next + std::min(events.size(), kMostEvents);
  for (;;) {
    next = compensates_ ? match_while_ready<true>(next, end, stack, clock)
                        : match_while_ready<false>(next, end, stack, clock);
    if (next == end || !is_plain(*next, entry_here_)) {
      break;
    }
    stack.get_ready(next->subject, functions_);
  }
  if (probes_change_code_ && (stack.doubts_of_probes_ & kCodeChanged) == 0 &&
      std::ranges::any_of(exits(),
                          [](const Left& each) { return is_dense(each.removed, each.total); })) {
    stack.doubts_of_probes_ |= kCodeChanged;
  }
  events_ = {events.data(), next};
  return events_.size();
}

}  // namespace tickprof
