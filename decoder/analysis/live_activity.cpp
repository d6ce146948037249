#include "analysis/live_activity.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "analysis/shares.h"

namespace tickprof {
namespace {

std::uint64_t sum(const std::vector<std::uint64_t>& amounts) {
  return std::accumulate(amounts.begin(), amounts.end(), std::uint64_t{0});
}

}  // namespace

void Growth::sample(std::vector<std::uint64_t> amounts, std::uint64_t whole) {
  if (amounts != newest_.each) {
    std::rotate(earlier_.begin(), earlier_.begin() + 1, earlier_.end());
    earlier_.back() = newest_;
  }
  newest_ = {std::move(amounts), whole};
}

double Growth::share(std::size_t id) const { return share_of(all(id), newest_.whole); }

double Growth::recent_share(std::size_t id) const {
  return share_of(recent(id), newest_.whole - earlier_.front().whole);
}

std::vector<std::uint32_t> Growth::ranking() const {
  std::vector<std::uint32_t> ids(newest_.each.size());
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
  // Pins run side by side, so each is a share of the capture's length.
  functions_.sample(amounts, model_.has_pins() ? latest_ - earliest_.value_or(0) : sum(amounts));
  amounts.clear();
  for (const Clock& clock : clocks_) {
    amounts.push_back(model_.has_pins() ? 0 : clock.ticks);
  }
  contexts_.sample(amounts, sum(amounts));
}

LiveActivity::Clock& LiveActivity::reach(ContextId context, Moment at) {
  if (context >= clocks_.size()) {
    clocks_.resize(context + 1);
  }
  Clock& clock = clocks_[context];
  clock.ticks += clock.runs ? ticks_between(clock.since, at.net) : 0;
  clock.since = at.net;
  earliest_ = earliest_.value_or(at.raw);
  latest_ = std::max(latest_, at.raw);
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
