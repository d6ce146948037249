#include "stacks/calls/calls.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "reader/log/counter_code.h"
#include "stacks/contexts/unseen_handlers.h"

namespace tickprof {
namespace {

/// A call with the probes of fewer events holds no loop that is worth a doubt.
constexpr double kLeastPollingEvents = 32;

struct Everyone {
  const Audience& audience;

  void on_enter(const Entry& entry) const { audience.tell(&Observer::on_enter, entry); }
  void on_exit(const Call& call) const { audience.tell(&Observer::on_exit, call); }
};

/// Whether one of the superloops that may have run, in much time that has no function, sleeps.
bool may_sleep(const Model& model, const Rest& rest, const CallStack& stack, Callers& callers) {
  constexpr std::uint64_t kLeastPart = 100;
  if (model.contexts[rest.context].kind != ContextKind::kMain ||
      rest.ticks < model.raw_ticks / kLeastPart || (model.recording.doubts & kTimeAwake) != 0) {
    return false;
  }
  Callers::Names loops;
  for (const FunctionId function : stack.returned(true)) {
    const Callers::Names& above = callers.above(model.functions[function].name);
    loops.insert(above.begin(), above.end());
  }
  return std::ranges::any_of(model.image->functions(), [&](const symbols::Symbol& each) {
    return loops.contains(each.name) && sleeps(*model.image, each);
  });
}

}  // namespace

CallStack& Calls::use(ContextId context, Moment now) {
  stacks_.resize(std::max<std::size_t>(stacks_.size(), context + 1));
  if (!stacks_[context]) {
    stacks_[context] = std::make_unique<CallStack>(context, now);
  }
  CallStack& stack = *stacks_[context];
  if (!std::exchange(stack.in_use, true)) {
    in_use_.push_back(&stack);
    stack.chosen = scope_.chooses(model_.contexts[context].name);
    stack.least_polling =
        static_cast<std::uint64_t>(kLeastPollingEvents * model_.recording.probe_cost);
    stack.probes_change_code = model_.recording.probes_change_code;
    stack.restart(now);
  }
  return stack;
}

Callers& Calls::callers() { return callers_ ? *callers_ : callers_.emplace(*model_.image); }

std::size_t Calls::play(std::span<const Event> events, CallStack& stack, PlainCalls::Clock clock) {
  std::size_t played = 0;
  for (bool goes_on = !events.empty(); goes_on;) {
    const std::size_t count = plain_.match(events.subspan(played), stack, clock);
    if (count != 0 && stack.chosen && audience_.is_listening()) {
      const Everyone everyone{audience_};
      audience_.only() != nullptr ? audience_.only()->on_calls(plain_) : plain_.play(everyone);
    }
    played += count;
    goes_on = count == PlainCalls::kMostEvents && played != events.size() &&
              events[played].core == events[0].core &&
              events[played].exception == events[0].exception;
  }
  return played;
}

void Calls::report(const CallStack& stack, const Call& call) const {
  if (stack.chosen) {
    audience_.tell(&Observer::on_exit, call);
  }
}

void Calls::enter(CallStack& stack, FunctionId function, bool seen, Moment now) {
  // Samples show the drain too, and its calls alone must not make their log one of times.
  if (!has_calls_ && model_.sampled.has_begun() && model_.functions[function].name == "(drain)") {
    sampled_drain_ = function;
    return;
  }
  has_calls_ = true;
  expect_probes();
  if (stack.stray.exits != 0 && stack.depth() <= stack.stray.depth &&
      model_.functions[function].name.find("::~") == std::string::npos) {
    stack.stray.exits = 0;
  }
  if (scope_.flat ? !seen || !flat_.enter(stack.context(), function, now, model_.functions)
                  : stack.takes_as_own_entry(function)) {
    return;
  }
  const Entry entry = scope_.flat ? Entry{function, stack.context(), 0, true, now}
                                  : stack.push(function, seen, now);
  if (stack.chosen) {
    audience_.tell(&Observer::on_enter, entry);
  }
}

void Calls::leave(CallStack& stack, FunctionId function, bool seen, Moment now,
                  bool may_span_stretch) {
  if (function == sampled_drain_ && !stack.holds(function)) {
    return;
  }
  has_calls_ = true;
  expect_probes();
  if (scope_.flat) {
    if (const std::optional<Call> call = flat_.leave(stack.context(), function, now)) {
      report(stack, *call);
    }
  } else if (stack.top() != function) {
    leave_out_of_order(stack, function, now, may_span_stretch);
  } else if (!stack.takes_as_own_exit()) {
    report(stack, stack.pop(seen ? CallEnd::kSeen : CallEnd::kUnwound, now));
  }
}

void Calls::leave_out_of_order(CallStack& stack, FunctionId function, Moment now,
                               bool may_span_stretch) {
  CallStack::Stray& stray = stack.stray;
  const bool is_open = stack.holds(function);
  if (const auto skipped = stray.skipped.find(function);
      !is_open && skipped != stray.skipped.end() && skipped->second != 0) {
    // It was held to be gone, yet it returns: it was in another task, which any call may have run.
    --skipped->second;
    model_.account.doubt(stack.context(), audience_.is_listening() ? kCallsCross : Doubts{0});
    return;
  }
  const bool is_fault = !stack.empty() && !stray.is_unwinding;
  if (is_fault) {
    first_out_of_order_ = out_of_order_++ == 0 ? function : first_out_of_order_;
    ++stray.exits;
  }
  while (!stack.empty() && stack.top() != function) {
    Call call = stack.pop(CallEnd::kUnwound, now);
    if (is_fault) {
      ++stray.skipped[call.function];
      call.doubts |= kCallsCross;
      call.self_doubts |= kCallsCross;
    }
    report(stack, call);
  }
  if (!is_open) {
    Call call = stack.pop_unknown(function, CallEnd::kSeen, now);
    call.spans_stretch = may_span_stretch;
    waits_.spend(stack.context(), function, audience_.is_listening() ? call.self : 0, true);
    report(stack, call);
  } else if (!stack.takes_as_own_exit()) {
    report(stack, stack.pop(CallEnd::kSeen, now));
  }
  stray.depth = stack.depth();
}

void Calls::announce_site(CallStack& stack, std::uint64_t address) {
  (scope_.flat ? flat_.sites(stack.context()) : stack.sites).announce(address);
}

void Calls::doubt(CallStack& stack, Doubts doubts) {
  stack.doubt(doubts);
  flat_.doubt(doubts);
  if (audience_.is_listening()) {
    model_.account.doubt(stack.context(), doubts);
    model_.interval_doubts |= doubts;
  }
}

void Calls::unwind(CallStack& stack, std::size_t depth, CallEnd how, Moment now) {
  while (stack.depth() > depth) {
    report(stack, stack.pop(how, now));
  }
}

const symbols::Symbol* Calls::open_all_along(const CallStack& stack) {
  const Context& context = model_.contexts[stack.context()];
  if (model_.image == nullptr || context.idle || context.kind == ContextKind::kInterrupt ||
      (!has_calls_ && model_.sampled.count() != 0)) {
    return nullptr;
  }
  const auto names = [&](bool only_outermost) {
    Callers::Names all;
    for (const FunctionId function : stack.returned(only_outermost)) {
      all.insert(model_.functions[function].name);
    }
    return all;
  };
  const bool is_main = context.kind == ContextKind::kMain && context.core == 0;
  Callers::Names returned = names(false);
  if (!is_main) {
    returned.insert("main");
  }
  return callers().open_around(names(true), returned, is_main && model_.recording.lost_events == 0);
}

void Calls::close_late_callers(CallStack& stack, Moment now) {
  const Context& context = model_.contexts[stack.context()];
  for (const auto& [own, address] : scope_.late_callers) {
    if (own.kind == context.kind && own.core == context.core && own.number == context.number &&
        now.raw == scope_.to->ticks(model_.recording.ticks_per_second)) {
      unwind(stack, 0, CallEnd::kCut, now);
      const Call call = stack.pop_unknown(model_.functions.intern(address), CallEnd::kCut, now);
      waits_.spend(call.context, call.function, call.self, true);
      report(stack, call);
    }
  }
}

void Calls::forget(const std::function<bool(const CallStack&)>& is_lost, Doubts doubts,
                   Moment now) {
  for (CallStack* stack : in_use_) {
    if (is_lost(*stack)) {
      close_late_callers(*stack, now);
      close(*stack, CallEnd::kCut, doubts, now);
    }
  }
  std::erase_if(in_use_, [](const CallStack* stack) { return !stack->in_use; });
}

void Calls::forget_task(ContextId task, Moment now) {
  if (task < stacks_.size() && stacks_[task] && stacks_[task]->in_use) {
    close(*stacks_[task], CallEnd::kUnwound, 0, now);
    std::erase(in_use_, stacks_[task].get());
  }
}

bool Calls::has_rest(const CallStack& stack) const {
  return stack.rest().ticks != 0 && audience_.is_listening() && !scope_.flat;
}

void Calls::close(CallStack& stack, CallEnd how, Doubts doubts, Moment now) {
  if (!stack.empty()) {
    stack.doubt(doubts);
  }
  unwind(stack, 0, how, now);
  if (const Rest rest = stack.rest(); has_rest(stack)) {
    if (const symbols::Symbol* open = open_all_along(stack)) {
      const FunctionId function = model_.functions.intern(open->address);
      waits_.spend(rest.context, function, rest.ticks, true);
      report(stack, stack.pop_unknown(function, CallEnd::kCut, now));
    } else if (stack.chosen) {
      rests_[rest.context].ticks += rest.ticks;
      rests_[rest.context].doubts |= rest.doubts;
    }
  }
  if (audience_.is_listening()) {
    for (const auto& [function, ticks, calls] : stack.ended()) {
      waits_.spend(stack.context(), function, ticks, false);
      waits_.count(stack.context(), function, static_cast<double>(calls));
    }
  }
  stack.sites = {};
  stack.stray = {};
  stack.in_use = false;
  audience_.tell(&Observer::on_stack_reset, stack.context());
}

void Calls::take_up(CallStack& stack, Moment now) {
  stack.restart(now);
  for (std::uint32_t depth = 0; stack.chosen && depth < stack.depth(); ++depth) {
    audience_.tell(&Observer::on_enter,
                   Entry{stack.function_at(depth), stack.context(), depth, false, now});
  }
}

void Calls::choose_anew(std::uint64_t task, Moment now) {
  const ContextId id = model_.contexts.find_task(task);
  if (id >= stacks_.size() || !stacks_[id] || stacks_[id]->chosen ||
      !scope_.chooses(model_.contexts[id].name)) {
    return;
  }
  if (stacks_[id]->has_run() && audience_.is_listening()) {
    model_.contexts.warn_of_late_name(id, model_.recording.warnings);
  }
  stacks_[id]->chosen = true;
  take_up(*stacks_[id], now);
}

/// Two tasks that are in one function at once look like recursion.
void Calls::find_false_recursion(const CallStack& stack) {
  for (const FunctionId id : stack.reentered()) {
    const Function& function = model_.functions[id];
    if (function.symbol != nullptr && !callers().may_recurse(function.name)) {
      model_.account.doubt(stack.context(), kCallsCross);
      model_.recording.warnings.add(
          "stacks-broken",
          fmt::format("{} was entered while it was open, though it cannot call itself",
                      function.name));
      return;
    }
  }
}

std::vector<Rest> Calls::named(const std::map<ContextId, Rest>& rests) {
  // Samples say more than one row for a whole context would.
  if (!has_calls_ && model_.sampled.count() != 0) {
    return {};
  }
  std::vector<Rest> all;
  for (const auto& [id, rest] : rests) {
    const Context& context = model_.contexts[id];
    const std::string name = "(in " + context.name + ")";
    FunctionId& row = rest_rows_.try_emplace(id, kNoFunction).first->second;
    if (context.idle) {
      row = model_.functions.intern(kIdleAddress);
    } else if (row == kNoFunction || model_.functions[row].name != name) {
      row = model_.functions.make_up(name);
    }
    all.push_back({row, id, rest.ticks, rest.doubts});
  }
  return all;
}

void Calls::preview(Observer& observer, WaitBook& waits) {
  std::map<ContextId, Rest> rests = rests_;
  for (const CallStack* stack : audience_.is_listening() ? in_use_ : std::vector<CallStack*>()) {
    std::vector<Call> calls = stack->open_calls();
    if (const Rest rest = stack->rest(); has_rest(*stack)) {
      if (const symbols::Symbol* open = open_all_along(*stack)) {
        calls.push_back({.function = model_.functions.intern(open->address),
                         .context = rest.context,
                         .how_started = CallStart::kUnknown,
                         .how_ended = CallEnd::kCut,
                         .self = rest.ticks,
                         .total = rest.ticks,
                         .new_total = rest.ticks});
      } else if (stack->chosen) {
        rests[rest.context].ticks += rest.ticks;
      }
    }
    for (const auto& [function, ticks, count] : stack->ended()) {
      waits.spend(stack->context(), function, ticks, false);
      waits.count(stack->context(), function, static_cast<double>(count));
    }
    for (const Call& call : calls) {
      waits.spend(call.context, call.function, call.self, call.is_open_all_along());
      if (stack->chosen) {
        observer.on_exit(call);
      }
    }
  }
  for (const Rest& rest : named(rests)) {
    observer.on_rest(rest);
  }
}

void Calls::expect_probes() {
  if (!std::exchange(has_probes_, true) && model_.recording.kind == Source::kLog &&
      model_.image != nullptr) {
    doubt_unseen_handlers(*model_.image, model_.recording);
  }
}

void Calls::doubt_contexts() {
  for (const std::unique_ptr<CallStack>& stack : stacks_) {
    if (stack) {
      model_.account.doubt(stack->context(), stack->doubts_of_probes());
    }
  }
}

void Calls::finish() {
  for (const std::unique_ptr<CallStack>& stack : stacks_) {
    if (stack && model_.recording.is_of_image) {
      find_false_recursion(*stack);
    }
  }
  for (const Rest& rest : named(rests_)) {
    if (model_.image != nullptr && may_sleep(model_, rest, *stacks_[rest.context], callers())) {
      model_.account.sleep(rest.context, rest.function, rest.ticks, false);
    }
    audience_.tell(&Observer::on_rest, rest);
  }
  if (out_of_order_ != 0) {
    model_.recording.warnings.add(
        "stacks-broken",
        fmt::format("{} exit(s), first that of {}, did not match the call stack; the frames above "
                    "were closed there",
                    out_of_order_, model_.functions[first_out_of_order_].name));
  }
  if (unwound_ != 0) {
    model_.recording.details["frames left by longjmp or exceptions"] = std::to_string(unwound_);
  }
}

}  // namespace tickprof
