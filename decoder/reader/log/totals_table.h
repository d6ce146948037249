#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "base/bytes.h"
#include "events/recording.h"
#include "format/totals.h"
#include "reader/log/time_scale.h"

namespace tickprof {

/// What TotalsTable makes of a record. Two have no function: see these addresses.
struct TotalsRow : format::TotalsRecord {
  static constexpr std::uint32_t kNoCall = 0;
  static constexpr std::uint32_t kIdle = 2;
  static constexpr format::Ticks kMoreRows = -1;

  std::uint32_t places = 0;  ///< No longer in `cut`.
  std::uint32_t traits = 0;  ///< No longer in `open`.
  /// In a run's last row: all its time with the probes, or 0 if the log does not say.
  format::Ticks clock = kMoreRows;
};

inline std::uint64_t exits_of(const format::TotalsRecord& row) {
  return row.calls - std::min<std::uint64_t>(row.calls, std::uint64_t{row.open} + row.cut);
}

/// The table of a run that kept totals on the target. Rows may come again, updated, and the rate is
/// known only at the run's end, so they wait here until then.
class TotalsTable {
 public:
  /// Returns false for a record that is no part of the table.
  bool take(format::RecordKind kind, Words payload);

  /// The rows in reported ticks, none below zero. The run's events and losses go into `recording`,
  /// and the table is empty again.
  std::vector<TotalsRow> close(const TimeScale& scale, Recording& recording);

 private:
  std::map<std::uint32_t, format::TotalsRecord> rows_;  ///< By address.
  format::TotalsLossRecord loss_{};
};

}  // namespace tickprof
