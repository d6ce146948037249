#include "analysis/profile.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/shares.h"
#include "analysis/totals_account.h"
#include "stacks/plain_calls.h"
#include "stacks/thresholds.h"
#include "symbols/patches.h"

namespace tickprof {
namespace {

FunctionStats stats_of(const TotalsAccount::Row& row) {
  FunctionStats stats;
  stats.returned = row.returned;
  stats.removed = row.removed;
  stats.idle_in_totals = row.is_idle ? row.self : 0;
  stats.doubts = row.doubts | row.self_doubts;
  stats.self_doubts = row.self_doubts;
  stats.share_doubts = row.share_doubts;
  stats.calls = row.calls;
  stats.exits = exits_of(row);
  stats.self = row.self;
  stats.partial_calls = row.calls - stats.exits;
  // The target does not keep these apart.
  stats.partial_self = row.calls != 0 ? stats.self / row.calls * stats.partial_calls : 0;
  stats.total = row.total;
  stats.durations.add_summary(stats.exits, row.total + row.inner, row.min, row.max);
  return stats;
}

/// A function's share is its part of its context's, so it has its part of the doubt about that.
Doubts doubts_of_part(const Account& account, ContextId context, std::uint64_t ticks) {
  const auto [least, most] = account.share_range(context);
  const double returned = account.share(context, ticks) - share_of(ticks, account.whole());
  const bool is_slack = (most - least) * share_of(ticks, account.ticks(context)) >= kLeastSlack;
  const bool may_sleep = account.may_sleep_share(context) != 0 && returned >= kLeastSlack;
  const bool is_crowded = account.share(context, ticks) * account.crowding(context) >= kLeastSlack;
  return (is_slack ? kProbesDominate : Doubts{0}) | (may_sleep ? kMaySleep : Doubts{0}) |
         (is_crowded ? kCodeChanged : Doubts{0});
}

}  // namespace

void FunctionStats::move_to(ContextId context) {
  if (self != self_at_move_) {
    self_before_move_[context_] += self - self_at_move_;
  }
  self_at_move_ = self;
  context_ = context;
}

std::map<ContextId, std::uint64_t> FunctionStats::self_by_context() const {
  std::map<ContextId, std::uint64_t> parts = self_before_move_;
  parts[context_] += self - self_at_move_;
  return parts;
}

void FunctionStats::set_self_in(ContextId context, std::uint64_t ticks) {
  move_to(context);
  const std::uint64_t before = std::exchange(self, self - self_in(context) + ticks);
  if (self < before) {
    partial_self =
        static_cast<std::uint64_t>(share_of(partial_self, before) * static_cast<double>(self));
  }
}

double FunctionStats::mean_self() const {
  const auto whole = static_cast<double>(durations.count());
  return whole != 0 ? static_cast<double>(self - partial_self) / whole : 0;
}

void FunctionStats::add(const FunctionStats& other) {
  if (other.durations.max() > durations.max() || durations.count() == 0) {
    worst_start = other.worst_start;
    worst_context = other.worst_context;
    worst_values = other.worst_values;
  }
  calls += other.calls;
  exits += other.exits;
  self += other.self;
  partial_calls += other.partial_calls;
  partial_self += other.partial_self;
  total += other.total;
  elapsed += other.elapsed;
  unwound += other.unwound;
  samples += other.samples;
  removed += other.removed;
  doubts |= other.doubts;
  self_doubts |= other.self_doubts;
  share += other.share;
  share_doubts |= other.share_doubts;
  returned += other.returned;
  idle_in_totals += other.idle_in_totals;
  durations.add(other.durations);
}

void Profile::add_call(FunctionStats& stats, const Call& call, PayloadId values) {
  if (stats.context_ != call.context) [[unlikely]] {
    stats.move_to(call.context);
  }
  stats.self += call.self;
  stats.total += call.new_total;
  stats.elapsed += call.new_elapsed;
  stats.exits += call.how_ended == CallEnd::kSeen ? 1 : 0;
  stats.unwound += call.how_ended == CallEnd::kUnwound ? 1 : 0;
  if (call.doubts != 0) {
    stats.doubts |= call.doubts;
    stats.self_doubts |= call.self_doubts;
    stats.removed += call.new_elapsed != 0 ? call.removed : 0;
  }
  if (call.whole()) {
    if (stats.durations.add(call.total)) [[unlikely]] {
      stats.worst_start = call.start;
      stats.worst_context = call.context;
      stats.worst_values = values;
    }
    stats.last = call.total;
  } else {
    ++stats.partial_calls;
    stats.partial_self += call.self;
  }
}

void Profile::on_enter(const Entry& entry) {
  if (values_.is_used()) [[unlikely]] {
    values_.enter(entry);
  }
  if (entry.seen) {
    FunctionStats& own = stats(entry.function);
    ++own.calls;
    own.entries.tick(entry.context < cores_.size() ? cores_[entry.context] : 0, entry.at.raw,
                     coverage_);
  }
}

void Profile::on_exit(const Call& call) {
  const PayloadId values = values_.is_used() ? values_.leave(call) : 0;
  FunctionStats& own = stats(call.function);
  if (call.site != 0 || own.has_call_sites_) [[unlikely]] {
    add_to_call_site(own, call, values);
  }
  if (call.how_started == CallStart::kUnknown) [[unlikely]] {
    skipped_.find_caller(call.context, call.function);
  }
  add_call(own, call, values);
}

void Profile::on_calls(PlainCalls& calls) {
  if (!call_sites_.empty() || values_.is_used()) {
    calls.play(*this);
    return;
  }
  stats(static_cast<FunctionId>(model_.functions.size() - 1));
  FunctionStats* const all = functions_.data();
  const std::uint64_t view = coverage_.view(calls.core());
  for (const PlainCalls::Entered& entry : calls.entries()) {
    FunctionStats& own = all[entry.function];
    ++own.calls;
    if (!own.entries.tick_as_usual(view, entry.at.raw)) [[unlikely]] {
      own.entries.tick(calls.core(), entry.at.raw, coverage_);
    }
  }
  const ContextId context = calls.context();
  const Doubts if_dense = calls.probes_change_code() ? kCodeChanged : 0U;
  for (const PlainCalls::Left& call : calls.exits()) {
    FunctionStats& own = all[call.function];
    if (own.context_ != context || call.is_inner != 0 || call.probes_dominate != 0 ||
        ((if_dense & ~own.self_doubts) != 0 && is_dense(call.removed, call.total))) [[unlikely]] {
      add_call(own, calls.call(call), 0);
      continue;
    }
    own.self += call.self;
    own.total += call.total;
    own.elapsed += call.elapsed;
    ++own.exits;
    own.last = call.total;
    if (own.durations.add(call.total)) [[unlikely]] {
      own.worst_start = call.start;
      own.worst_context = context;
    }
  }
}

void Profile::on_stand_in(const StandIn& call) {
  skipped_.add(call);
  if (stats(call.function).has_call_sites_) {
    stand_ins_[{call.function, 0}].add(call);
  }
}

void Profile::make_room(std::size_t functions) {
  functions_.resize(functions);
  known_ = functions;
}

void Profile::add_to_call_site(FunctionStats& own, const Call& call, PayloadId values) {
  const std::uint64_t entered = call.how_started == CallStart::kSeen ? 1 : 0;
  if (const auto latest = stand_ins_.extract({call.function, 0}); latest && call.site != 0) {
    stand_ins_[{call.function, call.site}].add(latest.mapped());
  }
  if (call.site == 0 && entered == 0 && model_.skipped.has(call.function)) {
    return;  // It is part of a call that was not timed, which some site stands for.
  }
  if (!own.has_call_sites_) {
    without_call_site_[call.function] = own;
    without_call_site_[call.function].calls = own.exits + own.unwound;
    own.has_call_sites_ = true;
  }
  FunctionStats& part =
      call.site != 0 ? call_sites_[{call.function, call.site}] : without_call_site_[call.function];
  part.calls += entered;
  add_call(part, call, values);
}

/// Gives each site its part of the function's row, in which the calls that were not timed have been
/// added, and those of its callees taken out.
void Profile::spread_over_call_sites(FunctionId function) {
  std::vector<std::pair<FunctionStats*, Estimate>> parts{{&without_call_site_[function], {}}};
  for (auto each = call_sites_.lower_bound({function, 0});
       each != call_sites_.end() && each->first.first == function; ++each) {
    parts.emplace_back(&each->second, model_.skipped.estimate(function, stand_ins_[each->first]));
  }
  const FunctionStats& all = functions_[function];
  // Rounded so that the parts add up.
  const auto spread = [&](std::uint64_t FunctionStats::*figure, double Estimate::*more) {
    std::vector<double> ends;
    double sum = 0;
    for (const auto& [part, skipped] : parts) {
      ends.push_back(sum += static_cast<double>(part->*figure) + skipped.*more);
    }
    std::vector<std::uint64_t> pieces;
    std::uint64_t given = 0;
    for (const double end : ends) {
      const std::uint64_t due =
          sum != 0 ? std::llround(end / sum * static_cast<double>(all.*figure)) : 0;
      pieces.push_back(due - std::exchange(given, due));
    }
    return pieces;
  };
  const auto calls = spread(&FunctionStats::calls, &Estimate::calls);
  const auto self = spread(&FunctionStats::self, &Estimate::self);
  const auto total = spread(&FunctionStats::total, &Estimate::self);
  const auto elapsed = spread(&FunctionStats::elapsed, &Estimate::self);
  const bool is_counted = model_.skipped.has(function);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    FunctionStats& part = *parts[i].first;
    if (!part.seen()) continue;
    if (!is_counted && part.total != total[i]) {
      part.durations.scale(share_of(total[i], part.total));
    }
    const double factor = share_of(self[i], part.self);
    for (const auto& [context, ticks] : part.self_by_context()) {
      part.set_self_in(context, std::llround(static_cast<double>(ticks) * factor));
    }
    part.calls = calls[i];
    part.total = total[i];
    part.elapsed = elapsed[i];
    constexpr Doubts kOfCounting = kEstimated | kCountIncomplete | kProbesDominate;
    part.doubts |= all.doubts & ((all.doubts & kEstimated) != 0 ? kOfCounting : kCountIncomplete);
    part.self_doubts |= all.self_doubts & kEstimated;
  }
}

