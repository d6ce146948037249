#include "analysis/budget.h"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "analysis/doubts.h"
#include "analysis/latency.h"
#include "analysis/load.h"
#include "analysis/memory/memory_budget.h"
#include "analysis/pattern_cadence.h"
#include "base/error.h"
#include "stacks/counts.h"

namespace tickprof {
namespace {

/// One function's calls. Those seen only in part count too: they took at least that long.
class CallTimes : public Observer {
 public:
  CallTimes(const Model& model, const std::string& name) : model_(model), function_(name) {}

  void on_exit(const Call& call) override {
    if (!function_.matches(model_, call.function)) {
      return;
    }
    doubts |= call.doubts;
    symbols.insert(model_.functions[call.function].symbol);
    ran_in_task = ran_in_task || model_.contexts[call.context].kind == ContextKind::kTask;
    has_whole_call = has_whole_call || call.whole();
    // Every other doubt leaves a call no longer than it was.
    const bool is_own = (call.doubts & kCallsCross) == 0;
    total.add(is_own ? call.total : 0, call.start.raw);
    elapsed.add(is_own ? ticks_between(call.start.raw, call.end.raw) : 0, call.start.raw);
    most = std::max(most, call.total + ((call.doubts & kProbesDominate) != 0 ? call.removed : 0));
  }

  Spread total;
  Spread elapsed;
  std::uint64_t most = 0;  ///< The longest total, if its probes took nothing from it.
  Doubts doubts = 0;
  std::set<const symbols::Symbol*> symbols;
  bool ran_in_task = false;
  bool has_whole_call = false;

