#include "output/sheet.h"

#include <algorithm>
#include <cmath>

namespace tickprof {

Sheet::Cell number_cell(long double number, bool is_integer) {
  if (!std::isfinite(number)) {
    return std::isnan(number) ? "nan" : number > 0 ? "infinity" : "minus infinity";
  }
  if (!is_integer) {
    return static_cast<double>(number);
  }
  return number < 0 ? Sheet::Cell(static_cast<std::int64_t>(number))
                    : Sheet::Cell(static_cast<std::uint64_t>(number));
}

std::vector<Sheet::Column> keyed_columns(std::initializer_list<const char*> keys) {
  std::vector<Sheet::Column> columns;
  for (const char* key : keys) {
    columns.push_back({key, ""});
  }
  return columns;
}

void add_period_columns(Sheet& sheet) {
  sheet.columns.insert(sheet.columns.end(), {{"period_mean_ticks", "Period", Sheet::kDuration, 1},
                                             {"period_min_ticks", ""},
                                             {"period_max_ticks", ""},
                                             {"jitter_ticks", "Jitter", Sheet::kDuration, 2}});
}

void add_period_cells(Sheet::Row& row, const Cadence& cadence) {
  const Spread& periods = cadence.periods;
  const bool any = periods.count != 0;
  row.insert(row.end(), {cell_if(any, periods.mean()), cell_if(any, periods.min),
                         cell_if(any, periods.max), cell_if(periods.count > 1, periods.range())});
}

void sort_by(Sheet& sheet, std::size_t column) {
  std::stable_sort(sheet.rows.begin(), sheet.rows.end(),
                   [&](const Sheet::Row& a, const Sheet::Row& b) { return a[column] > b[column]; });
}

}  // namespace tickprof
