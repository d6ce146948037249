#include "output/check_output.h"

#include <fmt/format.h>

#include "output/json.h"
#include "output/source_place.h"
#include "output/terminal.h"
#include "output/units.h"
#include "reader/counter_info.h"

namespace tickprof {
namespace {

using check::Finding;

void print_findings(std::string_view label, const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    fmt::print("\n{}: {} [{}]\n", label, printable(finding.message), finding.code);
    if (!finding.place.file.empty()) fmt::print("  at {}\n", printable(place_text(finding.place)));
    if (finding.chain.size() > 1) {
      fmt::print("  {}\n", printable(fmt::format("{}", fmt::join(finding.chain, " -> "))));
    }
    fmt::print("  {}\n", finding.advice);
  }
}

Sheet findings_sheet(const char* name, const std::vector<Finding>& findings) {
  Sheet sheet{name, "", keyed_columns({"code", "message", "advice", "chain", "file", "line"})};
  for (const Finding& finding : findings) {
    sheet.rows.push_back({finding.code, finding.message, finding.advice, finding.chain,
                          file_cell(finding.place), line_cell(finding.place)});
  }
  return sheet;
}

}  // namespace

void print_check_text(const symbols::Image& image, const check::Result& result) {
  std::string counter = result.counter ? CounterInfo::of(*result.counter).name
                                       : "none: tickprof's recorder is not linked";
  if (result.counter_override != nullptr) {
    const std::string place = place_text(image.definition(*result.counter_override));
    counter += place.empty() ? "" : " at " + place;
  }
  fmt::print("Counter: {}\n", printable(counter));
  fmt::print("Probes:  {} for {} function(s)\n", grouped(result.probes),
             grouped(result.probed_functions));
  fmt::print("Flash:   about {} bytes of probes, and {} bytes of runtime\n",
             grouped(result.probe_bytes), grouped(result.runtime_bytes));
  print_findings("error", result.findings);
  print_findings("note", result.notes);
  fmt::print("\n{}\n", result.findings.empty()
                           ? "No findings."
                           : fmt::format("{} finding(s).", result.findings.size()));
}

void print_check_json(const check::Result& result) {
  const Fields fields{
      {"counter",
       result.counter ? Sheet::Cell(CounterInfo::of(*result.counter).name) : Sheet::Cell()},
      {"probes", result.probes},
      {"probed_functions", result.probed_functions},
      {"probe_bytes", result.probe_bytes},
      {"runtime_bytes", result.runtime_bytes}};
  fmt::print("{}", json_document(fields,
                                 {findings_sheet("findings", result.findings),
                                  findings_sheet("notes", result.notes)},
                                 {}));
}

}  // namespace tickprof
