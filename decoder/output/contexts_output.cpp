#include "output/contexts_output.h"

#include "output/names.h"

namespace tickprof {
namespace {

/// Empty where it would repeat the context's name.
Sheet::Cell starts_in(const Model& model, const Context& context, const ContextFigures& figures) {
  if (figures.starts_in == kNoFunction) {
    return {};
  }
  const std::string& name = model.functions[figures.starts_in].name;
  return cell_if(!context.name.starts_with(name), name);
}

Sheet objects_sheet(const Model& model, const KernelObjects& kernel) {
  Sheet sheet{"objects",
              "Queues and locks",
              {{"name", "Object", Sheet::kText},
               {"type", "Type", Sheet::kText},
               {"sends", "Sent or given"},
               {"receives", "Received or taken"},
               {"waits", "Waits"},
               {"failures", "Failed"}}};
  for (const auto& [address, object] : kernel.objects()) {
    sheet.rows.push_back({object_name(model, address), object_type_name(object.type), object.sends,
                          object.receives, object.waits, object.failures});
  }
  return sheet;
}

Sheet contexts_sheet(const Model& model, const Schedule& schedule, const Scope& chosen) {
  Sheet sheet{"contexts",
              "Tasks and interrupts",
              {{"name", "Context", Sheet::kText},
               {"starts_in", "Starts in", Sheet::kText, 5},
               {"kind", "Kind", Sheet::kText, 7},
               {"core", ""},
               {"number", ""},
               {"priority", "Prio", Sheet::kNumber, 6},
               {"share", "CPU", Sheet::kShare},
               {"ticks", "Time", Sheet::kDuration, 8},
               {"runs", "Runs"},
               {"preemptions", ""},
               {"run_min_ticks", ""},
               {"run_mean_ticks", "Run mean", Sheet::kDuration, 4},
               {"run_max_ticks", "Run max", Sheet::kDuration},
               {"run_max_at_ticks", ""},
               {"latency_min_ticks", ""},
               {"latency_mean_ticks", "Latency mean", Sheet::kDuration, 9},
               {"latency_max_ticks", "Latency max", Sheet::kDuration, 3},
               {"latency_max_at_ticks", ""}}};
  add_period_columns(sheet);
  for (const ContextId id : schedule.contexts()) {
    const Context& context = model.contexts[id];
    if (!chosen.chooses(context.name)) {
      continue;
    }
    const ContextFigures& figures = schedule.figures(id);
    const bool is_task = context.kind == ContextKind::kTask;
    Sheet::Row& row = sheet.rows.emplace_back(
        Sheet::Row{context.name, starts_in(model, context, figures),
                   context.idle ? "idle" : kind_name(context.kind),
                   cell_if(!is_task, std::uint64_t{context.core}), context.number,
                   cell_if(is_task, context.priority), schedule.share(id), figures.ticks,
                   figures.runs, figures.preempted});
    for (const Spread* spread : {&figures.run_time, &figures.latency}) {
      const bool any = spread->count != 0;
      row.insert(row.end(), {cell_if(any, spread->min), cell_if(any, spread->mean()),
                             cell_if(spread->has_max(), spread->max),
                             cell_if(spread->has_max(), spread->max_at)});
    }
    add_period_cells(row, figures.starts);
  }
  return sheet;
}

Sheet preemptions_sheet(const Model& model, const Schedule& schedule, const Scope& chosen) {
  Sheet sheet{"preemptions",
              "Who preempted whom",
              {{"by", "Context", Sheet::kText},
               {"preempted", "Preempted", Sheet::kText},
               {"count", "Times"}}};
  for (const auto& [pair, count] : schedule.preemptions()) {
    const Context& by = model.contexts[pair.first];
    const Context& preempted = model.contexts[pair.second];
    if (chosen.chooses(by.name) || chosen.chooses(preempted.name)) {
      sheet.rows.push_back({by.name, preempted.name, count});
    }
  }
  sort_by(sheet, 2);
  return sheet;
}

Sheet waits_sheet(const Model& model, const KernelObjects& kernel, const Scope& chosen) {
  Sheet sheet{"waits",
              "Waits for queues and locks",
              {{"task", "Task", Sheet::kText},
               {"object", "Object", Sheet::kText},
               {"count", "Waits", Sheet::kNumber, 1},
               {"mean_ticks", "Mean", Sheet::kDuration, 3},
               {"max_ticks", "Max", Sheet::kDuration},
               {"max_at_ticks", "Max at", Sheet::kMoment, 2},
               {"inverted_ticks", "Inverted", Sheet::kDuration},
               {"inverted_at_ticks", ""},
               {"holder", "Held by", Sheet::kText},
               {"intruder", "Delayed by", Sheet::kText}}};
  for (const auto& [key, waits] : kernel.waits()) {
    if (!chosen.chooses(model.contexts[key.first].name)) {
      continue;
    }
    Sheet::Row& row = sheet.rows.emplace_back(Sheet::Row{
        model.contexts[key.first].name, object_name(model, key.second), waits.time.count,
        cell_if(waits.time.count != 0, waits.time.mean()), waits.time.max, waits.time.max_at});
    if (waits.inverted_ticks != 0) {
      row.insert(row.end(),
                 {waits.inverted_ticks, waits.inverted_at, model.contexts[waits.holder].name,
                  model.contexts[waits.intruder].name});
    }
    row.resize(sheet.columns.size());
  }
  return sheet;
}

}  // namespace

std::vector<Sheet> contexts_sheets(const Model& model, const Schedule& schedule,
                                   const KernelObjects& kernel, const Scope& chosen) {
  return {contexts_sheet(model, schedule, chosen), preemptions_sheet(model, schedule, chosen),
          waits_sheet(model, kernel, chosen), objects_sheet(model, kernel)};
}

}  // namespace tickprof
