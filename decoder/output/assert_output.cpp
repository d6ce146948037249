#include "output/assert_output.h"

#include <algorithm>

#include <fmt/core.h>

#include "output/xml.h"

namespace tickprof {
namespace {

/// "function steer: max 250us".
std::string limit_text(const Verdict& verdict) {
  return fmt::format("{} {}: {} {}", verdict.limit->table, verdict.limit->subject,
                     verdict.bound->key, verdict.bound->text);
}

/// "312.0 us" or "41.25%"; empty if nothing was measured.
std::string measured_text(const Verdict& verdict, const Units& units) {
  if (verdict.share) {
    return fmt::format("{:.2f}%", *verdict.share * 100);
  }
  return verdict.ticks ? units.with_unit(*verdict.ticks) : "";
}

std::string problem_element(const Verdict& verdict, const Units& units) {
  if (verdict.outcome == Outcome::kPass) {
    return "";
  }
  std::string message = verdict.reason;
  std::replace(message.begin(), message.end(), '\n', ' ');
  if (verdict.outcome == Outcome::kFail) {
    message = "measured " + measured_text(verdict, units) +
              (verdict.at ? " at " + units.moment(*verdict.at) : "");
  }
  return fmt::format(R"(<{} type="{}" message="{}"/>)",
                     verdict.outcome == Outcome::kFail ? "failure" : "error",
                     outcome_name(verdict.outcome), xml_text(message));
}

}  // namespace

Sheet verdicts_sheet(const std::vector<Verdict>& verdicts, const Units& units) {
  Sheet sheet{"limits",
              "Limits",
              {{"result", "Result", Sheet::kText},
               {"", "Limit", Sheet::kText},
               {"kind", ""},
               {"subject", ""},
               {"bound", ""},
               {"limit", ""},
               {"line", ""},
               {"", "Measured"},
               {"measured_ticks", ""},
               {"measured_share", ""},
               {"at_ticks", "At", Sheet::kMoment, 1},
               {"reason", ""}}};
  for (const Verdict& verdict : verdicts) {
    const Limit& limit = *verdict.limit;
    sheet.rows.push_back({outcome_name(verdict.outcome), limit_text(verdict), limit.table,
                          limit.subject, verdict.bound->key, verdict.bound->text,
                          std::uint64_t{limit.line}, measured_text(verdict, units),
                          cell_of(verdict.ticks), cell_of(verdict.share), cell_of(verdict.at),
                          cell_if(!verdict.reason.empty(), verdict.reason)});
  }
  return sheet;
}

std::string junit_xml(const std::vector<Verdict>& verdicts, const std::string& limits_path,
                      const Units& units) {
  const auto count = [&](Outcome outcome) {
    return std::count_if(verdicts.begin(), verdicts.end(),
                         [&](const Verdict& each) { return each.outcome == outcome; });
  };
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"tickprof\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"0\">\n",
      verdicts.size(), count(Outcome::kFail),
      count(Outcome::kError) + count(Outcome::kInconclusive));
  for (const Verdict& verdict : verdicts) {
    xml += fmt::format(
        "    <testcase classname=\"tickprof.{}\" name=\"{}\" file=\"{}\" "
        "line=\"{}\">{}</testcase>\n",
        verdict.limit->table, xml_text(limit_text(verdict)), xml_text(limits_path),
        verdict.limit->line, problem_element(verdict, units));
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace tickprof
