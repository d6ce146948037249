#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "analysis/spread.h"

namespace tickprof {

/// Every table of every command. Its cells keep their types, so that text and Markdown (table.h),
/// JSON (json.h) and CSV (sheet_output.h) come from one description.
struct Sheet {
  /// How a number is written for people. Programs get it as it is.
  enum Type { kText, kNumber, kDuration, kMoment, kShare };

  struct Column {
    std::string key;    ///< For programs; empty to keep the column from them.
    std::string title;  ///< For people; empty to keep the column from them.
    Type type = kNumber;
    /// On a narrow terminal, columns go from the highest value down; 0 always stays.
    int dispensable = 0;
  };

  /// The first alternative is a value that is not known.
  using Cell = std::variant<std::monostate, std::uint64_t, std::int64_t, double, bool, std::string,
                            std::vector<std::string>>;
  using Row = std::vector<Cell>;

  /// A line across the aligned text.
  struct Rule {
    std::size_t rows_above = 0;
    std::string label;
  };

  std::string name;  ///< In JSON, and for --table.
  std::string heading;
  std::vector<Column> columns;
  std::vector<Row> rows = {};
  bool is_single = false;  ///< It has one row, which JSON gives as an object.
  std::optional<Rule> rule = {};
};

/// Named values that stand beside the sheets in JSON.
using Fields = std::vector<std::pair<std::string, Sheet::Cell>>;

inline bool is_known(const Sheet::Cell& cell) { return cell.index() != 0; }

template <typename T>
Sheet::Cell cell_if(bool is_known, T value) {
  return is_known ? Sheet::Cell(std::move(value)) : Sheet::Cell();
}

template <typename T>
Sheet::Cell cell_of(const std::optional<T>& value) {
  return value ? Sheet::Cell(*value) : Sheet::Cell();
}

/// The closest cell to a recorded number.
Sheet::Cell number_cell(long double number, bool is_integer);

/// Columns for programs alone.
std::vector<Sheet::Column> keyed_columns(std::initializer_list<const char*> keys);

/// Adds the period, its bounds and the jitter to the columns, and to a row.
void add_period_columns(Sheet& sheet);
void add_period_cells(Sheet::Row& row, const Cadence& cadence);

/// Orders the rows by a column, the largest first.
void sort_by(Sheet& sheet, std::size_t column);

}  // namespace tickprof
