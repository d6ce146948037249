#include "analysis/budget.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "analysis/latency.h"
#include "analysis/pattern_cadence.h"
#include "base/error.h"

namespace tickprof {
namespace {

/// One function's calls. Those seen only in part count too: they took at least that long.
class CallTimes : public Observer {
 public:
  CallTimes(const Model& model, const std::string& name) : model_(model), function_(name) {}

  void on_exit(const Call& call) override {
    if (function_.matches(model_, call.function)) {
      total.add(call.total, call.start.raw);
      elapsed.add(ticks_between(call.start.net, call.end.net), call.start.raw);
      has_whole_call = has_whole_call || call.whole();
    }
  }

  Spread total;
  Spread elapsed;
  bool has_whole_call = false;

 private:
  const Model& model_;
  FunctionMatcher function_;
};

void take_max(const Spread& spread, Verdict& verdict) {
  verdict.ticks = spread.max;
  verdict.at = spread.max_at;
}

void measure_calls(const CallTimes& calls, Verdict& verdict) {
  if (calls.total.count == 0) {
    throw Error(fmt::format("{} is never called in the input; `tickprof report` lists what is",
                            verdict.limit->subject));
  }
  take_max(verdict.bound->key == "max" ? calls.total : calls.elapsed, verdict);
  verdict.reason = calls.has_whole_call ? "" : "no call was recorded from its entry to its exit";
}

void measure_latency(const Latency& latency, Verdict& verdict) {
  latency.require_events();
  const Latency::Figures& figures = latency.figures();
  verdict.ticks = figures.distribution.max();
  verdict.at = figures.worst_at;
  if (figures.unanswered.max > figures.distribution.max()) {
    take_max(figures.unanswered, verdict);
  }
  verdict.reason = figures.distribution.count() != 0 ? "" : "no start was followed by an end";
}

void measure_period(const PatternCadence& cadence, bool until_end, Verdict& verdict) {
  if (cadence.recurrence().count == 0) {
    throw Error(cadence.pattern(0).explain_absence());
  }
  const Spread& whole = cadence.recurrence().cadence.periods;
  Spread periods = whole;
  periods.add_cut(until_end ? cadence.cut_short().max : 0, cadence.cut_short().max_at);
  const std::string& key = verdict.bound->key;
  if (whole.count < (key == "jitter" ? 2 : 1)) {
    verdict.reason = "it happens too seldom to be measured";
  }
  if (key == "max" && periods.has_max()) {
    take_max(periods, verdict);
  } else if (key == "jitter" &&
             (whole.count >= 2 || (whole.count == 1 && periods.max > whole.max))) {
    verdict.ticks = periods.range();
  } else if (key == "min" && whole.count != 0) {
    verdict.ticks = whole.min;
    verdict.at = whole.min_at;
  }
}

}  // namespace

const char* outcome_name(Outcome outcome) {
  static constexpr std::array kNames{"pass", "inconclusive", "fail", "error"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

Budget::Budget(Model& model, std::vector<Limit> limits)
    : model_(model), limits_(std::move(limits)), schedule_(model) {
  for (const Limit& limit : limits_) {
    std::unique_ptr<Observer>& observer = observers_.emplace_back();
    if (limit.kind == Limit::Kind::kFunction) {
      observer = std::make_unique<CallTimes>(model, limit.subject);
    } else if (limit.kind == Limit::Kind::kLatency) {
      observer = std::make_unique<Latency>(model, limit.events[0], limit.events[1], limit.pairing);
    } else if (limit.kind == Limit::Kind::kPeriod) {
      observer = std::make_unique<PatternCadence>(model, limit.events[0]);
    }
  }
}

std::vector<Observer*> Budget::observers() {
  std::vector<Observer*> all;
  for (const std::unique_ptr<Observer>& observer : observers_) {
    if (observer) {
      all.push_back(observer.get());
    }
  }
  if (all.size() != observers_.size()) {
    all.push_back(&schedule_);
  }
  return all;
}

/// Tasks of one name count together.
void Budget::measure_share(Verdict& verdict) const {
  for (const ContextId context : schedule_.contexts()) {
    if (model_.contexts[context].name == verdict.limit->subject) {
      verdict.share = verdict.share.value_or(0) + schedule_.share(context);
    }
  }
  if (!verdict.share) {
    throw Error(fmt::format("{} never runs in the input; `tickprof contexts` lists what does",
                            verdict.limit->subject));
  }
  if (const ContextId unseen = schedule_.only_sampled(); unseen != kNoContext) {
    verdict.share.reset();
    verdict.reason =
        fmt::format("samples show {}, which has no probes, so its time counts as others'",
                    model_.contexts[unseen].name);
  }
}

void Budget::measure(const Observer* observer, Verdict& verdict) const {
  if (const auto* calls = dynamic_cast<const CallTimes*>(observer)) {
    measure_calls(*calls, verdict);
  } else if (const auto* latency = dynamic_cast<const Latency*>(observer)) {
    measure_latency(*latency, verdict);
  } else if (const auto* cadence = dynamic_cast<const PatternCadence*>(observer)) {
    measure_period(*cadence, verdict.limit->until_end, verdict);
  } else {
    measure_share(verdict);
  }
}

bool Budget::is_breach(const Verdict& verdict) const {
  const Bound& bound = *verdict.bound;
  const bool is_floor = bound.key == "min";
  constexpr double kRounding = 1e-12;
  if (verdict.limit->kind == Limit::Kind::kCpu) {
    return verdict.share &&
           (is_floor ? bound.share - *verdict.share : *verdict.share - bound.share) > kRounding;
  }
  const double limit = bound.time.exact_ticks(model_.recording.ticks_per_second);
  const auto ticks = static_cast<double>(verdict.ticks.value_or(0));
  return verdict.ticks && (is_floor ? limit - ticks : ticks - limit) > limit * kRounding;
}

/// What recurs may well be stopped before the recording is, so this is no breach unless asked for.
void Budget::note_early_end(const Observer* observer, Verdict& verdict) const {
  const auto* cadence = dynamic_cast<const PatternCadence*>(observer);
  if (cadence == nullptr || verdict.outcome != Outcome::kPass || verdict.bound->key != "max") {
    return;
  }
  Verdict strict = verdict;
  measure_period(*cadence, true, strict);
  if (is_breach(strict)) {
    verdict.reason = "it stops before the recording does; `until_end = true` makes that a breach";
  }
}

/// Why the input cannot show that a limit holds; empty if it can.
std::string Budget::doubt() const {
  if (const std::uint64_t lost = model_.recording.lost_events; lost != 0) {
    return fmt::format("{} event(s) were lost, and a breach may be among them", lost);
  }
  for (const Warning& warning : model_.recording.warnings.all()) {
    if (!warning.is_harmless()) {
      return warning.headline();
    }
  }
  return "";
}

std::vector<Verdict> Budget::verdicts() const {
  std::vector<Verdict> all;
  for (std::size_t i = 0; i < limits_.size(); ++i) {
    for (const Bound& bound : limits_[i].bounds) {
      Verdict& verdict = all.emplace_back();
      verdict.limit = &limits_[i];
      verdict.bound = &bound;
      try {
        measure(observers_[i].get(), verdict);
        if (is_breach(verdict)) {
          verdict.outcome = Outcome::kFail;
          verdict.reason.clear();
        } else {
          verdict.reason = verdict.reason.empty() ? doubt() : verdict.reason;
          verdict.outcome = verdict.reason.empty() ? Outcome::kPass : Outcome::kInconclusive;
          note_early_end(observers_[i].get(), verdict);
        }
      } catch (const Error& error) {
        verdict.outcome = Outcome::kError;
        verdict.reason = error.what();
      }
    }
  }
  return all;
}

}  // namespace tickprof
