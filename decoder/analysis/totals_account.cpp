#include "analysis/totals_account.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "stacks/thresholds.h"

namespace tickprof {
namespace {

using Row = TotalsAccount::Row;

constexpr std::uint32_t kOutsideInterrupts =
    format::kInMain | format::kInTask | format::kInIdleTask;

double real(std::int64_t ticks) { return static_cast<double>(ticks); }

MaskStates masks_of(const Row& row) {
  const unsigned states = ((row.traits & format::kBeganMasked) != 0 ? kMasked : 0U) |
                          ((row.traits & format::kBeganUnmasked) != 0 ? kUnmasked : 0U);
  return states != 0 ? static_cast<MaskStates>(states) : kMaskedOrNot;
}

/// With all that they lead to, in the direction of `next`.
template <typename Next>
Callers::Names closure(Callers::Names names, const Next& next) {
  for (std::vector<std::string_view> work(names.begin(), names.end()); !work.empty();) {
    const std::string_view name = work.back();
    work.pop_back();
    for (const std::string_view each : next(name)) {
      if (names.insert(each).second) work.push_back(each);
    }
  }
  return names;
}

}  // namespace

std::vector<Row> TotalsAccount::take(const TotalsRow& row) {
  const symbols::Image* const image = model_.image;
  const bool has_code = image != nullptr && (row.address & 1) != 0;
  Row& own = rows_.emplace_back(Row{row});
  own.code =
      has_code ? image->function_at(model_.recording.address_high | (row.address & ~1U)) : nullptr;
  own.is_idle = row.places == format::kInIdleTask;
  if (row.clock == TotalsRow::kMoreRows) {
    return {};
  }
  probes_ = clock_ = real(row.clock);
  for (const Row& each : rows_) probes_ -= real(each.self);
  probes_ = std::max(probes_, 0.0);
  in_handlers_ = 0;
  if (image != nullptr) {
    if (!callers_) {
      callers_.emplace(*image);
      waits_.emplace(*image);
      if (Handlers::are_unsaid(*image)) handlers_.emplace(*image);
    }
    find_handlers();
    find_open_function();
    find_sleep();
  }
  give_back();
  doubt_waits();
  doubt_changed_code();
  return std::exchange(rows_, {});
}

bool TotalsAccount::matters(double ticks) const { return ticks > kLeastSlack * clock_; }

/// The most that the probes can have taken of the functions that ran there.
double TotalsAccount::probes_of(std::uint32_t places) const {
  double all = 0;
  double there = 0;
  for (const Row& row : rows_) {
    all += static_cast<double>(row.calls);
    there += (row.places & places) != 0 ? static_cast<double>(row.calls) : 0;
  }
  return all != 0 ? probes_ * there / all : 0;
}

/// The target has counted a handler that nobody announced as a callee of what it interrupted.
void TotalsAccount::find_handlers() {
  Callers::Names names;
  std::vector<const Row*> found;
  for (Row& row : rows_) {
    if (!handlers_ || row.code == nullptr || row.calls == 0 || row.places == format::kInInterrupt) {
      continue;
    }
    const Handlers::Kind kind = handlers_->kind_of(*row.code);
    if ((kind.begins & masks_of(row)) != 0) {
      const bool is_sure = kind.role == Handlers::Role::kHandler;
      names.insert(row.code->name);
      found.push_back(&row);
      in_handlers_ += real(row.total - (is_sure ? row.self : 0));
      row.places = is_sure ? std::uint32_t{format::kInInterrupt} : row.places;
      row.is_idle = false;
    }
  }
  names = closure(std::move(names), [&](auto name) { return callers_->direct_callees(name); });
  for (Row& row : rows_) {
    row.may_be_handler = row.code != nullptr && names.contains(row.code->name);
    row.is_idle = row.is_idle && !row.may_be_handler;
    const bool stays_masked = row.code != nullptr && masks_of(row) == kMasked && handlers_ &&
                              !handlers_->may_unmask(row.code->name);
    // Its self time has none of theirs, so the rest must have room for one.
    if (!stays_masked && std::ranges::any_of(found, [&](const Row* handler) {
          return handler != &row && row.total > row.self &&
                 row.total - row.self >= (exits_of(*handler) != 0 ? handler->min : 0);
        })) {
      row.doubts |= kMayInterrupt;
    }
  }
}

/// The time in no call is that of a function that was open all along.
void TotalsAccount::find_open_function() {
  const auto rest = std::ranges::find(rows_, TotalsRow::kNoCall, &Row::address);
  if (rest == rows_.end()) {
    return;
  }
  Callers::Names returned;
  std::uint32_t places = 0;
  for (const Row& row : rows_) {
    places |= row.places;
    if (row.code != nullptr) returned.insert(row.code->name);
  }
  Callers::Names outermost;
  Callers::Names around = callers_->above("tickprof_start_totals");
  for (const Row& row : rows_) {
    if (row.code == nullptr || (row.places & format::kInMain) == 0) continue;
    const Callers::Names& above = callers_->above(row.code->name);
    if (std::ranges::none_of(above, [&](auto name) { return returned.contains(name); })) {
      outermost.insert(row.code->name);
      around.insert(above.begin(), above.end());
    }
  }
  // Each task has one of its own.
  rest->code =
      (places & format::kInTask) == 0 ? callers_->open_around(outermost, returned, true) : nullptr;
  rest->may_sleep = rest->code == nullptr && std::ranges::any_of(around, [&](auto name) {
                      return waits_->of(*callers_->parts(name).front()).sleeps;
                    });
}

/// Only roughly: a probe's cost is all that the table says of the core's speed.
bool TotalsAccount::is_sleep_alone(const Row& row) {
  constexpr double kInstructionsOfAProbe = 100;
  const auto& per_call = waits_->work_per_call(*row.code);
  double instructions = 0;
  for (const Row& callee : rows_) {
    const auto own = per_call.find(callee.code);
    instructions += own != per_call.end() ? own->second * static_cast<double>(callee.calls) : 0;
  }
  const Pastime own = waits_->of(*row.code);
  return !own.works && !own.polls &&
         instructions * model_.recording.probe_cost / kInstructionsOfAProbe <= kLeastSleep * clock_;
}

void TotalsAccount::find_sleep() {
  for (Row& row : rows_) {
    if (row.is_idle || (row.places & kOutsideInterrupts) == 0 ||
        real(row.self) <= kLeastSleep * clock_ || (model_.recording.doubts & kTimeAwake) != 0) {
      row.may_sleep = false;
    } else if (row.code != nullptr && waits_->of(*row.code).sleeps) {
      row.is_idle = is_sleep_alone(row);
      row.may_sleep = !row.is_idle;
    }
  }
}

void TotalsAccount::doubt_fillers(Doubts doubts) {
  for (Row& row : rows_) row.share_doubts |= row.fills ? doubts : 0;
}

/// What the probes took goes to idle tasks, or else to sleep, or else to the background.
void TotalsAccount::give_back() {
  const auto any = [&](const auto& test) {
    return std::ranges::any_of(rows_, [&](const Row& row) { return row.self != 0 && test(row); });
  };
  const bool has_idle_task =
      any([](const Row& row) { return (row.places & format::kInIdleTask) != 0; });
  const bool has_sleep = !has_idle_task && any([](const Row& row) { return row.is_idle; });
  const std::uint32_t places =
      has_idle_task ? format::kInIdleTask : format::kInMain | format::kInTask;
  double filled = 0;
  for (Row& row : rows_) {
    row.fills = row.self != 0 && (has_sleep ? row.is_idle : (row.places & places) != 0);
    filled += row.fills ? real(row.self) : 0;
  }
  for (Row& row : rows_) {
    row.returned = row.fills ? std::llround(real(row.self) / filled * probes_) : 0;
  }
  if (!matters(probes_) || filled == 0) {
    return;
  }
  // The table knows neither which task is the least urgent, nor where a function took how long.
  if (!has_sleep && any([&](const Row& row) {
        return row.fills &&
               ((row.places & places & format::kInTask) != 0 ||
                ((row.places & ~places) != 0 && matters(real(row.self) / filled * probes_)));
      })) {
    doubt_fillers(kShareUnplaced);
  }
  if (!has_sleep && matters(in_handlers_ / filled * probes_)) {
    doubt_fillers(kMayInterrupt);
  }
  if (!has_idle_task && any([](const Row& row) { return row.may_sleep; })) {
    doubt_fillers(kMaySleep);
    for (Row& row : rows_) row.share_doubts |= row.may_sleep ? kMaySleep : Doubts{0};
  }
}

/// A wait ends by the clock, so the probes of its callees and of whatever preempts it take their
/// time from it.
void TotalsAccount::doubt_waits() {
  double unsaid = 0;
  double calls = 0;
  for (const Row& row : rows_) {
    calls += static_cast<double>(row.calls);
    unsaid += row.may_be_handler && (row.places & format::kInInterrupt) == 0
                  ? static_cast<double>(row.calls)
                  : 0;
  }
  const double of_handlers =
      probes_of(format::kInInterrupt) + (calls != 0 ? probes_ * unsaid / calls : 0);
  Callers::Names preempted;
  double missed = 0;
  for (Row& row : rows_) {
    double removed = (row.traits & format::kFullOfProbes) != 0 ? probes_of(row.places) : 0;
    const double around =
        (row.places & format::kInTask) != 0
            ? std::max(of_handlers, probes_of(format::kInTask | format::kInInterrupt) -
                                        probes_ * static_cast<double>(row.calls) / calls)
            : of_handlers;
    if (row.code != nullptr && !row.is_idle && (row.places & kOutsideInterrupts) != 0 &&
        matters(around) && matters(real(row.self))) {
      if (const Pastime own = waits_->of(*row.code); own.polls && !own.sleeps) {
        preempted.insert(row.code->name);
        removed = std::min(probes_, removed + around);
        missed = std::max(missed, around);
      }
    }
    if (removed != 0 || (row.traits & format::kFullOfProbes) != 0) {
      row.removed = std::llround(removed);
      row.self_doubts |= kProbesDominate;
      if (!row.fills && matters(removed)) doubt_fillers(kProbesDominate);
    }
  }
  if (preempted.empty()) {
    return;
  }
  preempted =
      closure(std::move(preempted), [&](auto name) { return callers_->direct_callers(name); });
  for (Row& row : rows_) {
    if (row.code != nullptr && row.total > row.self && preempted.contains(row.code->name)) {
      row.doubts |= kProbesDominate;
      row.removed = std::max<std::uint64_t>(row.removed, std::llround(missed));
    }
  }
}

void TotalsAccount::doubt_changed_code() {
  const Recording& recording = model_.recording;
  if (!recording.probes_change_code) {
    return;
  }
  double all_calls = 0;
  for (const Row& row : rows_) all_calls += static_cast<double>(row.calls);
  for (Row& row : rows_) {
    // The target notes a call that is full of probes only if it has more callees than this.
    constexpr double kMostUnnoted = 15;
    const auto calls = static_cast<double>(row.calls);
    const double callees =
        row.total > row.self ? std::min(kMostUnnoted * calls, all_calls - calls) : 0;
    if ((row.traits & format::kFullOfProbes) != 0 ||
        is_dense(recording.probe_cost * (calls + 2 * callees), real(row.total))) {
      row.self_doubts |= kCodeChanged;
    }
  }
  if (matters(kMostCodeChange * probes_)) {
    doubt_fillers(kCodeChanged);
  }
}

}  // namespace tickprof
