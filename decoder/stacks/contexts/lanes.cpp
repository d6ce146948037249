#include "stacks/contexts/lanes.h"

#include <algorithm>
#include <utility>

#include "stacks/waits/miss.h"

namespace tickprof {

void Lanes::pass(Lane& lane, Interval& interval, std::uint64_t ticks) const {
  const std::uint64_t probes = ticks - std::min(ticks, interval.ticks - interval.probes);
  const std::uint64_t removed = model_.compensated ? probes : 0;
  interval = {interval.ticks - ticks, interval.probes - probes};
  lane.time += ticks;
  lane.now = {lane.now.raw + ticks, lane.now.net + ticks - removed};
  lane.probes += probes;
  lane.last_probes = removed;
  lane.current->run(ticks - removed, removed);
}

void Lanes::book(Lane& lane) {
  const std::uint64_t raw = lane.now.raw - lane.booked.raw;
  const std::uint64_t net = lane.now.net - lane.booked.net;
  if (audience_.is_listening() && raw != 0) {
    lane.ticks += raw;
    lane.was_observed = true;
    model_.overhead_ticks += lane.probes;
    model_.longest_core_ticks = std::max(model_.longest_core_ticks, lane.ticks);
    model_.raw_ticks += raw;
    model_.recording.doubts |= lane.follows_gap ? kEventsLost : Doubts{0};
    if (lane.shown != kNoContext) {
      model_.account.book(lane.number, lane.shown, net, raw - net);
    }
  }
  lane.booked = lane.now;
  lane.probes = 0;
}

void Lanes::run(Lane& lane, CallStack* stack, bool from_finished, bool to_started) {
  if (CallStack* old = std::exchange(lane.current, stack); old != stack) {
    if (old != nullptr && !old->empty() && !old->preempted && lane.all_probes() != 0) {
      old->preempted = {lane.number, lane.all_probes() - static_cast<double>(lane.last_probes),
                        lane.task_switches};
    }
    lane.has_resumed = stack != nullptr && stack->preempted;
  }
  lane.exception = lane.levels.empty() ? 0 : lane.levels.back().exception;
  book(lane);
  const ContextId context = stack != nullptr ? stack->context() : kNoContext;
  if (const ContextId from = std::exchange(lane.shown, context); from != context) {
    audience_.tell(&Observer::on_switch,
                   Switch{lane.number, from, context, from_finished, to_started, lane.now});
  }
}

void Lanes::weigh_preemption(Lane& lane, const Event& next) {
  constexpr double kProbesInALastTurn = 4;
  lane.has_resumed = false;
  CallStack& stack = *lane.current;
  const auto from = std::exchange(stack.preempted, std::nullopt);
  // A wait that ends at once was over already, and nobody knows since when.
  const bool is_over =
      next.kind == EventKind::kExit &&
      static_cast<double>(next.time - lane.time) < kProbesInALastTurn * model_.recording.probe_cost;
  if (from && from->core == lane.number && !is_over && !stack.empty() && audience_.is_listening()) {
    // An interrupt that comes next brings its own first probe.
    const bool is_own = !is_call(next.kind) || next.exception == lane.exception;
    const double last = is_own ? next.cost >> format::kCostFractionBits : 0;
    const Miss miss{lane.number, stack.context(), stack.top(),
                    lane.all_probes() + last - from->probes, lane.now.raw};
    calls_.waits().miss(miss.core, miss.context, miss.function, miss.ticks,
                        from->task_switches == lane.task_switches);
    for (Observer* each : audience_.all()) {
      if (auto* observer = dynamic_cast<MissObserver*>(each)) {
        observer->on_miss(miss);
      }
    }
  }
}

void Lanes::change_level(Lane& lane, std::uint16_t exception) {
  const bool is_below =
      exception == 0 || std::any_of(lane.levels.begin(), lane.levels.end(),
                                    [&](const auto& each) { return each.exception == exception; });
  if (is_below) {
    while (lane.exception != exception) {
      pop_level(lane);
    }
    return;
  }
  CallStack& stack = calls_.use(model_.contexts.interrupt(lane.number, exception), lane.now);
  lane.levels.push_back({&stack, exception, false});
  run(lane, &stack, false, true);
}

void Lanes::return_if_done(Lane& lane) {
  if (!lane.levels.empty() && !lane.levels.back().announced && lane.current->empty()) {
    pop_level(lane);
  }
}

void Lanes::pop_level(Lane& lane) {
  calls_.unwind(*lane.current, 0, CallEnd::kUnwound, lane.now);
  lane.levels.pop_back();
  run(lane, lane.levels.empty() ? lane.thread : lane.levels.back().stack, true, false);
}

void Lanes::switch_task(Lane& lane, std::uint64_t task) {
  lane.thread = model_.has_pins()
                    ? &nobody_
                    : &calls_.use(model_.contexts.switch_to(lane.number, task), lane.now);
  ++lane.task_switches;
  lane.thread->move_to(lane.number);
  if (lane.levels.empty()) {
    run(lane, lane.thread, false, false);
  }
}

void Lanes::end_task(const Lane& lane, std::uint64_t task) {
  // A task that deletes itself runs on until the switch.
  const ContextId context = model_.contexts.find_task(task);
  if (std::none_of(all().begin(), all().end(), [&](const Lane& each) {
        return each.thread != nullptr && each.thread->context() == context;
      })) {
    calls_.forget_task(context, lane.now);
  }
}

ContextId Lanes::sampled_context(const Lane& lane, const Event& sample) {
  // A kernel without an idle task sleeps in its scheduler, which on Cortex-M is this exception.
  constexpr std::uint64_t kPendSv = 14;
  const bool sleeps = sample.value == kPendSv &&
                      model_.contexts[lane.thread->context()].number >= format::kIdleTask;
  if (sample.value == 0 || sleeps) {
    return lane.thread->context();
  }
  const auto exception = static_cast<unsigned>(sample.value & format::kDeltaMask);
  if ((sample.value & format::kUnsaidContext) == 0) {
    return model_.contexts.interrupt(lane.number, exception);
  }
  // Whatever ran before the sampling interrupt, which has a level only if it has probes.
  const std::size_t count = lane.levels.size();
  if (count != 0 && (lane.levels.back().is_inferred()
                         ? model_.functions.containing(sample.subject) != lane.current->top()
                         : exception == lane.exception)) {
    return (count > 1 ? lane.levels[count - 2].stack : lane.thread)->context();
  }
  return lane.current->context();
}

/// Cores that share a counter keep their distance, and what follows a new start of the counter
/// follows all that came before.
std::uint64_t Lanes::start_of_run(const Lane& lane, const Event& event, std::uint64_t edge) {
  const std::uint64_t starts = event.kind == EventKind::kBegin ? event.value : 0;
  if (count_ == 0 || starts > origin_.counter_starts) {
    origin_ = {starts, event.time, 0};
    for (const Lane& each : all()) {
      origin_.raw = std::max(origin_.raw, each.is_past_window ? edge : each.now.raw);
    }
  }
  count_ = std::max<std::size_t>(count_, event.core + 1);
  if (starts < origin_.counter_starts || event.time < origin_.time) {
    return lane.now.raw;  // The cores share no clock.
  }
  return std::max(lane.now.raw, origin_.raw + (event.time - origin_.time));
}

void Lanes::begin_run(Lane& lane, const Event& event) {
  lane.number = event.core;
  lane.time = event.time;
  lane.running = true;
  lane.follows_gap = false;
  switch_task(lane, event.kind == EventKind::kBegin ? event.subject : 0);
}

/// Forgets every stack that this lane could have changed unseen.
void Lanes::lose_track(Lane& lane, Doubts doubts) {
  const auto is_lost = [&](const CallStack& stack) {
    const Context& context = model_.contexts[stack.context()];
    const auto has_it = [&](const Lane& other) {
      return &other != &lane && other.thread == &stack;
    };
    return context.kind == ContextKind::kTask ? std::none_of(all().begin(), all().end(), has_it)
                                              : context.core == lane.number;
  };
  calls_.forget(is_lost, doubts, lane.now);
  calls_.flat() = {};
  lane.levels.clear();
  lane.thread = nullptr;
  lane.thread_was_seen = false;
  run(lane, nullptr, false, false);
  model_.account.lose_track(lane.number);
  model_.sampled.lose_track(lane.number);
  model_.contexts.lose_track();
}

void Lanes::skip_gap(Lane& lane, const Event& gap, std::uint64_t from) {
  lose_track(lane, kEventsLost);
  const Moment start = lane.now;
  // A damaged position can claim any length, and the clock must not wrap.
  constexpr std::uint64_t kLatest = std::uint64_t{1} << 62;
  lane.skip(std::min(gap.time - std::exchange(lane.time, gap.time),
                     kLatest - std::min(start.raw, kLatest)));
  if (audience_.is_listening()) {
    model_.lost_ticks += lane.now.raw - std::clamp(from, start.raw, lane.now.raw);
    lane.follows_gap = lane.ticks != 0;
  }
  audience_.tell(&Observer::on_gap, Gap{lane.number, start, lane.now, gap.value});
  switch_task(lane, gap.subject);
}

void Lanes::end_run(Lane& lane) {
  lane.current->debt() = {};  // A run that breaks off ends before its last probe has taken time.
  pins_.end(lane.now);
  lose_track(lane, 0);
  lane.running = false;
  audience_.tell(&Observer::on_end, lane.number, lane.now);
}

}  // namespace tickprof