const FunctionStats* Profile::without_call_site(FunctionId function) const {
  const auto found = without_call_site_.find(function);
  return found != without_call_site_.end() ? &found->second : nullptr;
}

void Profile::on_event(const Event& event, ContextId context, Moment at) {
  sample_watch_.on_event(event, at);
  values_.take(event, context);
  if (event.kind == EventKind::kSample) {
    stats(model_.functions.containing(event.subject)).samples += event.value;
    samples_ += event.value;
  }
}

void Profile::on_background(const Event& event, ContextId /*context*/, Moment at) {
  sample_watch_.on_event(event, at);
}

void Profile::on_rest(const Rest& rest) {
  FunctionStats& own = stats(rest.function);
  skipped_.find_rest(rest.context, rest.function);
  own.move_to(rest.context);
  own.self += rest.ticks;
  own.partial_self += rest.ticks;
  own.total += rest.ticks;
  own.doubts |= rest.doubts;
  own.self_doubts |= rest.doubts;
}

void Profile::on_switch(const Switch& change) {
  if (change.to != kNoContext) {
    cores_.resize(std::max<std::size_t>(cores_.size(), change.to + 1));
    cores_[change.to] = static_cast<std::uint8_t>(change.core);
  }
  if (change.from == kNoContext) {
    coverage_.start(change.core, change.at.raw);
  }
}

