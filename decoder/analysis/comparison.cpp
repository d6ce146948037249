#include "analysis/comparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <string_view>
#include <tuple>

#include <fmt/core.h>

#include "analysis/doubts.h"
#include "analysis/report_rows.h"
#include "base/error.h"
#include "stacks/counts.h"
#include "stacks/thresholds.h"

namespace tickprof {
namespace {

/// Far above the rounding of a conversion between rates, and far below any real change.
constexpr double kRounding = 1e-12;

using CostsByFile = std::map<std::string, Cost>;

/// The last `parts` parts of a path, so that checkouts in different folders agree.
std::string_view tail(std::string_view path, int parts) {
  for (std::size_t at = path.size(); at > 0; --at) {
    if (path[at - 1] == '/' && --parts == 0) {
      return path.substr(at);
    }
  }
  return path;
}

void merge_files(CostsByFile& costs) {
  if (!costs.empty()) {
    Cost sum;
    for (const auto& [file, cost] : costs) {
      sum.add(cost);
    }
    costs = {{"", sum}};
  }
}

/// Takes the pairs out of `sides`, longest common end of their paths first.
std::vector<Comparison::Row> pair_by_file(std::array<CostsByFile, 2>& sides) {
  constexpr int kMostParts = 16;
  std::vector<Comparison::Row> rows;
  for (int parts = kMostParts; parts > 0; --parts) {
    std::map<std::string, std::array<std::vector<std::string>, 2>> by_tail;
    for (std::size_t side = 0; side < sides.size(); ++side) {
      for (const auto& [file, cost] : sides[side]) {
        by_tail[std::string(tail(file, parts))][side].push_back(file);
      }
    }
    for (const auto& [end, files] : by_tail) {
      if (files[0].size() == 1 && files[1].size() == 1) {
        rows.push_back({.file = files[1][0],
                        .old_file = files[0][0],
                        .costs = {sides[0].extract(files[0][0]).mapped(),
                                  sides[1].extract(files[1][0]).mapped()}});
      }
    }
  }
  return rows;
}

/// The rows for all functions of one name.
std::vector<Comparison::Row> pair_namesakes(std::array<CostsByFile, 2> sides) {
  CostsByFile& before = sides[0];
  CostsByFile& after = sides[1];
  const auto is_ambiguous = [&] { return before.size() > 1 || after.size() > 1; };
  if (is_ambiguous() && (before.contains("") || after.contains(""))) {
    merge_files(before);
    merge_files(after);
  }
  if (before.size() == 1 && after.size() == 1) {
    return {
        {.file = after.begin()->first, .costs = {before.begin()->second, after.begin()->second}}};
  }
  const bool has_namesakes = is_ambiguous();
  std::vector<Comparison::Row> rows = pair_by_file(sides);
  for (const auto& [file, cost] : before) {
    rows.push_back({.file = file, .old_file = file, .costs = {cost, std::nullopt}});
  }
  for (const auto& [file, cost] : after) {
    rows.push_back({.file = file, .costs = {std::nullopt, cost}});
  }
  for (Comparison::Row& row : rows) {
    row.has_namesakes = has_namesakes;
  }
  return rows;
}

/// `by_whole_calls`: both sides know the means of theirs.
std::optional<double> figure(const std::optional<Cost>& cost, const Snapshot& side,
                             const std::string& by, bool by_whole_calls) {
  if (!cost) {
    return std::nullopt;
  }
  const double all = by == "self" ? cost->self : cost->total;
  const auto calls = static_cast<double>(cost->calls);
  // A function that was entered before the recording began ran once in each run.
  if (by == "sum" || !by_whole_calls) {
    return all / (by == "sum" || calls == 0 ? side.runs() : calls);
  }
  const double whole = by == "self" ? cost->whole_self : cost->whole_total;
  const double mean = whole / static_cast<double>(cost->whole_calls);
  if (cost->partial_calls == 0) {
    return mean;
  }
  // Calls that were cut short can only show that the mean is higher, as when one hangs.
  return std::max(mean, all / static_cast<double>(cost->whole_calls + cost->partial_calls));
}

template <typename Figures>
Cost cost_of(const Figures& figures) {
  return {.calls = figures.calls,
          .self = static_cast<double>(figures.self),
          .total = static_cast<double>(figures.total),
          .partial_calls = figures.partial_calls,
          .doubts = figures.doubts,
          .self_doubts = figures.self_doubts};
}

}  // namespace

Snapshot snapshot_of(std::string name, const Model& model, const Profile& profile,
                     const CallPaths& paths) {
  Snapshot snapshot{std::move(name), model.recording, model.compensated, profile.samples()};
  const Counts counts = counts_of(model);
  snapshot.recording.lost_events = counts.lost_events;
  snapshot.recording.runs = counts.runs;
  std::vector<std::size_t> places;
  for (FunctionId id = 0; id < profile.functions().size(); ++id) {
    places.push_back(snapshot.functions.size());
    if (const FunctionStats& stats = profile.functions()[id]; stats.seen()) {
      Cost cost = cost_of(stats);
      cost.set_means(stats.durations.count(), stats.mean_self(), stats.durations.mean());
      cost.mean_error = mean_error(model, id, stats);
      cost.doubted = static_cast<double>(stats.removed);
      cost.removed = static_cast<double>(stats.elapsed - std::min(stats.total, stats.elapsed));
      snapshot.functions.push_back({model.functions[id].name, model.functions.definition(id).file,
                                    cost, is_idle(model, id, stats)});
    }
  }
  for (const CallPath& path : paths.all) {
    Cost cost = cost_of(path);
    cost.whole_calls = path.whole.calls;
    cost.whole_self = static_cast<double>(path.whole.self);
    cost.whole_total = static_cast<double>(path.whole.total);
    snapshot.paths.push_back(
        {path.name(model), path.depth, cost, path.depth != 0 ? places[path.function] : 0});
  }
  snapshot.whole = static_cast<double>(busy_ticks(model, profile));
  snapshot.length = static_cast<double>(model.raw_duration());
  return snapshot;
}

double Snapshot::sum() const {
  double sum = 0;
  for (const Function& function : functions) {
    sum += function.idle ? 0 : function.cost.self;
  }
  return sum;
}

double Snapshot::runs() const {
  return static_cast<double>(std::max<std::uint64_t>(recording.runs, 1));
}

const char* Comparison::Change::name() const {
  static constexpr std::array kNames{"slower", "faster", "appeared", "vanished", "same"};
  return kNames.at(kind);
}

Comparison::Comparison(Snapshot before, Snapshot after, ComparisonOptions options)
    : before_(std::move(before)), after_(std::move(after)), options_(std::move(options)) {
  unify_units();
  doubt(before_, "old");
  doubt(after_, "new");
  pair_functions();
  if (std::none_of(rows_.begin(), rows_.end(), [](const Row& row) {
        return row.matters && row.costs.before && row.costs.after;
      })) {
    common_.warnings.add("nothing-compared", "no function that matters is on both sides");
  }
  doubt_new_work();
  doubt_figures();
}

Doubts Comparison::doubts_of(const std::optional<Cost>& cost) const {
  return !cost ? 0 : options_.by == "self" ? cost->self_doubts : cost->doubts;
}

/// What probes have added to the old code makes a rise seem smaller, or hides it if the new code
/// has none of that.
bool Comparison::could_fail_unchanged(const Row& row) const {
  constexpr double kMostPart = 0.75;
  const Cost old = row.costs.before.value_or(Cost{});
  const double figure = options_.by == "self" ? old.self : old.total;
  const double part = std::min(kMostCodeChange * old.removed / std::max(figure, 1.0), kMostPart);
  const double before = row.change.before.value_or(0);
  const double after = row.change.after.value_or(0);
  const bool is_alike = (doubts_of(row.costs.after) & kCodeChanged) != 0;
  return row.change.kind != Change::kSame &&
         is_too_slow(
             {Change::kSlower, before - part * before, after - (is_alike ? part * before : 0), {}});
}

/// Whether a doubt about a function that did not fail could hide that it should have.
bool Comparison::could_fail(const Row& row) const {
  const Doubts before = doubts_of(row.costs.before);
  const Doubts after = doubts_of(row.costs.after);
  const Doubts unbounded = kLengthUnknown | kEventsLost | kClockChanged |
                           (options_.by == "sum" ? kCountIncomplete : Doubts{0});
  if (((before | after) & unbounded) != 0) {
    return true;
  }
  // Equal estimates come from equal runs.
  if (row.change.kind != Change::kSame && is_too_slow(row, 1)) {
    return true;
  }
  if ((before & kCodeChanged) != 0 && could_fail_unchanged(row)) {
    return true;
  }
  if (before_.with_rest || after_.with_rest) {
    return false;
  }
  // Time awake can be compared with time awake.
  if (((before ^ after) & kTimeAwake) != 0) {
    return true;
  }
  // If the function waits by the clock, it does on both sides, and its time is that with probes.
  Pair raw = row.costs;
  for (std::optional<Cost>* side : {&raw.before, &raw.after}) {
    if (Cost cost = side->value_or(Cost{});
        cost.total != 0 && (doubts_of(cost) & kProbesDominate) != 0) {
      cost.scale(1 +
                 cost.doubted / (options_.by == "self" ? std::max(cost.self, 1.0) : cost.total));
      *side = cost;
    }
  }
  return is_too_slow(change_of(raw));
}

void Comparison::doubt_figures() {
  if (!options_.fail_above || failures() != 0) {
    return;
  }
  for (const Row& row : rows_) {
    if (row.matters && row.costs.before && row.costs.after && could_fail(row)) {
      const Doubts doubts = doubts_of(row.costs.before) | doubts_of(row.costs.after);
      common_.warnings.add("slowdown-hidden", fmt::format("{} may have slowed down unseen: {}",
                                                          row.label(), doubt_text(doubts)));
      return;
    }
  }
}

/// With `errors` times what the estimates on both sides may be off by.
bool Comparison::is_too_slow(const Row& row, double errors) const {
  const auto error = [](const std::optional<Cost>& cost) {
    return cost && cost->whole_total != 0
               ? cost->mean_error * static_cast<double>(cost->whole_calls) / cost->whole_total
               : 0;
  };
  const double margin = std::hypot(error(row.costs.before), error(row.costs.after));
  const double after = row.change.after.value_or(0) * std::pow(1 + margin, errors);
  const bool may_turn = errors > 0 && margin != 0;
  return is_too_slow({may_turn ? Change::kSlower : row.change.kind, row.change.before, after, {}});
}

bool Comparison::is_too_slow(const Change& change) const {
  return options_.fail_above && change.kind == Change::kSlower &&
         change.after.value_or(0) >
             change.before.value_or(0) * (1 + *options_.fail_above + kRounding);
}

/// How much more work the new run did: the median ratio of the functions' calls. Fewer calls in a
/// run of another length may be an optimisation, which is no reason to expect less of the rest.
double Comparison::work_ratio(const std::vector<Row>& rows) const {
  std::vector<double> ratios;
  for (const Row& row : rows) {
    const auto before = static_cast<double>(row.costs.before.value_or(Cost{}).calls);
    const auto after = static_cast<double>(row.costs.after.value_or(Cost{}).calls);
    if (row.is_work && before != 0 && after != 0) {
      ratios.push_back(after / after_.runs() / (before / before_.runs()));
    }
  }
  std::sort(ratios.begin(), ratios.end());
  const double median = ratios.empty() ? 1 : ratios[(ratios.size() - 1) / 2];
  const double length = before_.length / before_.runs();
  const bool is_as_long = std::abs(after_.length / after_.runs() - length) < length / 100;
  return is_as_long ? median : std::max(median, 1.0);
}

/// A new interrupt handler or task has no caller that it could make slower.
void Comparison::doubt_new_work() {
  const auto appeared = std::find_if(rows_.begin(), rows_.end(), [](const Row& row) {
    return row.matters && row.change.kind == Change::kAppeared;
  });
  const double before = before_.with_rest.value_or(before_.sum()) / before_.runs();
  if (options_.fail_above && failures() == 0 && appeared != rows_.end() &&
      after_.sum_per_run() > before * (1 + *options_.fail_above + kRounding)) {
    common_.warnings.add(
        "new-work",
        fmt::format("{} has appeared, and all functions together take longer than the limit allows",
                    appeared->name));
  }
}

void Comparison::unify_units() {
  const Recording& old = before_.recording;
  const Recording& now = after_.recording;
  const bool are_times = old.ticks_per_second != 0 && now.ticks_per_second != 0;
  if (!are_times && !old.unit.empty() && !now.unit.empty() && old.unit != now.unit) {
    throw Error(fmt::format("{} counts {}, but {} counts {}\nRecord both with the same counter.",
                            before_.name, old.unit, after_.name, now.unit));
  }
  common_.unit = now.unit.empty() ? common_.unit : now.unit;
  if (are_times) {
    common_.ticks_per_second = now.ticks_per_second;
    const double factor =
        static_cast<double>(now.ticks_per_second) / static_cast<double>(old.ticks_per_second);
    const auto convert = [&](auto& items) {
      for (auto& item : items) {
        item.cost.scale(factor);
      }
    };
    convert(before_.functions);
    convert(before_.paths);
    before_.whole *= factor;
    before_.length *= factor;
    if (before_.with_rest) {
      *before_.with_rest *= factor;
    }
  } else if (old.ticks_per_second != now.ticks_per_second) {
    common_.warnings.add("rate-unknown",
                         "only one side states its rate, so ticks are compared as they are\n"
                         "Call ReportTicksPerSecond() in both, or decode with --rate.");
  }
  if (before_.compensated && after_.compensated && *before_.compensated != *after_.compensated) {
    common_.warnings.add("overhead-differs", "only one side has the probes' cost taken out");
  }
}

void Comparison::doubt(const Snapshot& side, const std::string& label) {
  Warnings own = side.recording.warnings;
  if (side.recording.lost_events != 0 && !own.has("events-lost")) {
    own.add("events-lost", fmt::format("{} event(s) were lost", side.recording.lost_events));
  }
  if (side.sum() == 0 && side.samples != 0) {
    throw Error(
        fmt::format("{} holds samples but no times\n"
                    "Samples give shares, not the time of a call: record with probes to compare.",
                    side.name));
  }
  if (side.sum() == 0 && !own.has("counter-stuck")) {
    own.add("no-time", "no function took any time");
  }
  for (const Warning& warning : own.all()) {
    if (!warning.is_harmless()) {
      common_.warnings.add(label + "-" + warning.code, side.name + ": " + warning.message);
    }
  }
}

void Comparison::pair_functions() {
  std::map<std::string, std::array<CostsByFile, 2>> by_name;
  // A report without rows for the rest does not say what is idle, so the other side tells.
  std::set<std::string> resting{"(idle)", "(drain)"};
  for (const Snapshot* side : {&before_, &after_}) {
    for (const Snapshot::Function& function : side->functions) {
      if (function.idle) {
        resting.insert(function.name);
      }
    }
  }
  for (const std::size_t side : {0U, 1U}) {
    for (Snapshot::Function& function : (side == 0 ? before_ : after_).functions) {
      std::replace(function.file.begin(), function.file.end(), '\\', '/');
      function.idle = resting.contains(function.name);
      // What only samples show has no time to compare.
      if (function.cost.calls != 0 || function.cost.total != 0 ||
          function.cost.partial_calls != 0) {
        by_name[function.name][side][function.file].add(function.cost);
      }
    }
  }
  std::vector<Row> rows;
  for (auto& [name, sides] : by_name) {
    for (Row& row : pair_namesakes(std::move(sides))) {
      row.name = name;
      row.is_work = !resting.contains(name);
      rows.push_back(std::move(row));
    }
  }
  work_ratio_ = options_.by == "sum" ? 1 : work_ratio(rows);
  for (Row& row : rows) {
    add_row(std::move(row));
  }
  const auto rank = [](const Row& row) {
    const double before = row.change.before.value_or(0);
    const double after = row.change.after.value_or(0);
    const double part = before == after ? 1 : std::abs(after - before) / std::max(before, after);
    return std::tuple(!row.fails, row.change.kind, -row.share * part);
  };
  std::stable_sort(rows_.begin(), rows_.end(),
                   [&](const Row& left, const Row& right) { return rank(left) < rank(right); });
}

void Comparison::add_row(Row row) {
  const auto share = [&](const std::optional<Cost>& cost, double whole) {
    return cost && whole != 0 ? (options_.by == "self" ? cost->self : cost->total) / whole : 0;
  };
  row.change = change_of(row.costs);
  row.share =
      std::max(share(row.costs.before, before_.whole), share(row.costs.after, after_.whole));
  row.share = row.is_work ? row.share : 0;
  row.matters = row.is_work && row.share * (1 + kRounding) >= options_.min_share;
  // It has not appeared or vanished, for all that is known.
  if ((!row.costs.before && before_.is_filtered) || (!row.costs.after && after_.is_filtered)) {
    if (row.matters) {
      common_.warnings.add(
          "report-filtered",
          fmt::format("{} cannot be compared, since a report leaves it out", row.label()));
    }
    return;
  }
  row.fails = row.matters && is_too_slow(row, -1);
  rows_.push_back(std::move(row));
}

Comparison::Change Comparison::change_of(const Pair& costs) const {
  const auto has_means = [](const std::optional<Cost>& cost) {
    return !cost || cost->whole_calls != 0;
  };
  const bool by_whole_calls = has_means(costs.before) && has_means(costs.after);
  std::optional<double> before = figure(costs.before, before_, options_.by, by_whole_calls);
  const std::optional<double> after = figure(costs.after, after_, options_.by, by_whole_calls);
  if (!before || !after || !costs.before || !costs.after) {
    return {after ? Change::kAppeared : Change::kVanished, before, after, std::nullopt};
  }
  // What is never called lasts as long as the recording, so it is taken for the same work.
  *before *= costs.before->calls + costs.after->calls == 0 ? work_ratio_ : 1;
  const double rise = *after - *before;
  if (std::abs(rise) <= *before * kRounding) {
    return {Change::kSame, before, after, 0};
  }
  return {rise > 0 ? Change::kSlower : Change::kFaster, before, after,
          *before != 0 ? std::optional(rise / *before) : std::nullopt};
}

std::size_t Comparison::failures() const {
  return static_cast<std::size_t>(
      std::count_if(rows_.begin(), rows_.end(), [](const Row& row) { return row.fails; }));
}

std::string Comparison::result() const {
  if (!options_.fail_above) {
    return "";
  }
  if (failures() != 0) {
    return "fail";
  }
  return common_.warnings.all().empty() ? "pass" : "inconclusive";
}

}  // namespace tickprof
