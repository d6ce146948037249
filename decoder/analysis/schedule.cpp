#include "analysis/schedule.h"

#include <algorithm>

#include <tickprof/kernel_event.h>

#include "analysis/shares.h"

namespace tickprof {

std::vector<ContextId> Schedule::contexts() const {
  std::vector<ContextId> ids;
  for (ContextId id = 0; id < states_.size(); ++id) {
    if (figures(id).ran || figures(id).latency.has_max()) {
      ids.push_back(id);
    }
  }
  std::stable_sort(ids.begin(), ids.end(),
                   [&](ContextId a, ContextId b) { return figures(a).ticks > figures(b).ticks; });
  return ids;
}

double Schedule::share(ContextId context) const {
  return share_of(figures(context).ticks, model_.whole(total_ticks_));
}

ContextId Schedule::only_sampled() const {
  const auto found = std::find_if(states_.begin(), states_.end(), [](const State& each) {
    return each.sampled && !each.figures.ran;
  });
  return found != states_.end() ? static_cast<ContextId>(found - states_.begin()) : kNoContext;
}

Schedule::State& Schedule::state(ContextId context) {
  if (context >= states_.size()) {
    states_.resize(context + 1);
  }
  return states_[context];
}

void Schedule::settle(Core& core, Moment at) {
  if (core.current != kNoContext) {
    State& running = state(core.current);
    const std::uint64_t ticks = at.net - core.since;
    running.figures.ticks += ticks;
    running.run_ticks += ticks;
    total_ticks_ += ticks;
  }
  core.since = at.net;
}

void Schedule::begin_run(State& context, bool start_seen, Moment at) {
  context.figures.ran = true;
  ++context.figures.runs;
  context.phase = Phase::kActive;
  context.about_to_wait = false;
  context.start_seen = start_seen;
  context.started_at = at.raw;
  context.run_ticks = 0;
}

/// The period is taken only here, when it is sure that the run's start was its real one.
void Schedule::end_run(ContextId context, bool end_seen) {
  State& ended = state(context);
  if (ended.phase == Phase::kActive && ended.start_seen) {
    ended.figures.starts.tick(ended.started_at, stretch_);
    if (end_seen) {
      ended.figures.run_time.add(ended.run_ticks, ended.started_at);
    }
  }
  ended.phase = end_seen ? Phase::kWaiting : Phase::kUnknown;
}

void Schedule::on_enter(const Entry& entry) {
  if (model_.has_pins()) {
    begin_run(state(entry.context), entry.seen, entry.at);
  } else if (entry.depth == 0 && model_.contexts[entry.context].kind == ContextKind::kInterrupt) {
    if (State& run = state(entry.context); run.start_seen && run.figures.starts_in == kNoFunction) {
      run.figures.starts_in = entry.function;
    }
  }
}

void Schedule::on_exit(const Call& call) {
  if (model_.has_pins()) {
    State& pin = state(call.context);
    pin.run_ticks = call.total;
    pin.figures.ticks += call.total;
    end_run(call.context, call.how_ended == CallEnd::kSeen);
  } else if (call.how_started == CallStart::kUnknown &&
             model_.contexts[call.context].kind == ContextKind::kInterrupt) {
    state(call.context).start_seen = false;
    if (call.spans_stretch) {
      join_runs(call.context);
    }
  }
}

/// The stretch began inside this interrupt, and what looked like runs were its handler's callees.
void Schedule::join_runs(ContextId interrupt) {
  State& own = state(interrupt);
  const ContextFigures& before = own.before_stretch;
  const std::uint64_t extra = own.figures.runs - std::min(own.figures.runs, before.runs + 1);
  own.figures.runs -= extra;
  own.figures.run_time = before.run_time;
  own.figures.starts = before.starts;
  own.figures.starts_in = before.starts_in;
  if (extra != 0) {
    std::uint64_t& count = preemptions_[{interrupt, own.interrupted}];
    const std::uint64_t false_ones = std::min(extra, count - 1);
    count -= false_ones;
    states_[own.interrupted].figures.preempted -= false_ones;
  }
}

void Schedule::on_switch(const Switch& change) {
  // A pin's context is there for the whole capture, and runs only during its pulses.
  if (model_.has_pins()) {
    stretch_ += change.to == kNoContext ? 1 : 0;
    return;
  }
  cores_.resize(std::max<std::size_t>(cores_.size(), change.core + 1));
  Core& core = cores_[change.core];
  settle(core, change.at);
  core.current = change.to;
  if (change.from_finished) {
    end_run(change.from, true);
  }
  if (change.to == kNoContext) {
    lose_track(change.core, change.at);
    return;
  }
  if (change.to_started) {
    ++preemptions_[{change.to, change.from}];
    ++state(change.from).figures.preempted;
    state(change.to).interrupted = change.from;
    begin_run(state(change.to), !core.just_resumed, change.at);
  } else if (State& next = state(change.to); next.phase != Phase::kActive) {
    if (next.phase == Phase::kWoken && !model_.contexts[change.to].idle) {
      next.figures.latency.add(ticks_between(next.woken_at, change.at.raw), next.woken_at);
    }
    begin_run(next, next.phase != Phase::kUnknown, change.at);
  }
  if (model_.contexts[change.to].kind != ContextKind::kInterrupt) {
    core.thread = change.to;
  }
  core.just_resumed = change.from == kNoContext && model_.recording.lost_events != 0;
}

void Schedule::on_event(const Event& event, ContextId context, Moment at) {
  const auto task = [&] { return model_.contexts.thread(event.core, event.subject); };
  if (event.kind == EventKind::kSample) {
    state(context).sampled = true;
  } else if (event.kind == EventKind::kTaskSwitch) {
    switch_task(cores_.at(event.core), task(), at);
  } else if (event.kind == EventKind::kTaskReady) {
    wake(task(), at);
  } else if (event.kind == EventKind::kKernelEvent && event.value == TICKPROF_KERNEL_WAIT) {
    kernel_reports_waits_ = true;
    wait(task());
  } else if (event.kind == EventKind::kTaskDelete && is_running(task())) {
    state(task()).about_to_wait = true;
  } else if (event.kind == EventKind::kTaskDelete || event.kind == EventKind::kTaskCreate) {
    end_run(task(), false);
  }
}

void Schedule::switch_task(Core& core, ContextId task, Moment at) {
  const ContextId old = std::exchange(core.thread, task);
  if (old == kNoContext || old == task || model_.contexts[old].kind != ContextKind::kTask) {
    return;
  }
  settle(core, at);
  if (state(old).about_to_wait) {
    end_run(old, true);
  } else {
    ++preemptions_[{task, old}];
    ++state(old).figures.preempted;
  }
}

/// A task that is not running is suspended by another, whether it was ready or preempted.
void Schedule::wait(ContextId task) {
  if (is_running(task)) {
    state(task).about_to_wait = true;
  } else {
    end_run(task, true);
  }
}

void Schedule::wake(ContextId task, Moment at) {
  if (is_running(task)) {
    state(task).about_to_wait = false;
    return;
  }
  // A kernel may also report a preempted task as ready, when its priority changes. Only where no
  // waits are reported is this the sign that the task had been waiting.
  if (state(task).phase == Phase::kActive && !kernel_reports_waits_) {
    end_run(task, true);
  }
  if (State& woken = state(task);
      woken.phase == Phase::kUnknown || woken.phase == Phase::kWaiting) {
    woken.phase = Phase::kWoken;
    woken.woken_at = at.raw;
  }
}

bool Schedule::is_running(ContextId task) const {
  return std::any_of(cores_.begin(), cores_.end(),
                     [&](const Core& core) { return core.thread == task; });
}

/// Any task could have run unseen on this core, but for those on other cores.
void Schedule::lose_track(unsigned core, Moment at) {
  cores_[core].thread = kNoContext;
  for (ContextId id = 0; id < states_.size(); ++id) {
    const Context& context = model_.contexts[id];
    if (context.kind == ContextKind::kTask ? !is_running(id) : context.core == core) {
      State& lost = states_[id];
      if (lost.phase == Phase::kWoken && !context.idle) {
        lost.figures.latency.add_cut(ticks_between(lost.woken_at, at.raw), lost.woken_at);
      }
      end_run(id, false);
      lost.before_stretch = lost.figures;
    }
  }
  ++stretch_;
}

}  // namespace tickprof
