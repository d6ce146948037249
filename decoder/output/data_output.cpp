#include "output/data_output.h"

#include <fmt/core.h>

namespace tickprof {
namespace {

Sheet values_sheet(const DataProfile& data) {
  Sheet sheet{"values",
              "Values",
              {{"name", "Name", Sheet::kText},
               {"count", "Count"},
               {"min", "Min"},
               {"max", "Max"},
               {"mean", "Mean"},
               {"not_finite", "Not finite"}}};
  for (const auto& [name, value] : data.values()) {
    const std::uint64_t finite = value.count - value.not_finite;
    sheet.rows.push_back(
        {name, value.count, cell_if(finite != 0, number_cell(value.min, value.is_integer)),
         cell_if(finite != 0, number_cell(value.max, value.is_integer)),
         cell_if(finite != 0, static_cast<double>(value.sum / static_cast<long double>(finite))),
         cell_if(!value.is_integer, value.not_finite)});
  }
  return sheet;
}

Sheet states_sheet(const DataProfile& data, DataNames& names) {
  Sheet sheet{"states",
              "States",
              {{"name", "Name", Sheet::kText},
               {"state", "State", Sheet::kText},
               {"value", ""},
               {"entries", "Entered"},
               {"ticks", "Time", Sheet::kDuration},
               {"share", "Share", Sheet::kShare},
               {"max_ticks", "Longest", Sheet::kDuration, 1}}};
  for (const auto& [name, variable] : data.variables()) {
    double known = 0;
    for (const auto& [value, state] : variable.states) {
      known += static_cast<double>(state.ticks);
    }
    for (const auto& [value, state] : variable.states) {
      sheet.rows.push_back({name, names.state(name, value), value, state.entries, state.ticks,
                            cell_if(known != 0, static_cast<double>(state.ticks) / known),
                            state.longest});
    }
  }
  return sheet;
}

Sheet markers_sheet(const DataProfile& data) {
  Sheet sheet{"markers", "Markers", {{"name", "Text", Sheet::kText}, {"count", "Count"}}};
  add_period_columns(sheet);
  for (const auto& [name, marker] : data.markers()) {
    add_period_cells(sheet.rows.emplace_back(Sheet::Row{name, marker.count}), marker.cadence);
  }
  return sheet;
}

Sheet messages_sheet(const DataProfile& data, const Model& model) {
  Sheet sheet{"messages",
              "Messages",
              {{"bus", "Bus"},
               {"id", ""},
               {"id_hex", "Id"},
               {"direction", "Direction", Sheet::kText},
               {"count", "Count"},
               {"bytes", "Bytes", Sheet::kNumber, 3},
               {"per_second", "Per second"}}};
  add_period_columns(sheet);
  const auto rate = static_cast<double>(model.recording.ticks_per_second);
  for (const auto& [id, message] : data.messages()) {
    const Spread& periods = message.cadence.periods;
    Sheet::Row& row = sheet.rows.emplace_back(
        Sheet::Row{std::uint64_t{id.bus}, std::uint64_t{id.id}, fmt::format("{:#x}", id.id),
                   id.direction(), message.count, message.bytes,
                   cell_if(rate != 0 && periods.sum != 0, rate / periods.mean())});
    add_period_cells(row, message.cadence);
  }
  return sheet;
}

}  // namespace

std::vector<Sheet> data_sheets(const Model& model, const DataProfile& data, DataNames& names) {
  return {values_sheet(data), states_sheet(data, names), markers_sheet(data),
          messages_sheet(data, model)};
}

}  // namespace tickprof
