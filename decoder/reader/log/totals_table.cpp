#include "reader/log/totals_table.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace tickprof {
namespace {

void warn_of(const format::TotalsLossRecord& loss, Warnings& warnings) {
  const auto warn = [&](const char* code, std::uint64_t calls, const char* cause) {
    if (calls != 0) {
      warnings.add(code, fmt::format("{} call(s) were not counted because {}", calls, cause));
    }
  };
  warn("totals-table-full", loss.table_full, "the table was full");
  warn("totals-too-deep", loss.too_deep, "they were nested too deep; their time is their caller's");
  warn("totals-no-stack", loss.no_stack, "their task or interrupt found no stack");
  if (loss.out_of_order != 0) {
    warnings.add(
        "stacks-broken",
        fmt::format("{} exit(s) did not match the call stack; the frames above were closed "
                    "there\nIf tasks switch unrecorded, add the RTOS adapter (docs/rtos.md).",
                    loss.out_of_order));
  }
}

}  // namespace

bool TotalsTable::take(format::RecordKind kind, Words payload) {
  if (kind == format::kTotals && !payload.empty()) {
    rows_[payload[0]] = read_as<format::TotalsRecord>(payload, 1);
  } else if (kind == format::kTotalsLoss) {
    loss_ = read_as<format::TotalsLossRecord>(payload, 1);
  }
  return kind == format::kTotals || kind == format::kTotalsLoss;
}

std::vector<TotalsRow> TotalsTable::close(const TimeScale& scale, Recording& recording) {
  const auto reported = [&](std::int64_t ticks) {
    return static_cast<std::int64_t>(scale.scaled(std::max<std::int64_t>(ticks, 0)));
  };
  std::vector<TotalsRow> rows;
  for (const auto& [address, record] : std::exchange(rows_, {})) {
    TotalsRow row{record};
    row.places = row.cut >> format::kPlacesShift;
    row.cut -= row.places << format::kPlacesShift;
    row.traits = row.open >> format::kTraitsShift;
    row.open -= row.traits << format::kTraitsShift;
    const auto whole_calls = static_cast<std::int64_t>(static_cast<std::uint64_t>(row.total) +
                                                       static_cast<std::uint64_t>(row.inner));
    row.self = reported(row.self);
    row.total = reported(row.total);
    row.min = reported(row.min);
    row.max = reported(row.max);
    row.inner = reported(whole_calls) - row.total;
    recording.events += row.calls + exits_of(row);
    recording.has_totals = true;
    rows.push_back(row);
  }
  const auto outside =
      static_cast<std::uint64_t>(loss_.outside) + static_cast<std::uint64_t>(loss_.more_outside);
  const auto add = [&](std::uint32_t address, std::int64_t ticks, format::Place place) {
    if (ticks != 0 && !rows.empty()) {
      rows.push_back({{.address = address, .self = ticks, .total = ticks}, place});
    }
  };
  add(TotalsRow::kNoCall, reported(static_cast<std::int64_t>(outside)), format::kInMain);
  add(TotalsRow::kIdle, reported(loss_.idle_outside), format::kInIdleTask);
  if (!rows.empty()) {
    rows.back().clock = reported(loss_.clock);
  }
  recording.lost_events += 2 * (loss_.table_full + loss_.too_deep + loss_.no_stack);
  warn_of(std::exchange(loss_, {}), recording.warnings);
  return rows;
}

}  // namespace tickprof
