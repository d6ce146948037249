#include "analysis/target_totals.h"

#include <algorithm>

#include <fmt/core.h>

#include "analysis/profile.h"
#include "base/bytes.h"

namespace tickprof {
namespace {

void warn_of(const format::TotalsLossRecord& loss, Warnings& warnings) {
  const auto warn = [&](const char* code, std::uint64_t calls, const char* cause, const char* fix) {
    if (calls != 0) {
      warnings.add(code, fmt::format("{} call(s) were not counted because {}\nGive "
                                     "tickprof_start_totals() {}.",
                                     calls, cause, fix));
    }
  };
  warn("totals-table-full", loss.table_full, "the table was full", "a larger buffer");
  warn("totals-too-deep", loss.too_deep, "they were nested too deep; their time is their caller's",
       "a greater depth");
  warn("totals-no-stack", loss.no_stack, "their task or interrupt found no stack", "more contexts");
  if (loss.out_of_order != 0) {
    warnings.add(
        "stacks-broken",
        fmt::format("{} exit(s) did not match the call stack; the frames above were closed "
                    "there\nIf tasks switch unrecorded, add the RTOS adapter (docs/rtos.md).",
                    loss.out_of_order));
  }
}

}  // namespace

void TargetTotals::on_record(unsigned core, format::RecordKind kind,
                             std::span<const std::uint32_t> payload) {
  if (kind == format::kTotals && !payload.empty()) {
    runs_[core].rows[payload[0]] = read_as<format::TotalsRecord>(payload, 1);
  } else if (kind == format::kTotalsLoss) {
    runs_[core].loss = read_as<format::TotalsLossRecord>(payload, 1);
  }
}

std::vector<std::pair<std::uint64_t, FunctionStats>> TargetTotals::take_run(unsigned core,
                                                                            Recording& recording) {
  std::vector<std::pair<std::uint64_t, FunctionStats>> figures;
  const auto run = runs_.extract(core);
  if (run.empty()) {
    return figures;
  }
  // The target counts in steps of its counter, which may be divided.
  const auto positive = [&](std::int64_t steps) {
    return static_cast<std::uint64_t>(std::max<std::int64_t>(steps, 0)) * recording.resolution;
  };
  bool moved = false;
  for (const auto& [address, row] : run.mapped().rows) {
    FunctionStats& stats =
        figures.emplace_back(recording.address_high | (address & ~1U), FunctionStats{}).second;
    stats.calls = row.calls;
    stats.exits = row.calls - std::min<std::uint64_t>(row.calls, std::uint64_t{row.open} + row.cut);
    stats.self = positive(row.self);
    stats.total = positive(row.total);
    const auto all_calls = static_cast<std::int64_t>(static_cast<std::uint64_t>(row.total) +
                                                     static_cast<std::uint64_t>(row.inner));
    stats.durations.add_summary(stats.exits, positive(all_calls), positive(row.min),
                                positive(row.max));
    recording.events += stats.calls + stats.exits;
    moved = moved || row.self != 0;
  }
  if (!figures.empty() && !moved) {
    recording.warnings.add(
        "counter-stuck",
        fmt::format("the counter never advanced, so all times are zero (call counts are "
                    "right)\nThe firmware uses {}: see docs/counters.md.",
                    recording.counter));
  }
  const format::TotalsLossRecord& loss = run.mapped().loss;
  recording.lost_events += 2 * (loss.table_full + loss.too_deep + loss.no_stack);
  warn_of(loss, recording.warnings);
  return figures;
}

}  // namespace tickprof
