#include "support/command.h"

#include <algorithm>
#include <stdexcept>

#include "support/json.h"

namespace tickprof::test {
namespace {

Strings tickprof_command(const Strings& arguments) {
  Strings command = {tickprof_path()};
  append(command, arguments);
  return command;
}

const FunctionRow* find_function(const Report& report, const std::string& name) {
  for (const FunctionRow& row : report.functions) {
    if (row.name == name || row.name.starts_with(name + "(")) return &row;
  }
  return nullptr;
}

}  // namespace

Path tickprof_path() { return build_path("bin/tickprof"); }

ProcessResult run_tickprof(const Strings& arguments, const ProcessOptions& options) {
  return run(tickprof_command(arguments), options);
}

ProcessResult run_tickprof_ok(const Strings& arguments, const ProcessOptions& options) {
  return run_ok(tickprof_command(arguments), options);
}

Report parse_report(const std::string& json) {
  const Json root = Json::parse(json);
  Report parsed{json, root.at("ticks_per_second"), root.at("events"), root.at("lost_events")};
  for (const Json& row : root.at("functions")) {
    parsed.functions.push_back({row.at("name"), row.at("calls"), row.at("self_ticks"),
                                row.at("total_ticks"), row.at("elapsed_ticks"), row.at("min_ticks"),
                                row.at("max_ticks"), row.at("samples")});
  }
  for (const Json& warning : root.at("warnings")) parsed.warnings.push_back(warning.at("code"));
  return parsed;
}

Report report(const Strings& arguments) {
  Strings all = {"report"};
  append(all, arguments);
  append(all, {"--format", "json"});
  return parse_report(run_tickprof_ok(all).out);
}

Report report(const FirmwareRun& run, const Strings& options) {
  Strings arguments = {run.elf, run.log};
  append(arguments, options);
  return report(arguments);
}

FunctionRow function(const Report& report, const std::string& name) {
  const FunctionRow* row = find_function(report, name);
  if (row == nullptr) throw std::runtime_error("no function " + name + " in " + report.json);
  return *row;
}

bool has_function(const Report& report, const std::string& name) {
  return find_function(report, name) != nullptr;
}

bool has_warning(const Report& report, const std::string& code) {
  return std::find(report.warnings.begin(), report.warnings.end(), code) != report.warnings.end();
}

}  // namespace tickprof::test
