#include "output/replay.h"

#include <utility>

#include <fmt/core.h>

#include "output/table.h"
#include "output/terminal.h"
#include "output/units.h"

namespace tickprof {

void Replay::write(Moment at, const std::string& duration, ContextId context, std::size_t depth,
                   std::string_view text) {
  constexpr std::string_view kLine = "{:>14}  {:>10}  {}{}\n";
  if (!std::exchange(has_titles_, true)) {
    fmt::print(kLine, "time", "duration", "", "call");
  }
  if (context != kNoContext && std::exchange(context_, context) != context) {
    fmt::print(kLine, "", "", "", '[' + printable(model_.contexts[context].name) + ']');
  }
  fmt::print(kLine, Units(model_.recording, as_ticks_).moment(at.raw), duration, indentation(depth),
             printable(text));
}

void Replay::write_pending() {
  if (const std::optional<Entry> entry = std::exchange(pending_, std::nullopt)) {
    write(entry->at, "", entry->context, entry->depth,
          model_.functions[entry->function].name + " {");
  }
}

void Replay::on_enter(const Entry& entry) {
  if (shows(entry.depth)) {
    write_pending();
    pending_ = entry;
  }
}

void Replay::on_exit(const Call& call) {
  if (!shows(call.depth)) {
    return;
  }
  std::string text = model_.functions[call.function].name;
  text += call.how_started != CallStart::kSeen ? " (entered earlier)" : "";
  text += call.how_ended == CallEnd::kUnwound ? " (left without an exit)" : "";
  text += call.how_ended == CallEnd::kCut ? " (still open)" : "";
  const std::string duration = Units(model_.recording, as_ticks_)(call.total);
  if (pending_ && pending_->context == call.context) {
    pending_.reset();
    write(call.start, duration, call.context, call.depth, text);
  } else {
    write_pending();
    write(call.end, duration, call.context, call.depth, "} " + text);
  }
}

void Replay::on_event(const Event& event, ContextId context, Moment at) {
  if (event.kind == EventKind::kTrigger) {
    write_pending();
    write(at, "", context, 0, "-- trigger --");
  } else if (event.kind == EventKind::kMarker) {
    write_pending();
    write(at, "", context, 0, fmt::format("-- {} --", names_.name(event.subject)));
  }
}

void Replay::on_gap(const Gap& gap) {
  write_pending();
  write(gap.from, Units(model_.recording, as_ticks_)(gap.to.raw - gap.from.raw), kNoContext, 0,
        fmt::format("-- {} events lost --", grouped(gap.lost_events)));
}

void Replay::on_end(unsigned /*core*/, Moment at) {
  write_pending();
  write(at, "", kNoContext, 0, "-- end --");
}

}  // namespace tickprof
