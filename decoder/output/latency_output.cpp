#include "output/latency_output.h"

#include <algorithm>

#include <fmt/core.h>

namespace tickprof {
namespace {

constexpr std::uint64_t kBars = 12;
constexpr std::uint64_t kBarWidth = 30;

Sheet summary_sheet(const Latency::Figures& figures, const std::string& start,
                    const std::string& end) {
  const Distribution& all = figures.distribution;
  const bool any = all.count() != 0;
  return {
      "latency",
      fmt::format("From {} to {}", start, end),
      {{"start", ""},
       {"end", ""},
       {"count", "Count"},
       {"min_ticks", "Min", Sheet::kDuration},
       {"mean_ticks", "Mean", Sheet::kDuration, 2},
       {"median_ticks", "Median", Sheet::kDuration, 1},
       {"p99_ticks", "99%", Sheet::kDuration},
       {"max_ticks", "Max", Sheet::kDuration},
       {"max_at_ticks", "Max at", Sheet::kMoment},
       {"overtaken", "Overtaken"},
       {"unanswered", "Unanswered"}},
      {{start, end, all.count(), cell_if(any, all.min()), cell_if(any, all.mean()),
        cell_if(any, all.quantile(0.5)), cell_if(any, all.quantile(0.99)), cell_if(any, all.max()),
        cell_if(any, figures.worst_at), figures.overtaken, figures.unanswered.count}},
      true};
}

Sheet histogram_sheet(const Distribution& all) {
  Sheet sheet{"histogram",
              "Distribution",
              {{"from_ticks", "From", Sheet::kDuration},
               {"to_ticks", "To", Sheet::kDuration},
               {"count", "Count"},
               {"", " ", Sheet::kText, 1}}};
  if (all.count() == 0) {
    return sheet;
  }
  const std::uint64_t step = (all.max() - all.min()) / kBars + 1;
  std::vector<std::uint64_t> counts((all.max() - all.min()) / step + 1);
  for (const auto& [value, count] : all.bins()) {
    counts[(std::clamp(value, all.min(), all.max()) - all.min()) / step] += count;
  }
  const std::uint64_t most = *std::max_element(counts.begin(), counts.end());
  for (std::uint64_t i = 0; i < counts.size(); ++i) {
    const std::uint64_t from = all.min() + i * step;
    // The bar is rounded up, so that a rare case shows.
    sheet.rows.push_back({from, std::min(from + step - 1, all.max()), counts[i],
                          std::string((counts[i] * kBarWidth + most - 1) / most, '#')});
  }
  return sheet;
}

Sheet worst_sheet(const Latency::Figures& figures, const Model& model) {
  Sheet sheet{"worst",
              "What ran during the worst case",
              {{"context", "Context", Sheet::kText},
               {"function", "Function", Sheet::kText},
               {"ticks", "Time", Sheet::kDuration},
               {"share", "Share", Sheet::kShare}}};
  for (const auto& [place, ticks] : figures.worst) {
    const auto& [context, function] = place;
    sheet.rows.push_back(
        {model.contexts[context].name,
         function != kNoFunction ? Sheet::Cell(model.functions[function].name) : Sheet::Cell(),
         ticks, static_cast<double>(ticks) / static_cast<double>(figures.distribution.max())});
  }
  sort_by(sheet, 2);
  return sheet;
}

}  // namespace

std::vector<Sheet> latency_sheets(const Model& model, const Latency::Figures& figures,
                                  const std::string& start, const std::string& end) {
  return {summary_sheet(figures, start, end), histogram_sheet(figures.distribution),
          worst_sheet(figures, model)};
}

}  // namespace tickprof
