#include "analysis/profile.h"

#include <algorithm>

#include "reader/totals_table.h"
#include "stacks/plain_calls.h"

namespace tickprof {
namespace {

inline void add_call(FunctionStats& stats, const Call& call) {
  stats.self += call.self;
  stats.total += call.new_total;
  stats.elapsed += call.new_elapsed;
  stats.exits += call.how_ended == CallEnd::kSeen ? 1 : 0;
  stats.unwound += call.how_ended == CallEnd::kUnwound ? 1 : 0;
  if (call.whole()) {
    if (stats.durations.add(call.total)) [[unlikely]] {
      stats.worst_start = call.start;
      stats.worst_context = call.context;
    }
    stats.last = call.total;
  } else {
    ++stats.partial_calls;
    stats.partial_self += call.self;
  }
}

FunctionStats stats_of(const format::TotalsRecord& row) {
  FunctionStats stats;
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

}  // namespace

double FunctionStats::mean_self() const {
  const auto whole = static_cast<double>(durations.count());
  return whole != 0 ? static_cast<double>(self - partial_self) / whole : 0;
}

void FunctionStats::add(const FunctionStats& other) {
  if (other.durations.max() > durations.max() || durations.count() == 0) {
    worst_start = other.worst_start;
    worst_context = other.worst_context;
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
  durations.add(other.durations);
}

void Profile::on_enter(const Entry& entry) {
  if (!entry.seen) {
    return;
  }
  FunctionStats& own = stats(entry.function);
  ++own.calls;
  own.entries.tick(entry.at.raw, stretch_);
}

void Profile::on_exit(const Call& call) {
  FunctionStats& own = stats(call.function);
  if (call.site != 0 || own.has_call_sites_) [[unlikely]] {
    add_to_call_site(own, call);
  }
  add_call(own, call);
}

[[gnu::flatten]] void Profile::on_calls(PlainCalls& calls) {
  // With no path that hands a Call on, it never has to be put together in memory.
  struct Listener {
    Profile& profile;
    void on_enter(const Entry& entry) { profile.on_enter(entry); }
    void on_exit(const Call& call) { add_call(profile.functions_[call.function], call); }
  } listener{*this};
  if (call_sites_.empty()) {
    calls.play(listener);
  }
}

void Profile::make_room(std::size_t functions) {
  functions_.resize(functions);
  known_ = functions;
}

void Profile::add_to_call_site(FunctionStats& own, const Call& call) {
  const std::uint64_t entered = call.how_started == CallStart::kSeen ? 1 : 0;
  if (!own.has_call_sites_) {
    without_call_site_[call.function] = own;
    without_call_site_[call.function].calls = own.exits + own.unwound;
    own.has_call_sites_ = true;
  }
  FunctionStats& part =
      call.site != 0 ? call_sites_[{call.function, call.site}] : without_call_site_[call.function];
  part.calls += entered;
  add_call(part, call);
}

const FunctionStats* Profile::without_call_site(FunctionId function) const {
  const auto found = without_call_site_.find(function);
  return found != without_call_site_.end() ? &found->second : nullptr;
}

void Profile::on_event(const Event& event, ContextId /*context*/, Moment at) {
  sample_watch_.on_event(event, at);
  if (event.kind == EventKind::kSample) {
    ++stats(model_.functions.containing(event.subject)).samples;
    ++samples_;
  }
}

void Profile::on_gap(const Gap& gap) {
  ++stretch_;
  sample_watch_.on_break(gap.core);
}

void Profile::on_record(unsigned /*core*/, format::RecordKind kind,
                        std::span<const std::uint32_t> payload) {
  if (kind == format::kTotals) {
    const auto row = read_as<format::TotalsRecord>(payload, 1);
    const std::uint64_t address = model_.recording.address_high | (row.address & ~1U);
    stats(model_.functions.intern(address)).add(stats_of(row));
  }
}

void Profile::on_end(unsigned core, Moment /*at*/) {
  ++stretch_;
  sample_watch_.on_break(core);
}

void Profile::on_finish() {
  make_room(model_.functions.size());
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
