#include "output/views/crash_output.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "output/table/json.h"
#include "output/table/sheet_of.h"
#include "output/table/source_place.h"
#include "output/table/table.h"
#include "output/terminal.h"
#include "output/views/summary.h"

namespace tickprof {
namespace {

using Ending = LastMoments::Ending;
using Step = LastMoments::Step;

Sheet::Cell ticks_before(const Ending& ending, const Step& step) {
  return cell_if(step.at.has_value(), ending.at - std::min(ending.at, step.at.value_or(0)));
}

Sheet stack_sheet(const Model& model, const Ending& ending, const LastMoments::Stack& stack) {
  using R = const Step&;
  const auto source = [&](R frame) { return model.functions.definition(frame.function); };
  return SheetOf("frames",
                 fmt::format("Call stack of {}{}", model.contexts[stack.context].name,
                             stack.context == ending.running ? " (running)" : ""),
                 stack.frames, model.recording.event_doubts())
      .add({"before_end_ticks", "Entered before the end", Sheet::kDuration},
           [&](R frame) { return ticks_before(ending, frame); })
      .add({"name", "Function", Sheet::kText},
           [&](R frame) { return model.functions[frame.function].name; })
      .add({"file", ""}, [&](R frame) { return file_cell(source(frame)); })
      .add({"line", ""}, [&](R frame) { return line_cell(source(frame)); })
      .add({"", "Defined at", Sheet::kText, 1},
           [&](R frame) { return short_place_text(source(frame)); })
      .done();
}

Sheet calls_sheet(const Model& model, const Ending& ending) {
  using R = const Step&;
  const auto name = [&](R step) { return model.functions[step.function].name; };
  return SheetOf("last_calls", "Last calls", ending.steps, model.recording.event_doubts())
      .add({"before_end_ticks", "Before the end", Sheet::kDuration},
           [&](R step) { return ticks_before(ending, step); })
      .add({"context", "Context", Sheet::kText},
           [&](R step) { return model.contexts[step.context].name; })
      .add({"kind", ""}, [](R step) { return step.is_entry ? "entry" : "exit"; })
      .add({"name", ""}, name)
      .add({"", "Call (>) or return (<)", Sheet::kText},
           [&](R step) {
             return indentation(step.depth) + (step.is_entry ? "> " : "< ") + name(step);
           })
      .done();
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
