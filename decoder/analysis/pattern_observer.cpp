#include "analysis/pattern_observer.h"

#include <algorithm>
#include <functional>

#include "analysis/doubts.h"
#include "analysis/kernel_operation.h"
#include "base/error.h"

namespace tickprof {

bool PatternObserver::is_named(ContextId context, bool (EventPattern::*is_of_kind)() const) const {
  return std::any_of(patterns_.begin(), patterns_.end(), [&](const EventPattern& each) {
    return (each.*is_of_kind)() && each.names_context(model_, context);
  });
}

void PatternObserver::match(std::size_t pattern, unsigned core, Moment at) {
  first_core_ = first_core_.value_or(core);
  doubts_ |= core != first_core_ && model_.recording.cores_count_apart ? kCoresApart : 0U;
  on_match(pattern, core, at);
}

unsigned PatternObserver::core_of(ContextId context) const {
  for (const auto& [core, thread] : threads_) {
    if (thread == context) {
      return core;
    }
  }
  return model_.contexts[context].core;
}

bool PatternObserver::needs_task_names() const {
  return std::any_of(patterns_.begin(), patterns_.end(), std::mem_fn(&EventPattern::is_of_task));
}

void PatternObserver::on_exit(const Call& call) {
  if (call.spans_stretch && is_named(call.context, &EventPattern::is_of_interrupt)) {
    forget_stretch();
  }
  test(call, call.end);
}

void PatternObserver::on_switch(const Switch& change) {
  if (change.to == kNoContext || model_.contexts[change.to].kind != ContextKind::kInterrupt) {
    threads_[change.lane()] = change.to;
  }
  test(change, change.at);
}

void PatternObserver::on_event(const Event& event, ContextId /*context*/, Moment at) {
  if (event.kind == EventKind::kTaskReady || event.kind == EventKind::kTaskSwitch) {
    const ContextId task = model_.contexts.thread(event.core, event.subject);
    if (!is_named(task, &EventPattern::is_of_task)) {
      passed_over_.insert(task);
    }
    if (event.kind == EventKind::kTaskSwitch) {
      threads_[event.core] = task;
      woken_.clear();
    } else if (std::any_of(threads_.begin(), threads_.end(),
                           [&](const auto& core) { return core.second == task; })) {
      return;  // A kernel may report the running task as ready, when its priority changes.
    } else if (!woken_.insert(task).second) {
      return;  // One that is woken while the scheduler is held up is reported again afterwards.
    }
  } else if (event.kind == EventKind::kKernelEvent &&
             KernelOperation{event.value}.stops_subject()) {
    woken_.erase(model_.contexts.thread(event.core, event.subject));
  }
  test(event, at);
}

void PatternObserver::on_background(const Event& event, ContextId context, Moment at) {
  on_event(event, context, at);
}

void PatternObserver::require_all_calls() const {
  for (const EventPattern& each : patterns_) {
    if (each.misses_calls(model_)) {
      throw Error(
          each.text() +
          " names a counted function, so most of its calls have no time\n"
          "To time them all, name it after a + in the exclusion file: see docs/overhead.md.");
    }
  }
}

void PatternObserver::on_doubt(unsigned core, Doubts doubts, Moment at) {
  doubts_ |= doubts & kClockDoubts;
  if ((doubts & kClockDoubts & kLengthUnknown) != 0) {
    on_break(core, at);
  }
}

void PatternObserver::on_finish() {
  for (const ContextId task : passed_over_) {
    if (is_named(task, &EventPattern::is_of_task)) {
      model_.contexts.warn_of_late_name(task, model_.recording.warnings);
    }
  }
}

}  // namespace tickprof
