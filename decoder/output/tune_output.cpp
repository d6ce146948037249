#include "output/tune_output.h"

#include <fmt/core.h>

#include "analysis/shares.h"
#include "output/sheet_output.h"
#include "output/table.h"
#include "output/terminal.h"

namespace tickprof {
namespace {

Sheet excluded_sheet(const tune::Plan& plan) {
  Sheet sheet{"excluded",
              "",
              {{"name", "Left out", Sheet::kText},
               {"rules", ""},
               {"calls", "Calls"},
               {"self_ticks", ""},
               {"probe_ticks", ""},
               {"", "Self per call", Sheet::kDuration, 1},
               {"", "Overhead", Sheet::kShare}}};
  for (const tune::Candidate& each : plan.dropped) {
    const tune::ProbeCost& cost = each.cost;
    sheet.rows.push_back({each.name, each.rules, cost.calls, cost.self_ticks, cost.probe_ticks,
                          static_cast<double>(cost.self_ticks) / static_cast<double>(cost.calls),
                          share_of(cost.probe_ticks, plan.net_ticks)});
  }
  return sheet;
}

}  // namespace

void print_plan_text(const tune::Plan& plan, const std::string& file, const Units& units) {
  fmt::print("Probes add {} now; the budget is {:g}%.\n", percent(plan.overhead, 1),
             plan.budget * 100);
  if (plan.dropped.empty()) {
    fmt::print("No function is left out.\n");
    return;
  }
  fmt::print("\n");
  print_table(excluded_sheet(plan), units);
  fmt::print(
      "\nPredicted overhead: {}, with {} of {} functions still probed. The others' time goes to "
      "their callers, or to what they interrupt.\n",
      percent(plan.predicted, 1), plan.kept.size(), plan.kept.size() + plan.dropped.size());
  fmt::print("{}\n", file.empty()
                         ? "Add -o FILE to write the exclusion file."
                         : fmt::format("Build again with: tickprof_instrument(... EXCLUDE_FILE {})",
                                       printable(file)));
}

void print_plan_json(const Model& model, const tune::Plan& plan) {
  print_for_programs({excluded_sheet(plan)}, model, "json",
                     {{"budget", plan.budget},
                      {"overhead", plan.overhead},
                      {"predicted_overhead", plan.predicted}});
}

}  // namespace tickprof
