#include "stacks/stack_builder.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/error.h"
#include "stacks/plain_calls.h"

namespace tickprof {

StackBuilder::StackBuilder(Model& model, Scope scope, std::vector<Observer*> observers)
    : model_(model), scope_(std::move(scope)), all_observers_(std::move(observers)) {
  if (scope_.flat && std::any_of(all_observers_.begin(), all_observers_.end(),
                                 [](const Observer* each) { return each->needs_nesting(); })) {
    throw Error(
        "this needs nested calls, which --mode flat ignores\nLeave that out, or use `tickprof "
        "report`.");
  }
  for (unsigned number = 0; number < cores_.size(); ++number) {
    cores_[number].number = number;
  }
  opens_late_ = scope_.from || scope_.after_trigger;
  awaits_function_ = !scope_.trigger.empty();
  model_.compensated = !scope_.raw;
}

inline void StackBuilder::pass_time(Core& core, std::uint64_t time, std::uint32_t cost) {
  const std::uint64_t ticks = time - core.time;
  const std::uint64_t net = core.current->debt().settle(ticks, cost);
  const std::uint64_t counted = scope_.raw ? ticks : net;
  core.time = time;
  core.now.raw += ticks;
  core.now.net += counted;
  core.raw_ticks += ticks;
  core.overhead += ticks - net;
  core.current->run(counted);
}

inline void StackBuilder::report(const CallStack& stack, const Call& call) {
  if (stack.chosen) {
    for (Observer* observer : observers_) {
      observer->on_exit(call);
    }
  }
}

inline void StackBuilder::enter(Core& core, FunctionId function, bool seen) {
  if (core.current->takes_as_own_entry(function)) {
    return;
  }
  const Entry entry = core.current->push(function, seen, core.now);
  if (core.current->chosen) {
    for (Observer* observer : observers_) {
      observer->on_enter(entry);
    }
  }
}

inline void StackBuilder::leave(Core& core, FunctionId function, bool seen) {
  CallStack& stack = *core.current;
  if (!stack.empty() && stack.top() == function) {
    if (stack.takes_as_own_exit()) {
      return;
    }
    report(stack, stack.pop(seen ? CallEnd::kSeen : CallEnd::kUnwound, core.now));
  } else {
    leave_out_of_order(core, function);
  }
  if (core.exception != 0) {
    return_if_done(core);
  }
}

/// Returns the first event that the only observer did not take.
inline const Event* StackBuilder::offer_plain_calls(Core& core, const Event* next,
                                                    const Event* end) {
  if (!core.running || !is_call(next->kind) || next->exception != core.exception ||
      observers_.size() != 1 || !core.current->chosen || scope_.flat || scope_.raw ||
      awaits_function_ || !core.current->takes_plain_calls()) {
    return next;
  }
  // The first frame of an interrupt is no plain one: its exit may be the interrupt's return.
  if (core.exception != 0 && core.current->empty()) {
    return next;
  }
  PlainCalls calls{next, end, *core.current, model_.functions, core.time, core.now};
  observers_[0]->on_calls(calls);
  const std::uint64_t ticks = calls.time - core.time;
  core.raw_ticks += ticks;
  core.overhead += ticks - (calls.now.net - core.now.net);
  core.thread_was_seen = core.thread_was_seen || core.exception == 0;
  core.time = calls.time;
  core.now = calls.now;
  return calls.next;
}

void StackBuilder::consume(std::span<const Event> events) {
  const Event* const end = events.data() + events.size();
  const Event* stretch_end = events.data();
  for (const Event* next = events.data(); next != end; ++next) {
    stretch_end = next < stretch_end ? stretch_end : end_of_stretch(next, end);
    next = offer_plain_calls(cores_[next->core], next, stretch_end);
    if (next == end) {
      return;
    }
    const Event& event = *next;
    Core& core = cores_[event.core];
    if (!core.running && !begin_run(core, event)) {
      continue;
    }
    if (core.raw_at(event.time) >= window_edge_ && !cross_window(core, event)) {
      continue;
    }
    if (!is_call(event.kind)) {
      handle_other(core, event);
      continue;
    }
    core.thread_was_seen = core.thread_was_seen || event.exception == 0;
    const bool elsewhere = event.exception != core.exception;
    // A context in which a function returns was running before; an entry may have just begun one.
    if (elsewhere && event.kind == EventKind::kExit) {
      change_level(core, event.exception);
    }
    pass_time(core, event.time, event.cost);
    if (elsewhere && event.kind == EventKind::kEntry) {
      change_level(core, event.exception);
    }
    const FunctionId function = model_.functions.intern(event.subject);
    if (awaits_function_ && event.kind == EventKind::kEntry && is_trigger(function)) {
      trigger(core);
    }
    const bool seen = event.value != kUnseen;
    if (scope_.flat) {
      if (seen || event.kind == EventKind::kExit) {
        pair_flat(core, function, event.kind);
      }
    } else if (event.kind == EventKind::kEntry) {
      enter(core, function, seen);
    } else {
      leave(core, function, seen);
    }
  }
}

void StackBuilder::leave_out_of_order(Core& core, FunctionId function) {
  CallStack& stack = *core.current;
  if (!stack.empty() && out_of_order_++ == 0) {
    first_out_of_order_ = function;
  }
  const bool is_open = stack.holds(function);
  stack.stray_exits += is_open ? 1 : 0;
  while (!stack.empty() && stack.top() != function) {
    report(stack, stack.pop(CallEnd::kUnwound, core.now));
  }
  if (is_open && stack.takes_as_own_exit()) {
    return;
  }
  Call call = is_open ? stack.pop(CallEnd::kSeen, core.now) : stack.pop_unknown(function, core.now);
  call.spans_stretch =
      !is_open && !core.thread_was_seen && !core.levels.empty() && !core.levels.back().announced;
  report(stack, call);
}

void StackBuilder::unwind(CallStack& stack, std::size_t depth, CallEnd how, Moment now) {
  while (stack.depth() > depth) {
    report(stack, stack.pop(how, now));
  }
}

/// The catcher is the innermost open frame among the functions, inlined or not, around `address`.
void StackBuilder::catch_exception(Core& core, std::uint64_t address) {
  if (model_.image == nullptr) {
    return;
  }
  CallStack& stack = *core.current;
  // A return address may lie just past the code that made the call.
  const std::vector<std::string> chain =
      model_.image->inline_chain((address & ~std::uint64_t{1}) - 1);
  for (std::size_t depth = stack.depth(); depth > 0; --depth) {
    const Function& function = model_.functions[stack.function_at(depth - 1)];
    if (std::find(chain.begin(), chain.end(), function.name) != chain.end()) {
      unwound_ += stack.depth() - depth;
      unwind(stack, depth, CallEnd::kUnwound, core.now);
      return;
    }
  }
  // Its own entry was not recorded, so what lies above it is known only once an exit shows it.
}

void StackBuilder::pair_flat(Core& core, FunctionId function, EventKind kind) {
  const CallStack& stack = *core.current;
  if (kind == EventKind::kEntry) {
    if (flat_calls_.enter(stack.context(), function, core.now, model_.functions) && stack.chosen) {
      for (Observer* observer : observers_) {
        observer->on_enter({function, stack.context(), 0, true, core.now});
      }
    }
  } else if (const std::optional<Moment> start = flat_calls_.leave(stack.context(), function)) {
    const std::uint64_t ticks = core.now.net - std::min(start->net, core.now.net);
    report(stack, {function, stack.context(), 0, CallStart::kSeen, CallEnd::kSeen, *start, core.now,
                   ticks, ticks, ticks, ticks});
  }
}

void StackBuilder::pass_on(Core& core, const Event& event) {
  const ContextId context = core.current->context();
  core.thread_was_seen = core.thread_was_seen || (is_counted(event.kind) && event.exception == 0);
  if (event.kind == EventKind::kState && window_ == Window::kAhead) {
    hold_state(event);
  }
  const bool is_wanted =
      event.kind == EventKind::kSampling || (is_counted(event.kind) && core.current->chosen);
  const bool bears_on_all = event.kind == EventKind::kState ||
                            event.kind == EventKind::kTaskReady ||
                            event.kind == EventKind::kTaskSwitch;
  for (Observer* observer : observers_) {
    if (is_wanted) {
      observer->on_event(event, context, core.now);
    } else if (bears_on_all) {
      observer->on_background(event, context, core.now);
    }
  }
}

void StackBuilder::handle_other(Core& core, const Event& event) {
  if (event.kind == EventKind::kGap) {
    skip_gap(core, event);
    return;
  }
  if (event.kind == EventKind::kInterruptLeave) {
    change_level(core, event.exception);
  }
  pass_time(core, event.time, event.cost);
  if (event.exception != kUnknownException && event.kind != EventKind::kSample) {
    change_level(core, event.exception);
  }
  CallStack& stack = *core.current;
  switch (event.kind) {
    case EventKind::kEnd:
      end_run(core);
      return;
    case EventKind::kJumpTarget:
      stack.mark_jump_target(event.subject);
      break;
    case EventKind::kJump: {
      const std::size_t depth = std::min(stack.depth_of_jump_target(event.subject), stack.depth());
      unwound_ += stack.depth() - depth;
      unwind(stack, depth, CallEnd::kUnwound, core.now);
      break;
    }
    case EventKind::kCatch:
      out_of_order_ -= std::exchange(stack.stray_exits, 0);
      catch_exception(core, event.subject);
      break;
    case EventKind::kCallSite:
      (scope_.flat ? flat_calls_.sites(stack.context()) : stack.sites).announce(event.subject);
      return;
    case EventKind::kTrigger:
      if (scope_.trigger.empty()) {
        trigger(core);
      }
      break;
    case EventKind::kInterruptEnter:
      if (!core.levels.empty()) {
        core.levels.back().announced = true;
      }
      break;
    default:
      break;
  }

  if (event.kind == EventKind::kSample) {
    take_sample(core, event);
  } else {
    pass_on(core, event);
  }

  if (event.kind == EventKind::kTaskSwitch) {
    switch_task(core, event.subject);
  } else if (event.kind == EventKind::kTaskCreate && event.subject != 0) {
    // An id can be used again, so a new task must not inherit a deleted one's frames.
    const ContextId task = model_.contexts.thread(core.number, event.subject);
    model_.contexts[task].priority = static_cast<std::int32_t>(event.value);
    if (CallStack& old = stack_of(task, core.now); &old != core.thread) {
      forget(old, CallEnd::kUnwound, core.now);
    }
  } else if (event.kind == EventKind::kTaskDelete && event.subject != 0) {
    // A task that deletes itself runs on until the switch.
    CallStack& old = stack_of(model_.contexts.thread(core.number, event.subject), core.now);
    if (&old != core.thread) {
      forget(old, CallEnd::kUnwound, core.now);
    }
  } else if (event.kind == EventKind::kInterruptLeave && !core.levels.empty()) {
    pop_level(core);
  }
  if (event.exception != kUnknownException) {
    return_if_done(core);
  }
}

void StackBuilder::describe(unsigned core, format::RecordKind kind,
                            std::span<const std::uint32_t> payload) {
  if (kind == format::kTotals &&
      (!scope_.contexts.empty() || scope_.from || scope_.to || scope_.after_trigger)) {
    throw Error(
        "the input holds totals of a whole run, which cannot be narrowed\nLeave out --context, "
        "--from, --to and --after-trigger.");
  }
  if (kind == format::kTaskName) {
    model_.contexts.name_task(payload);
    if (!scope_.contexts.empty()) {
      choose_named_tasks(cores_[core]);
    }
  } else if (kind == format::kTaskInfo) {
    model_.contexts.describe_task(payload);
  }
  for (Observer* observer : all_observers_) {
    observer->on_record(core, kind, payload);
  }
}

void StackBuilder::finish() {
  close_window();
  check_scope();
  Warnings& warnings = model_.recording.warnings;
  if (out_of_order_ != 0) {
    warnings.add(
        "stacks-broken",
        fmt::format(
            "{} exit(s), first that of {}, did not match the call stack; the frames above "
            "were closed there\n"
            "If tasks switch unrecorded, add the RTOS adapter (docs/rtos.md), or use --mode "
            "flat for counts and durations.\n"
            "After longjmp or an exception, link as tickprof_instrument() does, and later "
            "calls get the right parent.",
            out_of_order_, model_.functions[first_out_of_order_].name));
  }
  if (unwound_ != 0) {
    model_.recording.details["frames left by longjmp or exceptions"] = std::to_string(unwound_);
  }
  for (Observer* observer : all_observers_) {
    observer->on_finish();
  }
}

}  // namespace tickprof
