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

void StackBuilder::begin_run(Core& core, const Event& event) {
  check_shared_clock(core);
  if (!begun_) {
    begun_ = true;
    origin_ = event.time;
    plan_window(core, 0);
  }
  // Cores that share a counter keep their distance; a later run follows the one before.
  const std::uint64_t since_origin = event.time - std::min(event.time, origin_);
  const std::uint64_t idle = since_origin - std::min(since_origin, core.now.raw);
  core.now = {core.now.raw + idle, core.now.net + idle};
  core.time = event.time;
  core.running = true;
  switch_task(core, event.kind == EventKind::kBegin ? event.subject : 0);
}

void StackBuilder::forget(CallStack& stack, CallEnd how, Moment now) {
  unwind(stack, 0, how, now);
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
    const bool ours = context.kind != ContextKind::kTask
                          ? context.core == core.number
                          : std::none_of(cores_.begin(), cores_.begin() + format::kMaxCores,
                                         [&](const Core& other) {
                                           return &other != &core && other.thread == stack.get();
                                         });
    if (ours) {
      forget(*stack, CallEnd::kCut, core.now);
    }
  }
  flat_entries_.clear();
  core.levels.clear();
  core.thread = nullptr;
  run(core, nullptr, false, false);
}

void StackBuilder::skip_gap(Core& core, const Event& event) {
  forget_stacks(core);
  const Moment from = core.now;
  const std::uint64_t ticks = event.time - core.time;
  core.time = event.time;
  core.now = {from.raw + ticks, from.net + ticks};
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
  forget_stacks(core);
  core.running = false;
  for (Observer* observer : observers_) {
    observer->on_end(core.number, core.now);
  }
}

}  // namespace tickprof
