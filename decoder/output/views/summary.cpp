#include "output/views/summary.h"

#include <fmt/core.h>

#include "stacks/counts.h"

namespace tickprof {

std::string summary_text(const Model& model, const Units& units) {
  const Recording& recording = model.recording;
  const std::uint64_t net = model.raw_ticks - model.overhead_ticks;
  const bool is_awake = (recording.doubts & kTimeAwake) != 0;
  const Counts counts = counts_of(model);
  const char* const of_all = model.has_all_contexts ? "" : " in all contexts";
  std::string text = fmt::format("{} events{} in {}{}", grouped(counts.events),
                                 model.has_all_contexts ? "" : " of the chosen contexts",
                                 units.with_unit(model.raw_duration()), is_awake ? " awake" : "");
  if (recording.blocks == 0 && model.raw_ticks == 0) {
    text = fmt::format("{} events", grouped(counts.events));  // Totals have no timeline.
  }
  if (counts.lost_events != counts.unkept_events) {
    text += fmt::format(", {} lost{}", grouped(counts.lost_events - counts.unkept_events), of_all);
    text += model.lost_ticks != 0 ? " in another " + units.with_unit(model.lost_ticks) : "";
  }
  if (model.trigger) {
    text += fmt::format(", trigger at {}", units.moment(model.trigger->raw));
  }
  text += units.is_time() ? ".\n" : fmt::format(". Times are in {}.\n", recording.unit);
  if (counts.unkept_events != 0) {
    text += fmt::format("{} earlier events{} came while the trigger waited, and were not kept.\n",
                        grouped(counts.unkept_events), of_all);
  }
  if (model.overhead_ticks != 0) {
    text +=
        fmt::format("Probes added {} ({}){}, which is {}.\n", units.with_unit(model.overhead_ticks),
                    percent(static_cast<double>(model.overhead_ticks), static_cast<double>(net)),
                    of_all, model.compensated ? "taken out" : "left in");
    // What probes do to the code around them is not in the log, and grows with their number.
    if (model.overhead_ticks > net / 2) {
      text += "With so many probes, times can be far too long: see docs/overhead.md.\n";
    }
  }
  return text;
}

Fields summary_fields(const Model& model) {
  const Recording& recording = model.recording;
  const Counts counts = counts_of(model);
  return {{"ticks_per_second", recording.ticks_per_second},
          {"unit", recording.unit},
          {"counter", recording.counter},
          {"events", counts.events},
          {"lost_events", counts.lost_events},
          {"unkept_events", counts.unkept_events},
          {"runs", counts.runs},
          {"duration_ticks", model.duration()},
          {"raw_duration_ticks", model.raw_duration()},
          {"lost_ticks", model.lost_ticks},
          {"overhead_ticks", model.overhead_ticks},
          {"probe_cost_ticks", recording.probe_cost},
          {"compensated", model.compensated},
          {"trigger_at_ticks", model.trigger ? Sheet::Cell(model.trigger->raw) : Sheet::Cell()},
          {"uncertain", doubt_codes(recording.doubts)}};
}

}  // namespace tickprof
