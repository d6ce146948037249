#include "output/views/data_output.h"

#include <cmath>

#include <fmt/core.h>

#include "analysis/shares.h"
#include "output/table/sheet_of.h"

namespace tickprof {
namespace {

Sheet values_sheet(const DataProfile& data) {
  using R = const std::pair<const std::string, ValueFigures>&;
  const auto bound = [](Number ValueFigures::*which) {
    return [which](R row) {
      const ValueFigures& value = row.second;
      return cell_if(value.count != value.not_finite, number_cell(value.*which, value.is_integer));
    };
  };
  return SheetOf("values", "Values", data.values())
      .add({"name", "Name", Sheet::kText}, [](R row) { return row.first; })
      .add({"count", "Count"}, [](R row) { return row.second.count; })
      .add({"min", "Min"}, bound(&ValueFigures::min))
      .add({"max", "Max"}, bound(&ValueFigures::max))
      .add({"mean", "Mean"},
           [](R row) {
             const ValueFigures& value = row.second;
             const auto finite = static_cast<double>(value.count - value.not_finite);
             const auto sum =
                 value.is_integer ? static_cast<long double>(value.whole_sum) : value.sum;
             return cell_if(finite != 0, static_cast<double>(sum / finite));
           })
      .add({"not_finite", "Not finite"},
           [](R row) { return cell_if(!row.second.is_integer, row.second.not_finite); })
      .done();
}

Sheet states_sheet(const DataProfile& data, DataNames& names, Doubts doubts) {
  struct State : StateFigures {
    std::string name;
    std::int64_t value;
    std::uint64_t known;
  };
  using R = const State&;
  std::vector<State> states;
  for (const auto& [name, variable] : data.variables()) {
    std::uint64_t known = 0;
    for (const auto& [value, state] : variable.states) {
      known += state.ticks;
    }
    for (const auto& [value, state] : variable.states) {
      states.push_back({state, name, value, known});
    }
  }
  return SheetOf("states", "States", states, doubts)
      .add({"name", "Name", Sheet::kText}, &State::name)
      .add({"state", "State", Sheet::kText},
           [&](R row) { return names.state(row.name, row.value); })
      .add({"value", ""}, &State::value)
      .add({"entries", "Entered"}, &State::entries)
      .add({"ticks", "Time", Sheet::kDuration}, &State::ticks)
      .add({"share", "Share", Sheet::kShare},
           [](R row) { return cell_if(row.known != 0, share_of(row.ticks, row.known)); })
      .add({"max_ticks", "Longest", Sheet::kDuration, 1}, &State::longest)
      .done();
}

Sheet markers_sheet(const DataProfile& data, Doubts doubts) {
  using R = const std::pair<const std::string, Recurrence>&;
  return SheetOf("markers", "Markers", data.markers(), doubts)
      .add({"name", "Text", Sheet::kText}, [](R row) { return row.first; })
      .add({"count", "Count"}, [](R row) { return row.second.count(); })
      .add_periods([](R row) { return row.second.periods(); })
      .done();
}

Sheet messages_sheet(const DataProfile& data, const Model& model, Doubts doubts) {
  using R = const std::pair<const MessageId, MessageFigures>&;
  const auto rate = static_cast<double>(model.recording.ticks_per_second);
  return SheetOf("messages", "Messages", data.messages(), doubts)
      .add({"bus", "Bus"}, [](R row) { return std::uint64_t{row.first.bus}; })
      .add({"id", ""}, [](R row) { return std::uint64_t{row.first.id}; })
      .add({"id_hex", "Id"}, [](R row) { return fmt::format("{:#x}", row.first.id); })
      .add({"direction", "Direction", Sheet::kText}, [](R row) { return row.first.direction(); })
      .add({"count", "Count"}, [](R row) { return row.second.count(); })
      .add({"bytes", "Bytes", Sheet::kNumber, 3}, [](R row) { return row.second.bytes; })
      .add({"per_second", "Per second"},
           [&](R row) {
             const Spread periods = row.second.periods();
             return Sheet::Figure(cell_if(rate != 0 && periods.sum != 0, rate / periods.mean()),
                                  doubts);
           })
      .add_periods([](R row) { return row.second.periods(); })
      .done();
}

}  // namespace

Sheet::Cell number_cell(Number number, bool is_integer) {
  if (!std::isfinite(number.rounded)) {
    return std::isnan(number.rounded) ? "nan" : number.rounded > 0 ? "infinity" : "minus infinity";
  }
  if (!is_integer) {
    return number.rounded;
  }
  return number.whole < 0 ? Sheet::Cell(static_cast<std::int64_t>(number.whole))
                          : Sheet::Cell(static_cast<std::uint64_t>(number.whole));
}

std::vector<Sheet> data_sheets(const Model& model, const DataProfile& data, DataNames& names) {
  const Doubts doubts = model.recording.event_doubts() | data.doubts();
  return {values_sheet(data), states_sheet(data, names, doubts), markers_sheet(data, doubts),
          messages_sheet(data, model, doubts)};
}

}  // namespace tickprof
