#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include <tickprof/totals_format.h>

#include "base/bytes.h"
#include "events/recording.h"
#include "reader/time_scale.h"

namespace tickprof {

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
  std::vector<format::TotalsRecord> close(const TimeScale& scale, Recording& recording);

 private:
  std::map<std::uint32_t, format::TotalsRecord> rows_;  ///< By address.
  format::TotalsLossRecord loss_{};
};

}  // namespace tickprof
