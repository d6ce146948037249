#include "output/crash_output.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "output/json.h"
#include "output/source_place.h"
#include "output/summary.h"
#include "output/table.h"
#include "output/terminal.h"

namespace tickprof {
namespace {

using Ending = LastMoments::Ending;
using Step = LastMoments::Step;

Sheet::Cell ticks_before(const Ending& ending, const Step& step) {
  return cell_if(step.at.has_value(), ending.at - std::min(ending.at, step.at.value_or(0)));
}

Sheet stack_sheet(const Model& model, const Ending& ending, const LastMoments::Stack& stack) {
  Sheet sheet{"frames",
              fmt::format("Call stack of {}{}", model.contexts[stack.context].name,
                          stack.context == ending.running ? " (running)" : ""),
              {{"before_end_ticks", "Entered before the end", Sheet::kDuration},
               {"name", "Function", Sheet::kText},
               {"file", ""},
               {"line", ""},
               {"", "Defined at", Sheet::kText, 1}}};
  for (const Step& frame : stack.frames) {
    const symbols::SourceLine source = model.functions.definition(frame.function);
    sheet.rows.push_back({ticks_before(ending, frame), model.functions[frame.function].name,
                          file_cell(source), line_cell(source), short_place_text(source)});
  }
  return sheet;
}

Sheet calls_sheet(const Model& model, const Ending& ending) {
  Sheet sheet{"last_calls",
              "Last calls",
              {{"before_end_ticks", "Before the end", Sheet::kDuration},
               {"context", "Context", Sheet::kText},
               {"kind", ""},
               {"name", ""},
               {"", "Call (>) or return (<)", Sheet::kText}}};
  for (const Step& step : ending.steps) {
    const std::string& name = model.functions[step.function].name;
    sheet.rows.push_back({ticks_before(ending, step), model.contexts[step.context].name,
                          step.is_entry ? "entry" : "exit", name,
                          indentation(step.depth) + (step.is_entry ? "> " : "< ") + name});
  }
  return sheet;
}

void print_text(const Model& model, const Units& units, const Ending& ending) {
  fmt::print("Run {}{} ended{}.\n", ending.run,
             ending.core != 0 ? fmt::format(" of core {}", ending.core) : "",
             ending.running != kNoContext && ending.lost_at_end == 0
                 ? " in " + printable(model.contexts[ending.running].name)
                 : "");
  if (ending.lost_at_end != 0) {
    fmt::print("Its last {} events were lost. To keep the end, record with TICKPROF_RING.\n",
               grouped(ending.lost_at_end));
    return;
  }
  if (ending.stacks.empty()) {
    fmt::print("No call whose entry is in the log was open.\n");
  }
  for (const LastMoments::Stack& stack : ending.stacks) {
    print_table(stack_sheet(model, ending, stack), units);
  }
  if (!ending.steps.empty()) {
    print_table(calls_sheet(model, ending), units);
  }
}

Json to_json(const Model& model, const Ending& ending) {
  Json stacks = Json::array();
  for (const LastMoments::Stack& stack : ending.stacks) {
    stacks.push_back(json_of({{"context", model.contexts[stack.context].name},
                              {"running", stack.context == ending.running}},
                             {stack_sheet(model, ending, stack)}));
  }
  Json json{{"run", ending.run},
            {"core", ending.core},
            {"lost_at_end", ending.lost_at_end},
            {"stacks", stacks}};
  json.update(json_of({}, {calls_sheet(model, ending)}));
  return json;
}

}  // namespace

void print_crash_text(const Model& model, const LastMoments& moments, const Units& units) {
  for (const Ending& ending : moments.endings()) {
    print_text(model, units, ending);
    fmt::print("\n");
  }
  fmt::print("A stack holds the calls whose entry is in the log; their callers may be missing.\n");
}

void print_crash_json(const Model& model, const LastMoments& moments) {
  Json json = json_of(summary_fields(model), {});
  for (const Ending& ending : moments.endings()) {
    json["endings"].push_back(to_json(model, ending));
  }
  fmt::print("{}", json_document(std::move(json), model.recording.warnings));
}

}  // namespace tickprof