void Profile::on_doubt(unsigned core, Doubts doubts, Moment at) {
  if ((doubts & kLengthUnknown) != 0) {
    coverage_.restart(core, at.raw);
  }
}

void Profile::on_gap(const Gap& gap) {
  coverage_.restart(gap.core, gap.to.raw);
  sample_watch_.on_break(gap.core);
}

void Profile::on_record(unsigned /*core*/, format::RecordKind kind,
                        std::span<const std::uint32_t> payload) {
  if (kind != format::kTotals) {
    return;
  }
  totals_ = totals_ ? totals_ : std::make_shared<TotalsAccount>(model_);
  for (const TotalsAccount::Row& row : totals_->take(read_as<TotalsRow>(payload, 1))) {
    const std::uint64_t address = row.address == TotalsRow::kIdle
                                      ? kIdleAddress
                                      : model_.recording.address_high | (row.address & ~1U);
    if (row.address == TotalsRow::kNoCall && no_call_ == kNoFunction) {
      no_call_ = model_.functions.make_up("(in no call)");
    }
    FunctionStats& own =
        stats(row.address != TotalsRow::kNoCall ? model_.functions.intern(address) : no_call_);
    own.move_to(kNoContext);
    own.add(stats_of(row));
    on_target_ += row.self + row.returned;
  }
}

