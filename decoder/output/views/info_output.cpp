#include "output/views/info_output.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "output/table/sheet_output.h"
#include "output/terminal.h"
#include "output/views/check_output.h"
#include "stacks/counts.h"

namespace tickprof {
namespace {

check::NamesByFile unprobed_in(const Model& model) {
  return model.image != nullptr ? check::unprobed_functions(*model.image) : check::NamesByFile();
}

}  // namespace

void print_info_text(const Model& model, Census census, const Units& units) {
  const Recording& recording = model.recording;
  const Counts counts = counts_of(model);
  const char* const of_all = model.has_all_contexts ? "" : " in all contexts";
  const auto real = [](std::uint64_t number) { return static_cast<double>(number); };
  std::vector<std::pair<std::string, std::string>> lines{
      {"input", recording.source},
      {"counter", recording.counter},
      {"rate",
       recording.ticks_per_second != 0
           ? fmt::format("{} {} a second", grouped(recording.ticks_per_second), recording.unit)
           : "unknown"},
      {"length", units.with_unit(model.longest_core_ticks)},
      {"runs", grouped(counts.runs)},
      {"events", grouped(counts.events)},
      {"lost events",
       fmt::format("{}{}, with {} gap(s)", grouped(counts.lost_events - counts.unkept_events),
                   of_all, counts.gaps)},
      {"functions", grouped(census.functions)},
      {"contexts", grouped(census.contexts)},
      {"probe cost", fmt::format("{:.1f} {} an event", recording.probe_cost, recording.unit)},
      {"overhead",
       percent(real(model.overhead_ticks), real(model.raw_ticks - model.overhead_ticks)) + of_all},
      {"size",
       fmt::format("{} bytes, {:.2f} an event, {} skipped{}", grouped(recording.bytes),
                   real(recording.bytes) / std::max(1.0, real(recording.events)),
                   grouped(recording.skipped_bytes),
                   model.has_all_time && model.has_all_contexts ? "" : ", in the whole input")}};
  if (counts.unkept_events != 0) {
    lines.emplace_back("not kept",
                       grouped(counts.unkept_events) + " events, while the trigger waited");
  }
  lines.insert(lines.end(), recording.details.begin(), recording.details.end());
  std::vector<std::string> codes;
  for (const Warning& warning : recording.warnings.all()) {
    codes.push_back(warning.code);
  }
  lines.emplace_back("health", codes.empty() ? "good" : fmt::format("{}", fmt::join(codes, ", ")));
  for (const auto& [label, value] : lines) {
    fmt::print("{:<13} {}\n", label + ':', printable(value));
  }
  print_unprobed(unprobed_in(model));
}

void print_info_json(const Model& model, Census census) {
  const Recording& recording = model.recording;
  Sheet details{"details", "", {}, {Sheet::Row()}, true};
  for (const auto& [label, value] : recording.details) {
    details.columns.push_back({label, ""});
    details.rows[0].emplace_back(value);
  }
  print_for_programs({details, unprobed_sheet(unprobed_in(model))}, model, "json",
                     {{"source", recording.source},
                      {"bytes", recording.bytes},
                      {"skipped_bytes", recording.skipped_bytes},
                      {"blocks", recording.blocks},
                      {"gaps", counts_of(model).gaps},
                      {"function_count", census.functions},
                      {"context_count", census.contexts}});
}

}  // namespace tickprof
