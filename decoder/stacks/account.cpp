#include "stacks/account.h"

#include <algorithm>
#include <tuple>

#include "stacks/thresholds.h"

namespace tickprof {

Account::Entry& Account::entry(ContextId context) {
  entries_.resize(std::max<std::size_t>(entries_.size(), context + 1));
  return entries_[context];
}

Account::Core& Account::core_at(unsigned core) {
  cores_.resize(std::max<std::size_t>(cores_.size(), core + 1));
  return cores_[core];
}

Account::Turns& Account::turns_of(unsigned core, ContextId context) {
  std::vector<Turns>& all = core_at(core).turns;
  all.resize(std::max<std::size_t>(all.size(), context + 1));
  return all[context];
}

void Account::book(unsigned core, ContextId context, std::uint64_t ticks, std::uint64_t removed) {
  Entry& all = entry(context);
  all.ticks += ticks;
  all.removed += removed;
  Turns& turns = turns_of(core, context);
  Core& own = cores_[core];
  turns.first = turns.ticks == 0 ? own.clock : turns.first;
  turns.last = own.clock += ticks + removed;
  turns.ticks += ticks;
  turns.removed += removed;
  turns.follows_task = turns.follows_task || own.ran_task;
  own.ran_task = own.ran_task || (*contexts_)[context].kind == ContextKind::kTask;
}

std::uint64_t Account::remove(unsigned core, ContextId context, std::uint64_t ticks) {
  Turns& turns = turns_of(core, context);
  ticks = std::min(ticks, turns.ticks);
  turns.ticks -= ticks;
  turns.removed += ticks;
  entry(context).ticks -= ticks;
  entry(context).removed += ticks;
  return ticks;
}

void Account::poll(unsigned core, ContextId context, double ticks, bool is_sure) {
  Turns& turns = turns_of(core, context);
  (is_sure ? turns.polled : turns.maybe_polled) += ticks;
}

void Account::sleep(ContextId context, FunctionId function, std::uint64_t ticks, bool is_sure) {
  Entry& own = entry(context);
  (is_sure ? own.asleep : own.maybe_asleep) +=
      std::min(ticks, own.ticks - own.asleep - own.maybe_asleep);
  if (is_sure) {
    sleepers_.emplace(context, function);
  } else {
    workers_.insert(function);
  }
}

std::vector<ContextId> Account::fillers(const Core& core) const {
  // Code that ran only for a while, as before the scheduler started, filled no time after that.
  const auto rank = [&](ContextId id) {
    const Context& context = (*contexts_)[id];
    const Turns& turns = core.turns[id];
    const bool lasts = 2 * (turns.last - turns.first) >= core.clock;
    if (!context.idle && at(id).asleep != 0) {
      return std::tuple(true, false, false, false, false, decltype(contexts_->urgency(0)){});
    }
    return std::tuple(!context.idle, true, context.kind == ContextKind::kInterrupt, !lasts,
                      context.kind == ContextKind::kMain && !turns.follows_task,
                      lasts ? contexts_->urgency(context.priority) : 0);
  };
  std::vector<ContextId> best;
  for (ContextId id = 0; id < core.turns.size(); ++id) {
    if (core.turns[id].ticks == 0 || (!best.empty() && rank(best[0]) < rank(id))) {
      continue;
    }
    if (!best.empty() && rank(id) < rank(best[0])) {
      best.clear();
    }
    best.push_back(id);
  }
  return best;
}

void Account::give_back(const Core& core) {
  const std::vector<ContextId> ids = fillers(core);
  double removed = 0;
  double polled = 0;
  for (const Turns& turns : core.turns) {
    removed += static_cast<double>(turns.removed);
    polled += turns.polled;
  }
  // Waits that interrupt each other have missed the same ticks.
  const double granted = polled > removed ? removed / polled : 1;
  double doubtful = 0;
  for (ContextId id = 0; id < core.turns.size(); ++id) {
    const Turns& turns = core.turns[id];
    Entry& own = entries_[id];
    if (own.ticks != 0) {
      own.stretch += granted * turns.polled / static_cast<double>(own.ticks);
      removed -= granted * turns.polled;
    }
    // In a wait that ends by the clock, the probes' time would have stayed where it was.
    if (!std::binary_search(ids.begin(), ids.end(), id)) {
      const double slack =
          turns.maybe_polled +
          ((own.doubts & kProbesDominate) != 0 ? static_cast<double>(turns.removed) : 0);
      own.slack += slack;
      doubtful += slack;
    }
  }
  // Of a context that sleeps, only the sleep would have been longer.
  const auto room = [&](ContextId id) {
    const Entry& own = entries_[id];
    return static_cast<double>(core.turns[id].ticks) *
           (own.asleep != 0 ? static_cast<double>(own.asleep) / static_cast<double>(own.ticks) : 1);
  };
  double filled = 0;
  for (const ContextId id : ids) {
    filled += room(id);
  }
  for (const ContextId id : ids) {
    Entry& own = entries_[id];
    const double part = room(id) / filled;
    (own.asleep != 0 ? own.sleep_stretch : own.stretch) +=
        part * removed / static_cast<double>(own.asleep != 0 ? own.asleep : own.ticks);
    own.fills = own.fills || removed > 0;
    own.slack -= part * doubtful;
  }
}

/// What changed code takes more is missing from those that fill the core's time.
void Account::weigh_changed_code(const Core& core) {
  const std::vector<ContextId> ids = fillers(core);
  double of_all = 0;
  double of_others = 0;
  double filled = 0;
  for (ContextId id = 0; id < core.turns.size(); ++id) {
    const bool is_changed = (entries_[id].doubts & kCodeChanged) != 0;
    const double more =
        is_changed ? kMostCodeChange * static_cast<double>(core.turns[id].removed) : 0;
    of_all += more;
    entries_[id].shift += more;
    if (std::ranges::binary_search(ids, id)) {
      filled += static_cast<double>(core.turns[id].ticks);
    } else {
      of_others += more;
    }
  }
  for (const ContextId id : ids) {
    entries_[id].shift += of_others * static_cast<double>(core.turns[id].ticks) / filled;
    entries_[id].crowding = std::max(entries_[id].crowding, of_all / filled);
  }
}

void Account::settle(std::uint64_t whole, Doubts of_all) {
  whole_ = whole;
  entries_.resize(contexts_->size());
  for (const Core& core : cores_) {
    give_back(core);
    weigh_changed_code(core);
  }
  const double per_tick = whole != 0 ? 1 / static_cast<double>(whole) : 0;
  for (Entry& each : entries_) {
    each.slack *= per_tick;
    const bool matters = each.slack >= kLeastSlack || each.slack <= -kLeastSlack;
    each.slack = matters ? each.slack : 0;
    // A handler that is rare has no share to speak of, but its runs have their lengths.
    const bool is_changed =
        each.shift * per_tick >= kLeastSlack ||
        ((each.doubts & kCodeChanged) != 0 && is_dense(each.removed, each.ticks));
    each.settled_doubts = of_all | (each.doubts & ~(kProbesDominate | kCodeChanged)) |
                          (matters ? kProbesDominate : Doubts{0}) |
                          (is_changed ? kCodeChanged : Doubts{0});
  }
}

std::pair<double, double> Account::share_range(ContextId context) const {
  const double slack = at(context).slack;
  return {share(context) + std::min(slack, 0.0), share(context) + std::max(slack, 0.0)};
}

}  // namespace tickprof
