#include "analysis/live_activity.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/shares.h"

namespace tickprof {

void Growth::sample(std::vector<std::uint64_t> amounts) {
  if (amounts == newest_) {
    return;
  }
  std::rotate(earlier_.begin(), earlier_.begin() + 1, earlier_.end());
  earlier_.back() = std::exchange(newest_, std::move(amounts));
}

std::uint64_t Growth::sum(const Amounts& amounts) {
  return std::accumulate(amounts.begin(), amounts.end(), std::uint64_t{0});
}

std::vector<std::uint32_t> Growth::ranking() const {
  std::vector<std::uint32_t> ids(newest_.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::erase_if(ids, [&](std::uint32_t id) { return all(id) == 0; });
  std::stable_sort(ids.begin(), ids.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::pair(recent(a), all(a)) > std::pair(recent(b), all(b));
  });
  return ids;
}

void LiveActivity::sample() {
  const std::vector<FunctionStats>& all = profile_.functions();
  const bool by_samples = has_only_samples(profile_.whole(), profile_.samples());
  if (by_samples != std::exchange(by_samples_, by_samples)) {
    functions_ = {};
  }
  std::vector<std::uint64_t> amounts;
  for (const FunctionStats& stats : all) {
    amounts.push_back(by_samples ? stats.samples : stats.self);
  }
  functions_.sample(std::exchange(amounts, {}));
  for (const Clock& clock : clocks_) {
    amounts.push_back(clock.ticks);
  }
  contexts_.sample(std::move(amounts));
}

LiveActivity::Clock& LiveActivity::reach(ContextId context, Moment at) {
  if (context >= clocks_.size()) {
    clocks_.resize(context + 1);
  }
  Clock& clock = clocks_[context];
  clock.ticks += clock.runs ? ticks_between(clock.since, at.net) : 0;
  clock.since = at.net;
  return clock;
}

void LiveActivity::on_switch(const Switch& change) {
  if (change.from != kNoContext) {
    reach(change.from, change.at).runs = false;
  }
  if (change.to != kNoContext) {
    reach(change.to, change.at).runs = true;
  }
}

void LiveActivity::on_event(const Event& event, ContextId context, Moment at) {
  if (context != kNoContext) {
    reach(context, at);
  }
  if (is_number(event.kind) || event.kind == EventKind::kState) {
    last_values_[names_.name(event.subject)] = event;
  }
}

}  // namespace tickprof
