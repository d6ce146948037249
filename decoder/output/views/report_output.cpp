#include "output/views/report_output.h"

#include <algorithm>

#include <fmt/format.h>

#include "analysis/arguments.h"
#include "analysis/shares.h"
#include "output/table/sheet_of.h"
#include "output/table/sheet_output.h"
#include "output/table/source_place.h"
#include "output/table/table.h"
#include "output/terminal.h"
#include "output/views/summary.h"

namespace tickprof {
namespace {

using Row = ReportRows::Row;
using R = const Row&;

const Distribution& each(R row) { return row.stats->durations; }
/// False for a function that only samples show.
bool is_timed(R row) { return row.stats->samples == 0 || row.stats->calls + row.stats->total != 0; }
Doubts period_doubts(R row) { return row.doubts & (kClockDoubts | kEstimated); }
Spread periods(R row) { return row.stats->entries.periods(); }

std::vector<std::string> aliases_of(const Function& function) {
  return function.symbol != nullptr ? function.symbol->aliases : std::vector<std::string>();
}

/// Unlike in other sheets, what is not known is 0 or empty here, so that each field has one type.
Sheet sheet_for_programs(const Model& model, const ReportRows& rows) {
  const Profile& profile = rows.profile();
  const auto of = [&](R row) -> const Function& { return model.functions[row.function]; };
  CallTexts calls(model);
  return SheetOf("functions", "", rows.all())
      .add({"name", ""}, &Row::name)
      .add({"calls", ""}, [](R row) { return row.stats->calls; })
      .add({"self_ticks", ""}, &Row::self_doubts, [](R row) { return row.stats->self; })
      .add({"total_ticks", ""}, &Row::doubts, [](R row) { return row.stats->total; })
      .add({"elapsed_ticks", ""}, [](R row) { return row.stats->elapsed; })
      .add({"min_ticks", ""}, [](R row) { return each(row).min(); })
      .add({"mean_ticks", ""}, [](R row) { return each(row).mean(); })
      .add({"max_ticks", ""}, [](R row) { return each(row).max(); })
      .add({"mean_self_ticks", ""}, [](R row) { return row.stats->mean_self(); })
      .add({"median_ticks", ""}, [](R row) { return each(row).quantile(0.5); })
      .add({"p99_ticks", ""}, [](R row) { return each(row).quantile(0.99); })
      .add({"max_at_ticks", ""}, [](R row) { return row.stats->worst_start.raw; })
      .add({"period_mean_ticks", ""}, [](R row) { return periods(row).mean(); })
      .add({"period_min_ticks", ""}, [](R row) { return periods(row).min; })
      .add({"period_max_ticks", ""}, [](R row) { return periods(row).max; })
      .add({"jitter_ticks", ""}, [](R row) { return periods(row).range(); })
      .add({"whole_calls", ""}, [](R row) { return each(row).count(); })
      .add({"partial_calls", ""}, [](R row) { return row.stats->partial_calls; })
      .add({"unwound_calls", ""}, [](R row) { return row.stats->unwound; })
      .add({"samples", ""}, [](R row) { return row.stats->samples; })
      .add({"sample_share", ""}, &Row::sample_share)
      .add({"sample_share_low", ""}, [](R row) { return row.sample_range.first; })
      .add({"sample_share_high", ""}, [](R row) { return row.sample_range.second; })
      .add({"share", ""}, &Row::share_doubts, &Row::share)
      .add({"cumulative_share", ""}, &Row::cumulative_share)
      .add({"hot", ""}, &Row::hot)
      .add({"too_short", ""}, [&](R row) { return profile.is_too_short(*row.stats); })
      .add({"call_site", ""}, &Row::is_call_site)
      .add({"file", ""}, [](R row) { return row.source.file; })
      .add({"line", ""}, [](R row) { return std::uint64_t{row.source.line}; })
      .add({"address", ""}, [&](R row) { return of(row).has_address ? of(row).address : 0; })
      .add({"aliases", ""}, [&](R row) { return aliases_of(of(row)); })
      .add({"idle", ""}, [&](R row) { return is_idle(model, row.function, *row.stats); })
      .add({"time_share", ""}, [](R row) { return row.stats->share; })
      .add({"mean_error_ticks", ""},
           [&](R row) { return mean_error(model, row.function, *row.stats); })
      .add({"doubted_ticks", ""}, [](R row) { return row.stats->removed; })
      .add({"max_call", ""}, [&](R row) { return calls.of(row.stats->worst_values); })
      .done();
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

/// The sums and the timing take each other's place.
Sheet sheet_for_people(const Model& model, const ReportRows& rows) {
  const Profile& profile = rows.profile();
  const bool timing = rows.options().timing;
  const bool has_calls = !has_only_samples(profile.whole(), profile.samples());
  SheetOf sheet("", "", rows.all());
  const auto add_length = [&](const char* title, int dispensable, const auto& figure) {
    sheet.add({"", title, Sheet::kDuration, dispensable}, &Row::doubts, [&](R row) {
      return cell_if(each(row).count() != 0, std::invoke(figure, each(row)));
    });
  };
  const auto add_period = [&](const char* title, int dispensable, const auto& figure) {
    sheet.add({"", title, Sheet::kDuration, dispensable}, period_doubts, [&](R row) {
      return cell_if(periods(row).count != 0, std::invoke(figure, periods(row)));
    });
  };
  sheet.add({"", "share", Sheet::kShare}, &Row::share_doubts, &Row::share)
      .add({"", "cum.", Sheet::kShare, 3},
           [&](R row) { return cell_if(profile.shares_add_up(), row.cumulative_share); });
  if (has_calls) {
    sheet.add({"", "calls"}, &Row::count_doubts,
              [](R row) { return cell_if(is_timed(row), row.stats->calls); });
  }
  if (has_calls && !timing) {
    sheet
        .add({"", "self", Sheet::kDuration}, &Row::self_doubts,
             [](R row) { return cell_if(is_timed(row), row.stats->self); })
        .add({"", "total", Sheet::kDuration}, &Row::doubts,
             [](R row) { return cell_if(is_timed(row), row.stats->total); });
    add_length("min", 5, &Distribution::min);
    add_length("mean", 1, &Distribution::mean);
    add_length("max", 2, &Distribution::max);
  } else if (has_calls) {
    add_length("min", 4, &Distribution::min);
    add_length("median", 0, [](const Distribution& all) { return all.quantile(0.5); });
    add_length("p99", 0, [](const Distribution& all) { return all.quantile(0.99); });
    add_length("max", 0, &Distribution::max);
    sheet.add({"", "worst at", Sheet::kMoment, 2},
              [](R row) { return cell_if(each(row).count() != 0, row.stats->worst_start.raw); });
    add_period("period", 1, &Spread::mean);
    add_period("jitter", 3, &Spread::range);
  }
  if (profile.samples() != 0) {
    sheet.add({"", "samples"}, [](R row) { return row.stats->samples; })
        .add({"", "95% interval", Sheet::kNumber, 2}, [](R row) {
          const auto [low, high] = row.sample_range;
          return fmt::format("{:.1f}-{:.1f}%", 100 * low, 100 * high);
        });
  }
  return sheet
      .add({"", "function", Sheet::kText},
           [&](R row) { return label_of(row, model.functions[row.function], profile); })
      .add({"", "source", Sheet::kText, 4}, [](R row) { return short_place_text(row.source); })
      .done();
}

/// Below the few functions that hold most of the time, if they stand together on top.
std::optional<Sheet::Rule> hot_rule(const ReportRows& rows) {
  const ReportOptions& options = rows.options();
  const std::vector<Row>& all = rows.all();
  const auto hot = static_cast<std::size_t>(
      std::count_if(all.begin(), all.end(), [](const Row& row) { return row.hot; }));
  if (hot == 0 || !rows.profile().shares_add_up() || hot == all.size() || options.sort != "self" ||
      options.reverse || !options.only.empty() || !options.exclude.empty() ||
      !options.files.empty()) {
    return std::nullopt;
  }
  return Sheet::Rule{hot,
                     fmt::format("{} {} of the time",
                                 hot == 1 ? "this one holds" : fmt::format("these {} hold", hot),
                                 percent(all[hot - 1].cumulative_share, 1))};
}

/// Below the table, where a long one has room.
std::string slowest_calls(const Model& model, const ReportRows& rows, const Units& units) {
  CallTexts calls(model);
  std::string lines;
  for (const Row& row : rows.all()) {
    if (const std::string call = calls.of(row.stats->worst_values); !call.empty()) {
      lines += fmt::format("{:>10}  at {:>10}  {}\n",
                           units(each(row).max()).append(doubt_mark(row.doubts)),
                           units.moment(row.stats->worst_start.raw), printable(call));
    }
  }
  return lines.empty() ? "" : "\nThe slowest calls\n" + lines;
}

std::string legend(const Model& model, const ReportRows& rows) {
  bool any_full = false;
  bool any_short = false;
  bool any_unwound = false;
  for (const Row& row : rows.all()) {
    any_short = any_short || rows.profile().is_too_short(*row.stats);
    any_full = any_full || ((row.doubts | row.share_doubts) & kProbesDominate) != 0;
    any_unwound = any_unwound || row.stats->unwound != 0;
  }
  std::string text = any_full && model.recording.has_totals
                         ? "  Totals have no figures with --raw: record a log to see those\n"
                         : "";
  text += any_short ? "~ too short for the probes and the counter to measure well\n" : "";
  return text + (any_unwound ? "! some calls were left without an exit, as by longjmp\n" : "");
}

}  // namespace

void print_report(const Model& model, const ReportRows& rows, const std::string& format,
                  const Units& units) {
  if (format != "text") {
    print_for_programs({sheet_for_programs(model, rows)}, model, format,
                       {{"samples", rows.profile().samples()},
                        {"ranked_by", rows.by_samples() ? "samples" : "time"},
                        {"functions_left_out", rows.left_out()},
                        {"busy_ticks", busy_ticks(model, rows.profile())}});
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
  fmt::print("{}{}", legend(model, rows),
             rows.options().timing ? slowest_calls(model, rows, units) : "");
}

}  // namespace tickprof