void Profile::on_end(unsigned core, Moment /*at*/) {
  coverage_.stop(core);
  sample_watch_.on_break(core);
}

void Profile::settle(FunctionId function, FunctionStats& stats, std::uint64_t sum) const {
  const Account& account = model_.account;
  const std::uint64_t all = account.whole() + on_target_;
  Doubts doubts = model_.recording.doubts;
  for (const auto& [context, ticks] : stats.self_by_context()) {
    stats.share += context == kNoContext
                       ? share_of(ticks + stats.returned, all)
                       : account.share(context, function, ticks) * share_of(account.whole(), all);
    doubts |= account.doubts(context) & kCallsCross;
    stats.share_doubts |= context != kNoContext ? doubts_of_part(account, context, ticks) : 0;
  }
  stats.share = model_.nested ? stats.share : share_of(stats.self, sum);
  stats.doubts |= doubts;
  stats.self_doubts |= doubts;
  const symbols::Symbol* symbol = model_.functions[function].symbol;
  if (const symbols::Patches* patches = model_.recording.patches;
      patches != nullptr && symbol != nullptr && stats.seen() &&
      (patches->traits_of(symbol->address) & symbols::Patches::kMissesCalls) != 0) {
    stats.doubts |= kCountIncomplete;
  }
}

void Profile::on_finish() {
  make_room(model_.functions.size());
  skipped_.apply(model_, functions_);
  for (FunctionId id = 0; id < functions_.size() && !model_.skipped.counts().empty(); ++id) {
    if (functions_[id].has_call_sites_) spread_over_call_sites(id);
  }
  const std::uint64_t sum = whole();
  for (FunctionId id = 0; id < functions_.size(); ++id) {
    settle(id, functions_[id], sum);
  }
  for (auto& [site, each] : call_sites_) {
    settle(site.first, each, sum);
  }
  for (auto& [function, each] : without_call_site_) {
    settle(function, each, sum);
  }
  sample_watch_.warn(model_.recording.warnings);
}

std::uint64_t Profile::whole() const {
  std::uint64_t sum = 0;
  for (const FunctionStats& each : functions_) {
    sum += each.self;
  }
  return model_.whole(sum);
}

bool Profile::is_too_short(const FunctionStats& stats) const {
  const Recording& recording = model_.recording;
  // Without probes that cost anything, the counter counts exactly: instructions, or a script.
  if (stats.durations.count() == 0 || recording.probe_cost == 0) {
    return false;
  }
  const double cost = model_.compensated ? recording.probe_cost : 2 * recording.probe_cost;
  return stats.durations.mean() < std::max(cost, 4.0 * static_cast<double>(recording.resolution));
}

}  // namespace tickprof
