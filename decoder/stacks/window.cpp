// StackBuilder: which part of the input the observers hear of.

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "reader/log_identity.h"
#include "stacks/stack_builder.h"

namespace tickprof {

/// Opens the window if its time has come, which is the raw moment `now`, and finds its next edge.
void StackBuilder::plan_window(const Core& core, std::uint64_t now) {
  const auto edge = [&](const Span& span) { return span.ticks(model_.recording.ticks_per_second); };
  const bool waits_for_trigger = scope_.after_trigger && !triggered_;
  if (window_ == Window::kAhead && !waits_for_trigger && !scope_.from) {
    open_window(core, now);
  }
  if (scope_.from && scope_.to && edge(*scope_.to) <= edge(*scope_.from)) {
    throw Error("--to must be later than --from\nBoth count from the start of the input.");
  }
  if (scope_.from) {
    window_edge_ = edge(*scope_.from);
  } else {
    // An event right on the end is inside.
    window_edge_ = scope_.to ? edge(*scope_.to) + 1 : kNever;
  }
}

/// The first event from `next` on that is no call on the same core before the window's edge.
const Event* StackBuilder::end_of_stretch(const Event* next, const Event* end) const {
  if (!begun_) {
    return next;  // The edge is not known yet.
  }
  const Core& core = cores_[next->core];
  return window_edge_ == kNever ? end : std::find_if(next, end, [&](const Event& event) {
    return !is_call(event.kind) || event.core != core.number ||
           core.raw_at(event.time) >= window_edge_;
  });
}

/// The window opens on all cores at once.
void StackBuilder::check_shared_clock(const Core& core) const {
  if (opens_late_ && core.number != 0 && !model_.has_pins() && core_count(model_.image) == 1) {
    throw Error(
        "--from and --after-trigger need cores that share a clock, and this input's do not\n"
        "Leave them out.");
  }
}

void StackBuilder::pass_to_edge(Core& core, std::uint64_t ticks) {
  core.time += ticks;
  core.skip(ticks);
  core.raw_ticks += ticks;
  core.current->run(ticks);
}

/// Brings a core that is not running to the raw moment `start`, unless that lies past the window.
bool StackBuilder::wait_for_run(Core& core, std::uint64_t start) {
  if (scope_.from && start >= window_edge_) {
    core.skip(window_edge_ - std::min(window_edge_, core.now.raw));
    scope_.from.reset();
    plan_window(core, window_edge_);
  }
  core.is_past_window = start >= window_edge_;
  core.skip(core.is_past_window ? 0 : start - core.now.raw);
  return !core.is_past_window;
}

/// Returns whether `event` is still of interest. Each core leaves the window at an event of its
/// own, since only that shows whether the time up to the edge was seen.
bool StackBuilder::cross_window(Core& core, const Event& event) {
  while (core.raw_at(event.time) >= window_edge_) {
    const bool opens = scope_.from.has_value();
    const std::uint64_t edge = std::max(opens ? window_edge_ : window_edge_ - 1, core.now.raw);
    // A gap's time belongs to nothing.
    if (event.kind != EventKind::kGap) {
      pass_to_edge(core, edge - core.now.raw);
    } else if (!opens) {
      Event cut_short = event;
      cut_short.time = core.time + (edge - core.now.raw);
      skip_gap(core, cut_short);
    }
    if (!opens) {
      end_run(core);
      core.is_past_window = true;
      return false;
    }
    scope_.from.reset();
    plan_window(core, edge);
  }
  return true;
}

void StackBuilder::open_window(const Core& cause, std::uint64_t at) {
  opened_at_ = at;
  window_ = Window::kOpen;
  observers_ = all_observers_;
  flat_calls_.forget_starts();
  Moment latest = cause.now;
  for (Core& core : cores_) {
    if (core.running && &core != &cause) {
      // Events come in order of time, so this core has none before then.
      pass_to_edge(core, at - std::min(core.now.raw, at));
    }
    core.raw_ticks = 0;
    core.overhead = 0;
    if (core.running) {
      latest = core.now.raw >= latest.raw ? core.now : latest;
      for (Observer* observer : observers_) {
        observer->on_switch(
            {core.number, kNoContext, core.current->context(), false, false, core.now});
      }
    }
  }
  for (const std::unique_ptr<CallStack>& stack : stacks_) {
    if (stack) {
      const Context& context = model_.contexts[stack->context()];
      take_up(*stack, context.kind == ContextKind::kTask ? latest : cores_[context.core].now);
    }
  }
  take_up_states();
}

void StackBuilder::hold_state(const Event& event) {
  constexpr std::size_t kMaxStates = 65536;
  held_states_[event.subject] = event;
  if (held_states_.size() > kMaxStates) {
    throw Error(
        fmt::format("the input has more than {} names of states, which is tickprof's limit\n"
                    "Give TICKPROF_STATE a name that stays the same.",
                    kMaxStates));
  }
}

/// In order of time, since one name may be stored at several addresses.
void StackBuilder::take_up_states() {
  std::vector<Event> states;
  for (const auto& [name, event] : std::exchange(held_states_, {})) {
    states.push_back(event);
  }
  std::sort(states.begin(), states.end(), [](const Event& a, const Event& b) {
    return std::pair(a.time, a.subject) < std::pair(b.time, b.subject);
  });
  for (const Event& event : states) {
    const Core& core = cores_[event.core];
    for (Observer* observer : observers_) {
      observer->on_background(event, core.current->context(), core.now);
    }
  }
}

/// From `now` on, the observers hear of a stack that has been running.
void StackBuilder::take_up(CallStack& stack, Moment now) {
  stack.restart(now);
  for (std::uint32_t depth = 0; stack.chosen && depth < stack.depth(); ++depth) {
    for (Observer* observer : observers_) {
      observer->on_enter({stack.function_at(depth), stack.context(), depth, false, now});
    }
  }
}

/// An input that cannot be read twice may name a task only after it has run.
void StackBuilder::choose_named_tasks(const Core& core) {
  for (const std::unique_ptr<CallStack>& stack : stacks_) {
    if (!stack || stack->chosen || !scope_.chooses(model_.contexts[stack->context()].name)) {
      continue;
    }
    if (stack->has_run() && window_ == Window::kOpen) {
      model_.contexts.warn_of_late_name(stack->context(), model_.recording.warnings);
    }
    stack->chosen = true;
    take_up(*stack, core.now);
  }
}

void StackBuilder::close_window() {
  for (Core& core : cores_) {
    if (core.running) {
      end_run(core);
    }
    model_.raw_ticks += core.raw_ticks;
    model_.overhead_ticks += core.overhead;
    const std::uint64_t span = core.now.raw - std::min(core.now.raw, opened_at_);
    model_.longest_core_ticks =
        std::max(model_.longest_core_ticks, model_.has_pins() ? span : core.raw_ticks);
  }
}

bool StackBuilder::is_trigger(FunctionId function) {
  if (function >= not_trigger_.size()) {
    not_trigger_.resize(function + 1);
  }
  if (!not_trigger_[function] && model_.functions[function].is_called(scope_.trigger)) {
    return true;
  }
  not_trigger_[function] = true;
  return false;
}

void StackBuilder::trigger(Core& core) {
  awaits_function_ = false;
  if (!triggered_) {
    triggered_ = true;
    model_.trigger = core.now;
    plan_window(core, core.now.raw);
  }
  Event event{core.time};
  event.kind = EventKind::kTrigger;
  event.core = static_cast<std::uint8_t>(core.number);
  for (Observer* observer : observers_) {
    observer->on_event(event, core.current->context(), core.now);
  }
}

/// A scope that selects nothing must not pass for an empty profile.
void StackBuilder::check_scope() const {
  if (!begun_) {
    return;
  }
  if (!scope_.trigger.empty() && !triggered_) {
    throw Error(
        fmt::format("--trigger {}: no such function is entered in the input, or before --to\n"
                    "`tickprof report` lists those that are.",
                    scope_.trigger));
  }
  if (scope_.after_trigger && !triggered_) {
    throw Error("--after-trigger: the input holds no trigger\nName one with --trigger FUNCTION.");
  }
  if (window_ == Window::kAhead) {
    throw Error("--from lies past the end of the input\n`tickprof info` gives its length.");
  }
  if (opened_at_ != 0 && !scope_.after_trigger && model_.raw_ticks == 0) {
    throw Error(
        "nothing was recorded in the time that --from chooses: it lies in a gap, or at the end\n"
        "Choose a longer time.");
  }
}

}  // namespace tickprof
