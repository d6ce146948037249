#include "stacks/waits/wait_book.h"

#include <cmath>

#include "stacks/thresholds.h"
#include "stacks/waits/wait_code.h"

namespace tickprof {
namespace {

/// Work that may pass for sleep.
constexpr double kMostWork = 0.01;
constexpr double kLeastMissed = 0.0005;

}  // namespace

void WaitBook::spend(ContextId context, FunctionId function, std::uint64_t ticks, bool is_outer) {
  self_[{context, function}] += static_cast<double>(ticks);
  if (is_outer) {
    outer_.emplace(context, function);
  }
}

void WaitBook::stand_in(const StandIn& call) {
  const Estimate all = Estimate::of(call);
  count(call.context, call.function, call.weight);
  const FunctionId caller = call.open != 0 ? call.callers[call.open - 1] : kNoFunction;
  moved_[{{call.context, caller}, call.function}] -= all.self + all.cost;
  moved_[{{call.context, call.function}, call.function}] += all.self;
}

void WaitBook::miss(unsigned core, ContextId context, FunctionId function, double ticks,
                    bool only_by_handlers) {
  Missed& missed = missed_[{core, {context, function}}];
  missed.all += ticks;
  missed.by_handlers += only_by_handlers ? ticks : 0;
}

/// In ticks, and only roughly: a probe's cost is all that the log says of the core's speed.
double WaitBook::work_between_calls(const Model& model, WaitCode& code, const Place& place) const {
  constexpr double kInstructionsOfAProbe = 30;
  const auto& per_call = code.work_per_call(*model.functions[place.second].symbol);
  double instructions = 0;
  for (auto each = calls_.lower_bound({place.first, 0});
       each != calls_.end() && each->first.first == place.first; ++each) {
    const auto own = per_call.find(model.functions[each->first.second].symbol);
    instructions += own != per_call.end() ? own->second * each->second : 0;
  }
  return instructions * model.recording.probe_cost / kInstructionsOfAProbe;
}

void WaitBook::settle(Model& model, WaitCode& code) const {
  const auto pastime = [&](const Place& place, double ticks, double least) {
    const symbols::Symbol* symbol = model.functions[place.second].symbol;
    return symbol != nullptr && !model.contexts[place.first].idle &&
                   ticks > least * static_cast<double>(model.raw_ticks)
               ? code.of(*symbol)
               : Pastime{};
  };
  for (const auto& [key, missed] : missed_) {
    const auto& [core, place] = key;
    // Code that also works may have blocked, and then it missed nothing.
    if (const Pastime own = pastime(place, missed.all, kLeastMissed); own.polls && !own.sleeps) {
      model.account.poll(core, place.first, own.works ? missed.by_handlers : missed.all,
                         !own.works);
    }
  }
  if ((model.recording.doubts & kTimeAwake) != 0) {
    return;
  }
  std::map<Place, double> self = self_;
  std::map<ContextId, Place> outermost;
  for (const Place& place : outer_) {
    Place& best = outermost.try_emplace(place.first, place).first->second;
    best = self[place] > self[best] ? place : best;
  }
  for (const auto& [key, ticks] : moved_) {
    const auto& [place, counted] = key;
    if (place.second != kNoFunction || outermost.contains(place.first)) {
      self[place.second != kNoFunction ? place : outermost[place.first]] +=
          ticks * model.skipped.scale(counted);
    }
  }
  for (const auto& [place, ticks] : self) {
    if (const Pastime own = pastime(place, ticks, kLeastSleep); own.sleeps) {
      const bool is_sure = !own.works && !own.polls &&
                           work_between_calls(model, code, place) <=
                               kMostWork * static_cast<double>(model.raw_ticks);
      model.account.sleep(place.first, place.second, static_cast<std::uint64_t>(std::round(ticks)),
                          is_sure);
    }
  }
}

}  // namespace tickprof