 private:
  const Model& model_;
  FunctionMatcher function_;
};

void take_max(const Spread& spread, Verdict& verdict) {
  verdict.ticks = spread.max;
  verdict.at = spread.max_at;
}

void measure_calls(const Recording& recording, const CallTimes& calls,
                   const Budget::MaySleep& may_sleep, Verdict& verdict) {
  if (calls.total.count == 0 && (verdict.doubts & kEstimated) == 0) {
    throw Error(fmt::format("{} is never called in the input; `tickprof report` lists what is",
                            verdict.limit->subject));
  }
  const bool is_total = verdict.bound->key == "max";
  take_max(is_total ? calls.total : calls.elapsed, verdict);
  verdict.doubts |= calls.doubts & (is_total ? ~Doubts{0} : ~(kProbesDominate | kCodeChanged));
  verdict.doubts |= is_total ? recording.doubts : 0;
  verdict.harmless = kCodeChanged | kHandlerUnseen;
  verdict.at_most = is_total ? calls.most : 0;
  verdict.why_more =
      "probes filled much of a call, and if it waits by the clock it is too long; "
      "see --raw and max_elapsed";
  // While a task waits, the idle task may sleep.
  if ((verdict.doubts & kTimeAwake) != 0 && (is_total || !calls.ran_in_task) &&
      std::none_of(calls.symbols.begin(), calls.symbols.end(), may_sleep)) {
    verdict.doubts &= ~kTimeAwake;
  }
  verdict.reason = calls.has_whole_call ? "" : "no call was recorded from its entry to its exit";
}

void measure_latency(const Latency& latency, Verdict& verdict) {
  const Latency::Figures& figures = latency.figures();
  verdict.doubts |= latency.doubts();
  std::tie(verdict.ticks, verdict.at) = figures.longest();
  verdict.reason = figures.distribution.count() != 0 ? "" : "no start was followed by an end";
  if (const Latency::Figures* queue = latency.if_queued()) {
    verdict.doubts |= kMayQueue;
    verdict.at_most = queue->has_overflowed ? UINT64_MAX : queue->longest().first;
    verdict.why_more = R"(the work may have queued; set `pairing` to "queue" or "first")";
  }
}

void measure_period(const PatternCadence& cadence, bool until_end, Verdict& verdict) {
  cadence.require_all_calls();
  if (cadence.recurrence().count() == 0) {
    throw Error(cadence.pattern(0).explain_absence());
  }
  verdict.doubts |= cadence.doubts();
  const Spread whole = cadence.recurrence().periods();
  Spread periods = whole;
  if (until_end && verdict.bound->key != "min") {
    periods.add(cadence.silences());
    const std::uint64_t longest = cadence.partial_silences().max;
    verdict.at_most = verdict.bound->key == "max" ? longest : ticks_between(whole.min, longest);
    verdict.why_more = "it stops while one of the cores that have it is not recorded";
  }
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

Budget::Budget(Model& model, std::vector<Limit> limits, MaySleep may_sleep)
    : model_(model),
      may_sleep_(std::move(may_sleep)),
      limits_(std::move(limits)),
      schedule_(model) {
  for (const Limit& limit : limits_) {
    std::unique_ptr<Observer>& observer = observers_.emplace_back();
    if (limit.kind == Limit::Kind::kFunction) {
      observer = std::make_unique<CallTimes>(model, limit.subject);
    } else if (limit.kind == Limit::Kind::kLatency) {
      observer = std::make_unique<Latency>(model, limit.events[0], limit.events[1], limit.pairing);
    } else if (limit.kind == Limit::Kind::kPeriod) {
      observer = std::make_unique<PatternCadence>(model, limit.events[0]);
    } else if (limit.kind == Limit::Kind::kStack && !stacks_) {
      stacks_ = std::make_unique<StackUse>(model, false);
    } else if (limit.kind >= Limit::Kind::kHeap && !heap_) {
      heap_ = std::make_unique<Heap>(model);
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
  if (std::ranges::count(limits_, Limit::Kind::kCpu, &Limit::kind) != 0) {
    all.push_back(&schedule_);
  }
  for (Observer* shared : {stacks_.get(), heap_.get()}) {
    if (shared != nullptr) {
      all.push_back(shared);
    }
  }
  return all;
}

/// Tasks of one name count together.
void Budget::measure_share(Verdict& verdict) const {
  const Load load(model_);
  const std::vector<ContextId> ran = schedule_.contexts();
  std::vector<Load::Share> parts;
  // Changed code makes a share too high, unless it is one of what other code leaves.
  const bool is_floor = verdict.bound->is_floor();
  Doubts harmless = kCodeChanged | (is_floor ? 0U : kHandlerUnseen);
  const auto add = [&](const Load::Share& part, bool is_leftover) {
    parts.push_back(part);
    harmless &= is_floor == is_leftover ? ~Doubts{0} : ~kCodeChanged;
  };
  for (ContextId id = 0; id < model_.contexts.size(); ++id) {
    if (!is_context_called(model_.contexts[id].name, verdict.limit->subject)) {
      continue;
    }
    const bool is_timed = std::find(ran.begin(), ran.end(), id) != ran.end();
    if (is_timed || model_.sampled.busy_share(id) != 0) {
      add(load.of(id, is_timed ? schedule_.share(id) : 0),
          model_.account.fills(id) && model_.account.sleep_ticks(id) == 0);
    }
  }
  if (verdict.limit->subject == "(idle)" && load.asleep().value) {
    add(load.asleep(), true);
  }
  if (parts.empty()) {
    throw Error(fmt::format("{} never runs in the input; `tickprof contexts` lists what does",
                            verdict.limit->subject));
  }
  verdict.doubts = 0;
  verdict.harmless = harmless;
  for (const auto& [value, range, doubts] : parts) {
    verdict.share = value ? verdict.share.value_or(0) + *value : value;
    verdict.share_range.first += range.first;
    verdict.share_range.second += range.second;
    verdict.doubts |= doubts;
  }
}

void Budget::measure(const Observer* observer, Verdict& verdict) const {
  if (const auto* calls = dynamic_cast<const CallTimes*>(observer)) {
    verdict.doubts |= doubts_of_counting(model_, verdict.limit->subject);
    measure_calls(model_.recording, *calls, may_sleep_, verdict);
  } else if (const auto* latency = dynamic_cast<const Latency*>(observer)) {
    measure_latency(*latency, verdict);
  } else if (const auto* cadence = dynamic_cast<const PatternCadence*>(observer)) {
    measure_period(*cadence, verdict.limit->until_end, verdict);
  } else if (verdict.limit->kind == Limit::Kind::kStack) {
    measure_stacks(model_, dynamic_cast<const StackUse&>(*stacks_), verdict);
  } else if (verdict.limit->kind >= Limit::Kind::kHeap) {
    measure_heap(model_, dynamic_cast<const Heap&>(*heap_), verdict);
  } else {
    measure_share(verdict);
  }
}

bool Budget::is_breach(const Verdict& verdict) const {
  const Bound& bound = *verdict.bound;
  const bool is_floor = bound.is_floor();
  constexpr double kRounding = 1e-12;
  if (bound.amount) {
    return is_floor ? verdict.amount < bound.amount : verdict.amount > bound.amount;
  }
  if (verdict.limit->kind >= Limit::Kind::kCpu) {
    return verdict.share &&
           (is_floor ? bound.share - *verdict.share : *verdict.share - bound.share) > kRounding;
  }
  const double limit = bound.time.exact_ticks(model_.recording.ticks_per_second);
  const auto ticks = static_cast<double>(verdict.ticks.value_or(0));
  return verdict.ticks && (is_floor ? limit - ticks : ticks - limit) > limit * kRounding;
}

/// A doubt fails nothing that may hold, and passes nothing that may not.
void Budget::judge(Verdict& verdict) const {
  constexpr Doubts kBounded = kProbesDominate | kMayQueue | kSampled;
  const bool is_cpu = verdict.limit->kind == Limit::Kind::kCpu;
  const bool is_floor = verdict.bound->is_floor();
  Verdict best = verdict;
  Verdict worst = verdict;
  if (is_cpu && verdict.share) {
    std::tie(best.share, worst.share) = verdict.share_range;
    if (is_floor) {
      std::swap(best.share, worst.share);
    }
    worst.why_more = doubt_text(verdict.doubts);
  } else if (verdict.ticks && !is_floor) {
    worst.ticks = std::max(*verdict.ticks, verdict.at_most);
  }
  // Time that the counter missed makes a period too short, and a share anything.
  const bool may_be_false =
      ((verdict.doubts & kTimeAwake) != 0 && !verdict.bound->key.starts_with("max")) ||
      (verdict.doubts & kCoresApart) != 0;
  if (is_breach(best) && !may_be_false) {
    verdict.outcome = Outcome::kFail;
    verdict.reason.clear();
    return;
  }
  // A stack's paint keeps its peak, whatever became of the events.
  const bool needs_events = verdict.limit->kind != Limit::Kind::kStack;
  for (const std::string& reason :
       {needs_events ? doubt() : "", doubt_text(verdict.doubts & ~(kBounded | verdict.harmless)),
        is_breach(worst) ? worst.why_more : ""}) {
    verdict.reason = verdict.reason.empty() ? reason : verdict.reason;
  }
  verdict.outcome = verdict.reason.empty() ? Outcome::kPass : Outcome::kInconclusive;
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
  if (const std::uint64_t lost = counts_of(model_).lost_events; lost != 0) {
    return fmt::format(
        "{} event(s) were {}, and a breach may be among them", lost,
        lost == counts_of(model_).unkept_events ? "not kept while the trigger waited" : "lost");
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
        verdict.doubts = model_.recording.event_doubts();
        measure(observers_[i].get(), verdict);
        judge(verdict);
        note_early_end(observers_[i].get(), verdict);
      } catch (const Error& error) {
        verdict.outcome = Outcome::kError;
        verdict.reason = error.what();
      }
    }
  }
  return all;
}

}  // namespace tickprof
