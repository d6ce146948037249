#include "output/views/live_view.h"

#include <algorithm>

#include "analysis/report_rows.h"
#include "output/table/table.h"
#include "output/views/data_output.h"
#include "stacks/stack_builder.h"

namespace tickprof {
namespace {

std::vector<std::uint32_t> busiest(const Growth& growth, std::size_t most) {
  std::vector<std::uint32_t> ids = growth.ranking();
  ids.resize(std::min(ids.size(), most));
  return ids;
}

}  // namespace

void LiveView::sample(StackBuilder* stacks) {
  Profile& shown = shown_.emplace(profile_);
  const auto look = [&] { activity_.sample(shown); };
  stacks != nullptr ? stacks->preview(shown, look) : look();
}

Sheet LiveView::busiest_functions(std::size_t rows) const {
  Sheet sheet{"",
              "",
              {{"", "Now", Sheet::kShare},
               {"", "All", Sheet::kShare},
               {"", "Calls"},
               {"", "Self", Sheet::kDuration, 1},
               {"", "Mean", Sheet::kDuration, 2},
               {"", "Max", Sheet::kDuration, 3},
               {"", "Function", Sheet::kText}}};
  const Growth& growth = activity_.functions();
  for (const FunctionId id : busiest(growth, rows)) {
    const FunctionStats& stats = shown_->functions()[id];
    const bool timed = stats.durations.count() != 0;
    const Doubts doubts = stats.doubts | model_.recording.doubts;
    const Doubts of_self = stats.self_doubts | model_.recording.doubts;
    const Doubts of_share = activity_.by_samples() ? kSampled : of_self | stats.share_doubts;
    sheet.rows.push_back({{growth.recent_share(id), of_share},
                          {growth.share(id), of_share},
                          stats.calls,
                          {stats.self, of_self},
                          {cell_if(timed, stats.durations.mean()), doubts},
                          {cell_if(timed, stats.durations.max()), doubts},
                          model_.functions[id].name});
  }
  return sheet;
}

Sheet LiveView::chosen_functions() const {
  Sheet sheet{"",
              "",
              {{"", "Calls"},
               {"", "Last", Sheet::kDuration},
               {"", "Min", Sheet::kDuration},
               {"", "Mean", Sheet::kDuration},
               {"", "Max", Sheet::kDuration},
               {"", "Function", Sheet::kText}}};
  for (const std::string& name : chosen_) {
    const std::size_t before = sheet.rows.size();
    for (FunctionId id = 0; id < shown_->functions().size(); ++id) {
      const FunctionStats& stats = shown_->functions()[id];
      if (stats.durations.count() != 0 && is_named(model_.functions[id], name)) {
        const Doubts doubts = stats.doubts | model_.recording.doubts;
        sheet.rows.push_back({stats.calls,
                              {stats.last, doubts},
                              {stats.durations.min(), doubts},
                              {stats.durations.mean(), doubts},
                              {stats.durations.max(), doubts},
                              model_.functions[id].name});
      }
    }
    if (sheet.rows.size() == before) {
      sheet.rows.push_back({"-", "-", "-", "-", "-", name + " (no whole call yet)"});
    }
  }
  return sheet;
}

Sheet LiveView::contexts(std::size_t rows) const {
  Sheet sheet{"",
              "",
              {{"", "Now", Sheet::kShare},
               {"", "All", Sheet::kShare},
               {"", "Time", Sheet::kDuration},
               {"", "Context", Sheet::kText}}};
  const Growth& growth = activity_.contexts();
  for (const ContextId id : busiest(growth, rows)) {
    const auto& [name, has_load, doubts] = activity_.context_rows()[id];
    sheet.rows.push_back({{cell_if(has_load, growth.recent_share(id)), doubts},
                          {cell_if(has_load, growth.share(id)), doubts},
                          {growth.all(id), doubts},
                          name});
  }
  return sheet;
}

Sheet LiveView::values(std::size_t rows) {
  Sheet sheet{"",
              "",
              {{"", "Last"},
               {"", "Min", Sheet::kNumber, 1},
               {"", "Max", Sheet::kNumber, 1},
               {"", "Value", Sheet::kText}}};
  for (const auto& [name, last] : activity_.last_values()) {
    if (rows-- == 0) {
      break;
    }
    if (last.kind == EventKind::kState) {
      sheet.rows.push_back(
          {names_.state(name, static_cast<std::int64_t>(last.value)), "", "", name});
    } else {
      const ValueFigures& all = data_.values().at(name);
      const bool has_range = all.count != all.not_finite;
      sheet.rows.push_back({number_cell(number_of(last), all.is_integer),
                            cell_if(has_range, number_cell(all.min, all.is_integer)),
                            cell_if(has_range, number_cell(all.max, all.is_integer)), name});
    }
  }
  return sheet;
}

std::string LiveView::text(std::size_t width, std::size_t height) {
  const Units units(model_.recording, as_ticks_);
  const auto paragraph = [&](const Sheet& sheet) {
    return sheet.rows.empty() ? "" : "\n" + aligned_table(sheet, units, width);
  };
  // A blank line and the titles.
  constexpr std::size_t kLinesAboveRows = 2;
  const auto rows_in = [](std::size_t lines) {
    return std::max(lines, kLinesAboveRows + 1) - kLinesAboveRows;
  };
  const std::string below = (chosen_.empty() ? paragraph(contexts(rows_in(height / 3))) : "") +
                            paragraph(values(rows_in(height / 3)));
  const auto taken = static_cast<std::size_t>(std::count(below.begin(), below.end(), '\n'));
  return paragraph(chosen_.empty() ? busiest_functions(rows_in(height - std::min(height, taken)))
                                   : chosen_functions()) +
         below;
}

}  // namespace tickprof
