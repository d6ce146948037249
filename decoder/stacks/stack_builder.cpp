#include "stacks/stack_builder.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include "base/error.h"
#include "events/task_records.h"
#include "reader/log/overflow_costs.h"
#include "stacks/contexts/core_merger.h"
#include "stacks/sampled_code.h"

namespace tickprof {

StackBuilder::StackBuilder(Model& model, Scope scope, std::vector<Observer*> observers)
    : model_(model), scope_(std::move(scope)), audience_(std::move(observers)) {
  if (scope_.flat && std::any_of(audience_.all().begin(), audience_.all().end(),
                                 std::mem_fn(&Observer::needs_nesting))) {
    throw Error(
        "this needs nested calls, which --mode flat ignores\nLeave that out, or use `tickprof "
        "report`.");
  }
  model_.compensated = !scope_.raw;
  model_.nested = !scope_.flat;
  model_.has_all_contexts = scope_.contexts.empty();
}

/// Returns the first event that needs more care.
const Event* StackBuilder::play_plain_calls(Lane& lane, const Event* next, const Event* end) {
  if (lane.has_resumed) {
    lanes_.weigh_preemption(lane, *next);
  }
  // The first frame of an interrupt is no plain one: its exit may end the context's run.
  if (!lane.running || !is_call(next->kind) || next->exception != lane.exception ||
      (lane.exception != 0 && lane.current->empty()) || window_.awaits_function() ||
      !calls_.takes_plain_calls(*lane.current)) {
    return next;
  }
  lane.thread_was_seen = lane.thread_was_seen || lane.exception == 0;
  end = unsaid_.end_of_plain(next, hidden_callers_.end_of_plain(next, end));
  const std::size_t played =
      calls_.play({next, end}, *lane.current, {lane.time, lane.now, lane.probes});
  window_.count({next, played}, lane.current->chosen);
  return next + played;
}

void StackBuilder::consume(std::span<const Event> events) {
  const Event* const end = events.data() + events.size();
  const Event* stretch_end = events.data();
  for (const Event* next = events.data(); next != end; ++next) {
    stretch_end = next < stretch_end ? stretch_end : window_.end_of_stretch(next, end);
    next = play_plain_calls(lanes_[next->core], next, stretch_end);
    if (next == end) {
      break;
    }
    if (Lane& lane = lanes_[next->core]; lane.running || window_.begin_run(lane, *next)) {
      if (lane.has_resumed) {
        lanes_.weigh_preemption(lane, *next);
      }
      is_call(next->kind) ? take_call(lane, {next, end}) : take_record(lane, {next, end});
    } else {
      tell_of_memory(lane, *next);
    }
  }
  // A live view reads the Model between batches.
  for (Lane& lane : lanes_.all()) {
    lanes_.book(lane);
  }
}

void StackBuilder::take_call(Lane& lane, std::span<const Event> events) {
  Event event = events.front();
  event.exception = unsaid_.exception_of(lane, event);
  const bool may_be_interrupt = unsaid_.take_doubt();
  const bool is_entry = event.kind == EventKind::kEntry;
  lane.thread_was_seen = lane.thread_was_seen || event.exception == 0;
  // A context in which a function returns was running before; an entry may have just begun one.
  if (!is_entry) {
    lanes_.change_level(lane, event.exception);
  }
  if (!window_.reach(lane, event)) {
    return;
  }
  const FunctionId function = model_.functions.intern(event.subject);
  const bool seen = event.value != kUnseen;
  if (is_entry) {
    lanes_.change_level(lane, event.exception);
    if (window_.awaits_function()) {
      window_.watch_entry(lane, function, lane.current->context());
    }
    window_.count(events.first(1), lane.current->chosen);
    hidden_callers_.before_entry(*lane.current, function, events, lane.now);
    calls_.enter(*lane.current, function, seen, lane.now);
    if (may_be_interrupt && audience_.is_listening()) {
      lane.current->doubt(kMayInterrupt);
      model_.account.doubt(lane.current->context(), kMayInterrupt);
    }
  } else {
    window_.count(events.first(1), lane.current->chosen);
    calls_.leave(*lane.current, function, seen, lane.now,
                 !lane.thread_was_seen && !lane.levels.empty() && !lane.levels.back().announced);
    hidden_callers_.after_exit(*lane.current, function, lane.now);
    lanes_.return_if_done(lane);
  }
}

void StackBuilder::take_record(Lane& lane, std::span<const Event> events) {
  Event event = events.front();
  event.exception = unsaid_.exception_of(lane, event);
  if (event.kind == EventKind::kInterruptLeave) {
    lanes_.change_level(lane, event.exception);
  }
  // A wait ends by the clock, so it would have spent that time too.
  if (event.kind == EventKind::kHeartbeat && event.subject == kAfterOverflow &&
      !lane.current->empty() && only_waits(lane.current->top())) {
    event.cost = 0;
  }
  const bool is_reached = window_.reach(lane, event);
  if (!is_reached || event.kind == EventKind::kGap || event.kind == EventKind::kEnd) {
    model_.skipped.break_off(lane.number, audience_.is_listening());
  }
  if (!is_reached || event.kind == EventKind::kGap) {
    tell_of_memory(lane, event);
    return;
  }
  const bool has_context = event.exception != kUnknownException;
  if (has_context && event.kind != EventKind::kSample) {
    lanes_.change_level(lane, event.exception);
  }
  tell_of_memory(lane, event);
  window_.count(events.first(1), lane.current->chosen && event.kind != EventKind::kSample);
  if (!is_counted(event.kind) && event.kind != EventKind::kTrigger &&
      event.kind != EventKind::kSampling) {
    audience_.tell(&Observer::on_background, event, lane.current->context(), lane.now);
  }
  switch (event.kind) {
    case EventKind::kEnd:
      window_.forget_states();
      lanes_.end_run(lane);
      return;
    case EventKind::kHeartbeat:
      if (event.subject == kGapAhead) {
        audience_.tell(&Observer::on_gap_ahead, lane.number, lane.now);
      }
      break;
    case EventKind::kBegin:
    case EventKind::kStack:
      break;
    case EventKind::kDoubt:
      calls_.doubt(*lane.current, static_cast<Doubts>(event.value));
      audience_.tell(&Observer::on_doubt, lane.number, static_cast<Doubts>(event.value), lane.now);
      break;
    case EventKind::kPin:
      if (window_.awaits_function() && event.subject > kPinUnknown) {
        window_.watch_entry(lane, model_.functions.intern(event.subject),
                            model_.contexts.pin(event.value));
      }
      lanes_.pins().change(event, lane.now);
      break;
    case EventKind::kJumpTarget:
    case EventKind::kJump:
    case EventKind::kLanding:
    case EventKind::kCatch:
      calls_.follow_jump(*lane.current, event, lane.now);
      break;
    case EventKind::kCallSite:
      calls_.announce_site(*lane.current, event.subject);
      return;
    case EventKind::kSkipped:
      model_.skipped.count(model_.functions.intern(event.subject), event, audience_.is_listening());
      break;
    case EventKind::kStandIn:
      take_stand_in(lane, event);
      break;
    case EventKind::kTrigger:
      window_.take_trigger(lane);
      break;
    case EventKind::kSampling:
      model_.sampled.restart(lane.number,
                             static_cast<double>(event.value) *
                                 static_cast<double>(model_.recording.ticks_per_second) / 1e6);
      pass_on(lane, event);
      break;
    case EventKind::kSample:
      take_sample(lane, event);
      break;
    case EventKind::kInterruptEnter:
    case EventKind::kInterruptLeave:
      pass_on(lane, event);
      if (!lane.levels.empty() && event.kind == EventKind::kInterruptLeave) {
        lanes_.pop_level(lane);
      } else if (!lane.levels.empty()) {
        lane.levels.back().announced = true;
      }
      break;
    case EventKind::kTaskSwitch:
      model_.contexts.switch_to(lane.number, event.subject);
      pass_on(lane, event);
      lanes_.switch_task(lane, event.subject);
      if (lane.exception == format::kKernelException) {
        lanes_.pop_level(lane);
      }
      break;
    case EventKind::kTaskCreate:
      create_task(lane, events);
      break;
    case EventKind::kTaskDelete:
      pass_on(lane, event);
      lanes_.end_task(lane, event.subject);
      model_.contexts.end_life(event.subject);
      break;
    case EventKind::kTaskName:
      model_.contexts.name(event.subject, model_.recording.task_names[event.value]);
      calls_.choose_anew(event.subject, lane.now);
      break;
    case EventKind::kTaskInfo:
      model_.contexts.describe(event.subject, event.value);
      break;
    default:
      pass_on(lane, event);
      break;
  }
  if (has_context) {
    lanes_.return_if_done(lane);
  }
}

WaitCode& StackBuilder::wait_code() {
  return wait_code_ ? *wait_code_ : wait_code_.emplace(*model_.image);
}

bool StackBuilder::only_waits(FunctionId function) {
  const symbols::Symbol* code = model_.functions[function].symbol;
  return code != nullptr && wait_code().only_waits(*code);
}

/// Its name comes right after it, and tells whether a task of that address and name has come back.
void StackBuilder::create_task(Lane& lane, std::span<const Event> events) {
  constexpr std::size_t kLookAhead = 16;
  const Event& event = events.front();
  if (event.subject != 0) {
    events = events.first(std::min(events.size(), kLookAhead)).subspan(1);
    const auto named = std::find_if(events.begin(), events.end(), [&](const Event& each) {
      return !is_call(each.kind) && each.subject == event.subject;
    });
    lanes_.end_task(lane, event.subject);
    const bool is_named = named != events.end() && named->kind == EventKind::kTaskName;
    model_.contexts.begin_life(event.subject,
                               is_named ? model_.recording.task_names[named->value] : "",
                               static_cast<std::int32_t>(event.value));
  }
  pass_on(lane, event);
}

void StackBuilder::take_sample(Lane& lane, Event sample) {
  const ContextId context = lanes_.sampled_context(lane, sample);
  if (!audience_.is_listening()) {
    return;
  }
  window_.count({&sample, 1}, scope_.chooses(model_.contexts[context].name));
  // Masking does not hold up the samples that hardware takes. Those beside a log have no time.
  const bool can_be_late = model_.recording.kind == Source::kLog && sample.time != 0;
  if (model_.contexts[context].idle) {
    sample.subject = kIdleAddress;
  } else if (model_.image != nullptr) {
    const std::uint64_t code = sampled_codes_.of(*model_.image, sample.subject);
    sample.subject = code != kMaskedAddress || can_be_late ? code : sample.subject;
  }
  const bool is_idle = sample.subject == kIdleAddress;
  sample.value = model_.sampled.weigh(lane.number, lane.now.raw,
                                      can_be_late && (is_idle || sample.subject == kMaskedAddress));
  bool is_chosen = false;
  if (sample.subject == kProbeAddress && !scope_.raw) {
    model_.sampled.book_probe();
  } else {
    is_chosen = calls_.use(context, lane.now).chosen;
    model_.sampled.book(context,
                        is_chosen ? model_.functions.containing(sample.subject) : kNoFunction,
                        sample.value, is_idle);
  }
  audience_.tell(is_chosen ? &Observer::on_event : &Observer::on_background, sample, context,
                 lane.now);
}

void StackBuilder::take_stand_in(Lane& lane, const Event& event) {
  const CallStack& stack = *lane.current;
  const auto address = static_cast<std::uint32_t>(event.subject);
  if (stack.empty() ||
      stack.top() != model_.functions.intern(model_.recording.address_high | address)) {
    return;
  }
  // The frames that were put under it for its own sake say nothing about the calls it stands for.
  const std::size_t open = hidden_callers_.depth_below_top(stack);
  // If an interrupt shows nothing else, its skipped calls passed for time of what it interrupted.
  const bool is_on_top = open != 0 || lane.levels.empty() || lane.levels.back().announced;
  if (is_on_top) {
    hidden_callers_.learn(stack, event);
  }
  if (!audience_.is_listening() || !stack.top_is_whole()) {
    return;
  }
  StandIn call{.function = stack.top(), .self = stack.top_self(), .total = stack.top_total()};
  call.is_on_top = is_on_top;
  const CallStack& host = call.is_on_top           ? stack
                          : lane.levels.size() > 1 ? *lane.levels[lane.levels.size() - 2].stack
                                                   : *lane.thread;
  call.context = host.context();
  for (std::size_t depth = 0; depth < (is_on_top ? open : host.depth()); ++depth) {
    call.callers.push_back(host.function_at(depth));
  }
  model_.skipped.weigh(call, event, model_.functions);
  call.cost = scope_.raw ? 0 : call.cost;
  lane.counting += call.weight * call.cost;
  calls_.waits().stand_in(call);
  if (host.chosen) {
    audience_.tell(&Observer::on_stand_in, call);
  }
}

void StackBuilder::settle(const WaitBook& waits) {
  calls_.doubt_contexts();
  for (const auto& [where, cost] : model_.skipped.costs()) {
    const auto [core, context] = where;
    const auto ticks = static_cast<std::uint64_t>(std::round(cost));
    if (cost > kLeastEstimatedChange * static_cast<double>(model_.account.ticks(context)) &&
        !scope_.raw) {
      model_.account.doubt(context, kEstimated);
    }
    model_.overhead_ticks += scope_.raw ? ticks : model_.account.remove(core, context, ticks);
  }
  model_.overhead_ticks = std::min(model_.overhead_ticks, model_.raw_ticks);
  if (model_.image != nullptr) {
    waits.settle(model_, wait_code());
  }
  model_.account.settle(model_.raw_ticks, model_.recording.doubts);
  model_.sampled.settle(model_.account);
}

void StackBuilder::tell_of_memory(const Lane& lane, const Event& event) {
  if (!is_of_heap(event.kind) && event.kind != EventKind::kStack && event.kind != EventKind::kGap &&
      event.kind != EventKind::kBegin) {
    return;
  }
  const Seen seen = lane.is_past_window        ? Seen::kAfter
                    : audience_.is_listening() ? Seen::kInside
                                               : Seen::kBefore;
  for (Observer* observer : audience_.all()) {
    observer->on_memory(event, lane.running ? lane.current->context() : kNoContext, lane.now.raw,
                        seen);
  }
}

void StackBuilder::pass_on(Lane& lane, const Event& event) {
  const ContextId context = lane.current->context();
  lane.thread_was_seen = lane.thread_was_seen || (is_counted(event.kind) && event.exception == 0);
  if (event.kind == EventKind::kState && !audience_.is_listening()) {
    window_.hold_state(event);
  }
  if (lane.current->chosen || event.kind == EventKind::kSampling) {
    audience_.tell(&Observer::on_event, event, context, lane.now);
  } else if (event.kind == EventKind::kState || event.kind == EventKind::kTaskReady ||
             event.kind == EventKind::kTaskSwitch) {
    audience_.tell(&Observer::on_background, event, context, lane.now);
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
  if (kind == format::kTotals) {
    calls_.expect_probes();
  } else if (kind == format::kTaskName && payload.size() >= 2) {
    model_.contexts.hint_name(payload[0], name_in(payload));
    calls_.choose_anew(payload[0], lanes_[core].now);
  } else if (kind == format::kTaskInfo && payload.size() >= 3) {
    model_.contexts.hint_description(payload[0], description_in(payload));
  }
  for (Observer* observer : audience_.all()) {
    observer->on_record(core, kind, payload);
  }
}

void StackBuilder::preview(Observer& copy, const std::function<void()>& look) {
  const auto changing = [&] {
    return std::tie(model_.account, model_.overhead_ticks, model_.recording.warnings);
  };
  const std::tuple<Account, std::uint64_t, Warnings> before = changing();
  WaitBook waits = calls_.waits();
  calls_.preview(copy, waits);
  settle(waits);
  copy.on_finish();
  look();
  changing() = before;
}

void StackBuilder::finish() {
  window_.close();
  calls_.finish();
  for (const Lane& lane : lanes_.all()) {
    model_.skipped.break_off(lane.number, audience_.is_listening());
  }
  settle(calls_.waits());
  for (Observer* observer : audience_.all()) {
    observer->on_finish();
  }
}

}  // namespace tickprof
