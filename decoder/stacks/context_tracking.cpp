// StackBuilder: which context runs on a core.

#include <algorithm>
#include <utility>

#include "stacks/sleep.h"
#include "stacks/stack_builder.h"

namespace tickprof {

CallStack& StackBuilder::stack_of(ContextId context, Moment now) {
  if (context >= stacks_.size()) {
    stacks_.resize(context + 1);
  }
  if (!stacks_[context]) {
    stacks_[context] = std::make_unique<CallStack>(context, now);
    stacks_[context]->chosen = scope_.chooses(model_.contexts[context].name);
  }
  return *stacks_[context];
}

void StackBuilder::run(Core& core, CallStack* stack, bool from_finished, bool to_started) {
  const Switch change{core.number,
                      core.current != nullptr ? core.current->context() : kNoContext,
                      stack != nullptr ? stack->context() : kNoContext,
                      from_finished,
                      to_started,
                      core.now};
  core.current = stack;
  core.exception = core.levels.empty() ? 0 : core.levels.back().exception;
  if (change.from != change.to) {
    for (Observer* observer : observers_) {
      observer->on_switch(change);
    }
  }
}

void StackBuilder::change_level(Core& core, std::uint16_t exception) {
  const bool is_below =
      exception == 0 || std::any_of(core.levels.begin(), core.levels.end(),
                                    [&](const Level& each) { return each.exception == exception; });
  if (is_below) {
    while (core.exception != exception) {
      pop_level(core);
    }
    return;
  }
  CallStack& stack = stack_of(model_.contexts.interrupt(core.number, exception), core.now);
  core.levels.push_back({&stack, exception, false});
  run(core, &stack, false, true);
}

void StackBuilder::return_if_done(Core& core) {
  if (!core.levels.empty() && !core.levels.back().announced && core.current->empty()) {
    pop_level(core);
  }
}

void StackBuilder::pop_level(Core& core) {
  unwind(*core.current, 0, CallEnd::kUnwound, core.now);
  core.levels.pop_back();
  run(core, core.levels.empty() ? core.thread : core.levels.back().stack, true, false);
}

void StackBuilder::switch_task(Core& core, std::uint64_t task) {
  core.thread = &stack_of(model_.contexts.thread(core.number, task), core.now);
  if (core.levels.empty()) {
    run(core, core.thread, false, false);
  }
}

ContextId StackBuilder::sampled_context(Core& core, const Event& event) {
  if (event.value == 0) {
    return core.thread->context();
  }
  const auto exception = static_cast<unsigned>(event.value & format::kDeltaMask);
  if ((event.value & format::kUnsaidContext) == 0) {
    return model_.contexts.interrupt(core.number, exception);
  }
  // Whatever ran before the sampling interrupt, which has a level only if it has probes.
  if (exception == core.exception && core.exception != 0) {
    const std::size_t count = core.levels.size();
    return (count > 1 ? core.levels[count - 2].stack : core.thread)->context();
  }
  return core.current->context();
}

void StackBuilder::take_sample(Core& core, Event sample) {
  const ContextId context = sampled_context(core, sample);
  model_.samples += window_ == Window::kOpen ? 1 : 0;
  if (model_.contexts[context].idle ||
      (model_.image != nullptr && has_just_woken(*model_.image, sample.subject))) {
    sample.subject = kIdleAddress;
  }
  if (stack_of(context, core.now).chosen) {
    for (Observer* observer : observers_) {
      observer->on_event(sample, context, core.now);
    }
  }
}

/// The raw moment of a run's first event. Cores that share a counter keep their distance, and what
/// follows a new start of the counter follows all that came before.
std::uint64_t StackBuilder::start_of_run(const Core& core, const Event& event) {
  const std::uint64_t starts = event.kind == EventKind::kBegin ? event.value : 0;
  if (!begun_ || starts > origin_.counter_starts) {
    origin_ = {starts, event.time, 0};
    for (const Core& each : cores_) {
      origin_.raw = std::max(origin_.raw, each.is_past_window ? window_edge_ : each.now.raw);
    }
  }
  if (starts < origin_.counter_starts || event.time < origin_.time) {
    return core.now.raw;  // The cores share no clock.
  }
  return std::max(core.now.raw, origin_.raw + (event.time - origin_.time));
}

/// Returns false if the run lies past the window.
bool StackBuilder::begin_run(Core& core, const Event& event) {
  if (core.is_past_window) {
    return false;
  }
  check_shared_clock(core);
  const std::uint64_t start = start_of_run(core, event);
  if (!std::exchange(begun_, true)) {
    plan_window(core, 0);
  }
  if (!wait_for_run(core, start)) {
    return false;
  }
  // A call found to be open reaches back only to here.
  for (const std::unique_ptr<CallStack>& stack : stacks_) {
    const Context* context = stack ? &model_.contexts[stack->context()] : nullptr;
    if (context != nullptr && context->kind != ContextKind::kTask && context->core == core.number) {
      stack->restart(core.now);
    }
  }
  core.time = event.time;
  core.running = true;
  switch_task(core, event.kind == EventKind::kBegin ? event.subject : 0);
  return true;
}

void StackBuilder::forget(CallStack& stack, CallEnd how, Moment now) {
  unwind(stack, 0, how, now);
  stack.sites = {};
  stack.restart(now);
  for (Observer* observer : observers_) {
    observer->on_stack_reset(stack.context());
  }
}

/// Every stack that this core could have changed unseen.
void StackBuilder::forget_stacks(Core& core) {
  for (const std::unique_ptr<CallStack>& stack : stacks_) {
    if (!stack) {
      continue;
    }
    const Context& context = model_.contexts[stack->context()];
    const auto has_it = [&](const Core& other) {
      return &other != &core && other.thread == stack.get();
    };
    const bool ours = context.kind == ContextKind::kTask
                          ? std::none_of(cores_.begin(), cores_.begin() + format::kMaxCores, has_it)
                          : context.core == core.number;
    if (ours) {
      forget(*stack, CallEnd::kCut, core.now);
    }
  }
  flat_calls_ = {};
  held_states_.clear();
  core.levels.clear();
  core.thread = nullptr;
  core.thread_was_seen = false;
  run(core, nullptr, false, false);
}

void StackBuilder::skip_gap(Core& core, const Event& event) {
  forget_stacks(core);
  const Moment from = core.now;
  core.skip(event.time - core.time);
  core.time = event.time;
  for (Observer* observer : observers_) {
    observer->on_gap({core.number, from, core.now, event.value});
  }
  // Nothing is known of the gap, so a call found to be open reaches back only to its end.
  const std::vector<Observer*> observers = std::exchange(observers_, {});
  forget_stacks(core);
  observers_ = observers;
  switch_task(core, event.subject);
}

void StackBuilder::end_run(Core& core) {
  core.current->debt() = {};  // A run that breaks off ends before its last probe has taken time.
  forget_stacks(core);
  core.running = false;
  for (Observer* observer : observers_) {
    observer->on_end(core.number, core.now);
  }
}

}  // namespace tickprof
