#include "output/report_output.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/shares.h"
#include "output/sheet_output.h"
#include "output/source_place.h"
#include "output/summary.h"
#include "output/table.h"

namespace tickprof {
namespace {

using Row = ReportRows::Row;

std::vector<std::string> aliases_of(const Function& function) {
  return function.symbol != nullptr ? function.symbol->aliases : std::vector<std::string>();
}

/// Unlike in other sheets, what is not known is 0 or empty here, so that each field has one type.
Sheet sheet_for_programs(const Model& model, const ReportRows& rows) {
  Sheet sheet{"functions", "",
              keyed_columns({"name",
                             "calls",
                             "self_ticks",
                             "total_ticks",
                             "elapsed_ticks",
                             "min_ticks",
                             "mean_ticks",
                             "max_ticks",
                             "mean_self_ticks",
                             "median_ticks",
                             "p99_ticks",
                             "max_at_ticks",
                             "period_mean_ticks",
                             "period_min_ticks",
                             "period_max_ticks",
                             "jitter_ticks",
                             "whole_calls",
                             "partial_calls",
                             "unwound_calls",
                             "samples",
                             "sample_share",
                             "sample_share_low",
                             "sample_share_high",
                             "share",
                             "cumulative_share",
                             "hot",
                             "too_short",
                             "call_site",
                             "file",
                             "line",
                             "address",
                             "aliases"})};
  const std::uint64_t samples = rows.profile().samples();
  for (const Row& row : rows.all()) {
    const FunctionStats& stats = *row.stats;
    const Distribution& each = stats.durations;
    const Function& function = model.functions[row.function];
    const auto& periods = stats.entries.periods;
    const bool recurs = periods.count != 0;
    const auto [low, high] =
        samples != 0 ? share_interval(stats.samples, samples) : std::pair(0.0, 0.0);
    sheet.rows.push_back({row.name,
                          stats.calls,
                          stats.self,
                          stats.total,
                          stats.elapsed,
                          each.min(),
                          each.mean(),
                          each.max(),
                          stats.mean_self(),
                          each.quantile(0.5),
                          each.quantile(0.99),
                          stats.worst_start.raw,
                          recurs ? periods.mean() : 0,
                          recurs ? periods.min : 0,
                          periods.max,
                          recurs ? periods.max - periods.min : 0,
                          each.count(),
                          stats.partial_calls,
                          stats.unwound,
                          stats.samples,
                          share_of(stats.samples, samples),
                          low,
                          high,
                          row.share,
                          row.cumulative_share,
                          row.hot,
                          rows.profile().is_too_short(stats),
                          row.is_call_site,
                          row.source.file,
                          std::uint64_t{row.source.line},
                          function.has_address ? function.address : 0,
                          aliases_of(function)});
  }
  return sheet;
}

std::string label_of(const Row& row, const Function& function, const Profile& profile) {
  std::string label = row.name;
  if (const std::vector<std::string> aliases = aliases_of(function); !aliases.empty()) {
    label += fmt::format(" (= {})", fmt::join(aliases, ", "));
  }
  label += row.is_call_site ? " from " + short_place_text(row.source) : "";
  label += profile.is_too_short(*row.stats) ? " ~" : "";
  return label + (row.stats->unwound != 0 ? " !" : "");
}

/// The sums and the timing take each other's place: a column that stays unknown is not shown.
Sheet sheet_for_people(const Model& model, const ReportRows& rows) {
  const bool timing = rows.options().timing;
  Sheet sheet{"",
              "",
              {{"", "share", Sheet::kShare},
               {"", "cum.", Sheet::kShare, 3},
               {"", "calls"},
               {"", "self", Sheet::kDuration},
               {"", "total", Sheet::kDuration},
               {"", "min", Sheet::kDuration, timing ? 4 : 5},
               {"", "mean", Sheet::kDuration, 1},
               {"", "median", Sheet::kDuration},
               {"", "p99", Sheet::kDuration},
               {"", "max", Sheet::kDuration, timing ? 0 : 2},
               {"", "worst at", Sheet::kMoment, 2},
               {"", "period", Sheet::kDuration, 1},
               {"", "jitter", Sheet::kDuration, 3},
               {"", "samples"},
               {"", "95% interval", Sheet::kNumber, 2},
               {"", "function", Sheet::kText},
               {"", "source", Sheet::kText, 4}}};
  const Profile& profile = rows.profile();
  const bool has_calls = !rows.by_samples();
  const bool has_samples = profile.samples() != 0;
  for (const Row& row : rows.all()) {
    const FunctionStats& stats = *row.stats;
    const Distribution& each = stats.durations;
    const auto& periods = stats.entries.periods;
    const bool timed = has_calls && each.count() != 0;
    const bool recurs = has_calls && periods.count != 0;
    const auto [low, high] = share_interval(stats.samples, profile.samples());
    sheet.rows.push_back(
        {row.share, row.cumulative_share, cell_if(has_calls, stats.calls),
         cell_if(has_calls && !timing, stats.self), cell_if(has_calls && !timing, stats.total),
         cell_if(timed, each.min()), cell_if(timed && !timing, each.mean()),
         cell_if(timed && timing, each.quantile(0.5)),
         cell_if(timed && timing, each.quantile(0.99)), cell_if(timed, each.max()),
         cell_if(timed && timing, stats.worst_start.raw), cell_if(recurs && timing, periods.mean()),
         cell_if(recurs && timing, periods.max - periods.min), cell_if(has_samples, stats.samples),
         cell_if(has_samples, fmt::format("{:.1f}-{:.1f}%", 100 * low, 100 * high)),
         label_of(row, model.functions[row.function], profile), short_place_text(row.source)});
  }
  return sheet;
}

/// Below the few functions that hold most of the time, if they stand together on top.
std::optional<Sheet::Rule> hot_rule(const ReportRows& rows) {
  const ReportOptions& options = rows.options();
  const std::vector<Row>& all = rows.all();
  const auto hot = static_cast<std::size_t>(
      std::count_if(all.begin(), all.end(), [](const Row& row) { return row.hot; }));
  if (hot == 0 || hot == all.size() || options.sort != "self" || options.reverse ||
      !options.only.empty() || !options.exclude.empty() || !options.files.empty()) {
    return std::nullopt;
  }
  return Sheet::Rule{hot,
                     fmt::format("{} {} of the time",
                                 hot == 1 ? "this one holds" : fmt::format("these {} hold", hot),
                                 percent(all[hot - 1].cumulative_share, 1))};
}

std::string legend(const ReportRows& rows) {
  bool any_short = false;
  bool any_unwound = false;
  for (const Row& row : rows.all()) {
    any_short = any_short || rows.profile().is_too_short(*row.stats);
    any_unwound = any_unwound || row.stats->unwound != 0;
  }
  std::string text = any_short || any_unwound ? "\n" : "";
  text += any_short ? "~ too short for the probes and the counter to measure well\n" : "";
  return text + (any_unwound ? "! some calls were left without an exit, as by longjmp\n" : "");
}

}  // namespace

void print_report(const Model& model, const ReportRows& rows, const std::string& format,
                  const Units& units) {
  if (format != "text") {
    print_for_programs({sheet_for_programs(model, rows)}, model, format,
                       {{"samples", rows.profile().samples()}});
    return;
  }
  fmt::print("{}\n", summary_text(model, units));
  if (rows.all().empty()) {
    fmt::print("No function to show.\n");
    return;
  }
  Sheet sheet = sheet_for_people(model, rows);
  sheet.rule = hot_rule(rows);
  print_table(sheet, units);
  fmt::print("{}", legend(rows));
}

}  // namespace tickprof
