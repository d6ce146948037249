#include "stacks/window/window.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/error.h"
#include "reader/log/log_identity.h"

namespace tickprof {

Window::Window(Model& model, Scope scope, Audience& audience, Calls& calls, Lanes& lanes)
    : model_(model),
      scope_(std::move(scope)),
      audience_(audience),
      calls_(calls),
      lanes_(lanes),
      opens_late_(scope_.from || scope_.after_trigger),
      is_narrowed_(opens_late_ || scope_.to || !scope_.contexts.empty()),
      awaits_function_(!scope_.trigger.empty()) {
  model_.has_all_time = !opens_late_ && !scope_.to;
}

/// Opens the window if its time has come, which is the raw moment `now`, and finds its next edge.
void Window::plan(std::uint64_t now) {
  const auto edge = [&](const Span& span) { return span.ticks(model_.recording.ticks_per_second); };
  const bool waits_for_trigger = scope_.after_trigger && !model_.trigger;
  if (!audience_.is_listening() && !waits_for_trigger && !scope_.from) {
    open(now);
  }
  if (scope_.from && scope_.to && edge(*scope_.to) <= edge(*scope_.from)) {
    throw Error("--to must be later than --from\nBoth count from the start of the input.");
  }
  if (scope_.from) {
    edge_ = edge(*scope_.from);
  } else {
    // An event right on the end is inside.
    edge_ = scope_.to ? edge(*scope_.to) + 1 : kNever;
  }
}

const Event* Window::end_of_stretch(const Event* next, const Event* end) const {
  if (!begun_) {
    return next;  // The edge is not known yet.
  }
  const Lane& lane = lanes_[next->core];
  return edge_ == kNever ? end : std::find_if(next, end, [&](const Event& event) {
    return !is_call(event.kind) || event.core != next->core || lane.raw_at(event.time) >= edge_;
  });
}

bool Window::begin_run(Lane& lane, const Event& event) {
  if (lane.is_past_window) {
    return false;
  }
  // The window opens on all lanes at once.
  if (opens_late_ && event.core != 0 && core_count(model_.image) == 1) {
    throw Error(
        "--from and --after-trigger need cores that share a clock, and this input's do not\n"
        "Leave them out.");
  }
  const std::uint64_t start = lanes_.start_of_run(lane, event, edge_);
  if (!std::exchange(begun_, true)) {
    plan(0);
  }
  if (scope_.from && start >= edge_) {
    scope_.from.reset();
    plan(edge_);
  }
  lane.is_past_window = start >= edge_;
  if (!lane.is_past_window) {
    lane.skip(start - lane.now.raw);
    lanes_.begin_run(lane, event);
    model_.in_scope.runs += audience_.is_listening() ? 1 : 0;
  }
  return !lane.is_past_window;
}

/// Each lane leaves the window at an event of its own, since only that shows whether the time up to
/// the edge was seen. An interval is cut after its cost is settled, so that windows add up.
bool Window::reach(Lane& lane, const Event& event) {
  const bool is_gap = event.kind == EventKind::kGap;
  Interval interval = is_gap ? Interval{} : Lanes::measure(lane, event);
  while (lane.raw_at(event.time) >= edge_) {
    const bool opens = scope_.from.has_value();
    const std::uint64_t edge = std::max(opens ? edge_ : edge_ - 1, lane.now.raw);
    if (!is_gap) {
      lanes_.pass(lane, interval, edge - lane.now.raw);
    } else if (!opens) {
      Event cut_short = event;
      cut_short.time = lane.time + (edge - lane.now.raw);
      skip_gap(lane, cut_short);
    }
    if (!opens) {
      lanes_.end_run(lane);
      lane.is_past_window = true;
      return false;
    }
    scope_.from.reset();
    opening_lane_ = &lane;
    plan(edge);
  }
  if (is_gap) {
    forget_states();
    skip_gap(lane, event);
  } else {
    lanes_.pass(lane, interval, interval.ticks);
  }
  return true;
}

void Window::skip_gap(Lane& lane, const Event& gap) {
  const bool begins_inside = lane.now.raw >= opened_at_;
  lanes_.skip_gap(lane, gap, opened_at_);
  if (audience_.is_listening() && (begins_inside || lane.now.raw > opened_at_)) {
    ++model_.in_scope.gaps;
    model_.in_scope.lost_events += gap.value;
  }
}

void Window::add_to_count(std::span<const Event> events) {
  model_.in_scope.events += std::ranges::count_if(events, [](const Event& each) {
    return is_counted(each.kind) && !(is_call(each.kind) && each.subject == kDrainAddress);
  });
}

void Window::open(std::uint64_t at) {
  opened_at_ = at;
  Moment latest;
  for (Lane& lane : lanes_.all()) {
    lane.ticks = 0;
    if (lane.running) {
      ++model_.in_scope.runs;
      // Events come in order of time, so no other lane has one before then.
      Interval quiet{&lane == opening_lane_ ? 0 : at - std::min(lane.now.raw, at)};
      lanes_.pass(lane, quiet, quiet.ticks);
      lanes_.book(lane);
      latest = lane.now.raw >= latest.raw ? lane.now : latest;
    }
  }
  audience_.listen();
  calls_.flat().forget_starts();
  for (const Lane& lane : lanes_.all()) {
    if (lane.shown != kNoContext) {
      audience_.tell(&Observer::on_switch,
                     Switch{.core = lane.number, .to = lane.shown, .at = lane.now});
    }
  }
  lanes_.pins().take_up(latest);
  for (CallStack* stack : calls_.in_use()) {
    const Context& context = model_.contexts[stack->context()];
    calls_.take_up(*stack, context.kind == ContextKind::kTask ? latest : lanes_[context.core].now);
  }
  take_up_states();
}

void Window::hold_state(const Event& event) {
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
void Window::take_up_states() {
  std::vector<Event> states;
  for (const auto& [name, event] : std::exchange(held_states_, {})) {
    states.push_back(event);
  }
  std::sort(states.begin(), states.end(), [](const Event& a, const Event& b) {
    return std::pair(a.time, a.subject) < std::pair(b.time, b.subject);
  });
  for (const Event& event : states) {
    const Lane& lane = lanes_[event.core];
    audience_.tell(&Observer::on_background, event, lane.current->context(), lane.now);
  }
}

void Window::watch_entry(Lane& lane, FunctionId function, ContextId context) {
  not_trigger_.resize(std::max<std::size_t>(not_trigger_.size(), function + 1));
  if (!not_trigger_[function] && model_.functions[function].is_called(scope_.trigger)) {
    trigger(lane, context);
  }
  not_trigger_[function] = true;
}

void Window::take_trigger(Lane& lane) {
  if (scope_.trigger.empty()) {
    trigger(lane, lane.current->context());
  }
}

void Window::trigger(Lane& lane, ContextId context) {
  awaits_function_ = false;
  if (!model_.trigger) {
    model_.trigger = lane.now;
    plan(lane.now.raw);
  }
  const Event event{.time = lane.time,
                    .core = static_cast<std::uint8_t>(lane.number),
                    .kind = EventKind::kTrigger};
  audience_.tell(&Observer::on_event, event, context, lane.now);
}

void Window::close() {
  for (Lane& lane : lanes_.all()) {
    if (lane.running) {
      lanes_.end_run(lane);
    }
  }
  if (!begun_) {
    return;
  }
  if (!scope_.trigger.empty() && !model_.trigger) {
    throw Error(
        fmt::format("--trigger {}: no such function is entered in the input, or before --to\n"
                    "`tickprof report` lists those that are.",
                    scope_.trigger));
  }
  if (scope_.after_trigger && !model_.trigger) {
    throw Error("--after-trigger: the input holds no trigger\nName one with --trigger FUNCTION.");
  }
  if (!audience_.is_listening()) {
    throw Error("--from lies past the end of the input\n`tickprof info` gives its length.");
  }
  const std::span<Lane> lanes = lanes_.all();
  const bool is_blind =
      lanes_.pins().were_all_unknown() ||
      std::none_of(lanes.begin(), lanes.end(), [](const Lane& lane) { return lane.was_observed; });
  if (opened_at_ != 0 && !scope_.after_trigger && is_blind) {
    throw Error(
        "nothing was recorded in the time that --from chooses: it lies in a gap, or at the end\n"
        "Choose a longer time.");
  }
}

}  // namespace tickprof
