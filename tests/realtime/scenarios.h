/// The firmware of these tests, and ways to read the commands' JSON.
#pragma once

#include <string>

#include "support/json.h"

namespace tickprof::test {

inline FirmwareSpec scripted(const std::string& name, const Strings& definitions = {}) {
  return {.sources = {"tests/realtime/firmware/" + name + ".c"},
          .counter = Counter::kScripted,
          .definitions = definitions};
}

inline Json ask(const std::string& command, const FirmwareRun& run, const Strings& options = {}) {
  Strings arguments{command, run.elf, run.log};
  append(arguments, options);
  return tickprof_json(arguments);
}

/// What `assert` says of the first bound in `limits`.
inline Json verdict(const FirmwareRun& run, const std::string& limits) {
  const Path file = scratch_file("limits.toml", limits);
  return Json::parse(
             run_tickprof({"assert", run.elf, run.log, "--limits", file, "--format", "json"})
                 .out)["limits"]
      .at(0);
}

/// The first row that has all these fields.
inline Json row(const Json& rows, const Json& fields) {
  for (const Json& each : rows) {
    Json merged = each;
    merged.update(fields);
    if (merged == each) return each;
  }
  return nullptr;
}

inline Json named(const Json& rows, const std::string& name) { return row(rows, {{"name", name}}); }

}  // namespace tickprof::test

/// Expects a row with all the fields of a JSON object, given as text.
#define EXPECT_ROW(rows, ...) \
  EXPECT_FALSE(row(rows, Json::parse(#__VA_ARGS__)).is_null()) << #__VA_ARGS__ " in " << (rows)
