#pragma once

#include <cstdint>

#include "events/event.h"
#include "stacks/call_stack.h"

namespace tickprof {

/// A stretch of entries and matching exits in one context, without call sites: nearly all of any
/// log. They need none of StackBuilder's care, and get a loop of their own into which an observer
/// can be inlined.
struct PlainCalls {
  const Event* next;  ///< Is of the running core and context. play() leaves it at what it stops at.
  const Event* end;
  std::uint64_t window_edge;
  CallStack& stack;
  FunctionTable& functions;
  std::uint64_t time;  ///< Of the last event, as the reader gave it.
  Moment now;

  template <typename Listener>
  void play(Listener& listener) {
    // In locals, which the listener's stores cannot touch.
    const std::uint8_t core = next->core;
    const std::uint16_t exception = next->exception;
    // The last exit in an interrupt may be its return.
    const std::size_t floor = exception != 0 ? 1 : 0;
    const std::uint64_t origin = time - now.raw;
    const Event* const last = end;
    CallStack& frames = stack;
    Debt* debt = &frames.debt();
    Moment at = now;
    const Event* event = next;

    const auto pass_time = [&] {
      const std::uint64_t raw = event->time - origin;
      const std::uint64_t net = debt->settle(raw - at.raw, event->cost);
      at = {raw, at.net + net};
      frames.run(net);
    };
    for (; event != last; ++event) {
      if (event->core != core || event->exception != exception || event->value == kUnseen ||
          event->time - origin >= window_edge) {
        break;
      }
      if (event->kind == EventKind::kEntry) {
        pass_time();
        const Entry entry = frames.push(functions.intern(event->subject), true, at);
        debt = &frames.debt_of(entry.function);
        listener.on_enter(entry);
      } else if (event->kind == EventKind::kExit && frames.depth() > floor &&
                 !frames.top_has_call_site() && frames.top() == functions.intern(event->subject)) {
        pass_time();
        const Call call = frames.pop(CallEnd::kSeen, at);
        debt = &frames.debt();
        listener.on_exit(call);
      } else {
        break;
      }
    }
    next = event;
    now = at;
    time = at.raw + origin;
  }
};

}  // namespace tickprof
