#pragma once

#include <cstdint>
#include <utility>

#include "events/event.h"
#include "stacks/call_stack.h"

namespace tickprof {

/// A stretch of entries and matching exits in one context, without call sites: nearly all of any
/// log. They need none of StackBuilder's care, and get a loop of their own into which an observer
/// can be inlined.
struct PlainCalls {
  const Event* next;  ///< Is of the running core and context. play() leaves it at what it stops at.
  const Event* end;
  CallStack& stack;
  FunctionTable& functions;
  std::uint64_t time;  ///< Of the last event, as the reader gave it.
  Moment now;

  /// `listener` hears only of whole calls, and of the exits of those whose entries it has heard of.
  template <typename Listener>
  void play(Listener& listener) {
    // In locals, which the listener's stores cannot touch.
    const std::uint32_t entry_here = signature({.exception = next->exception, .core = next->core});
    const std::uint32_t exit_here = entry_here + signature({.kind = EventKind::kExit});
    const std::uint64_t origin = time - now.raw;
    const std::uint64_t lead = now.net - stack.head_.clock;
    const Event* const last = end;
    CallStack& frames = stack;
    CallStack::Head head = frames.head_;
    std::uint64_t before = time;
    const Event* event = next;

    const auto pass_time = [&]() -> Moment {
      const std::uint64_t ticks = event->time - std::exchange(before, event->time);
      head.clock += head.top->slot->debt.settle(ticks, event->cost);
      return {before - origin, head.clock + lead};
    };
    for (; event != last && event->value != kUnseen; ++event) {
      if (signature(*event) == entry_here) {
        const Moment at = pass_time();
        listener.on_enter(frames.open(head, functions.intern(event->subject), event->subject, at));
      } else if (signature(*event) == exit_here && head.top->plain_address == event->subject) {
        listener.on_exit(frames.close(head, pass_time()));
      } else {
        break;
      }
    }
    frames.head_ = head;
    next = event;
    time = before;
    now = {before - origin, head.clock + lead};
  }

 private:
  /// The context, the core and the kind, to be compared at once.
  static std::uint32_t signature(const Event& event) {
    return event.exception | std::uint32_t{event.core} << 16 |
           static_cast<std::uint32_t>(event.kind) << 24;
  }
};

}  // namespace tickprof
