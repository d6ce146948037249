// A value change dump (IEEE 1364, section 18): functions and contexts as wires, data as numbers.
// Every number is a real, since sigrok 0.5 stops reading at a vector; and instants are counted in
// one, since later versions refuse a file with an event.

#include <array>
#include <bit>
#include <cctype>
#include <cmath>
#include <deque>
#include <map>
#include <queue>
#include <set>
#include <utility>

#include "output/export/export.h"

namespace tickprof {
namespace {

/// In place of a type: a real that starts at 0.
constexpr const char* kCount = "count";

struct Timescale {
  std::string text = "1 ns";
  double steps_per_tick = 1;
};

/// The coarsest that hits every tick, since some readers make a sample of every step. Failing that,
/// one that is at least a hundred times finer than a tick.
Timescale timescale_for(std::uint64_t rate) {
  if (rate == 0) {
    return {};
  }
  constexpr std::array kUnits{"s", "ms", "us", "ns", "ps", "fs"};
  constexpr int kFinest = 15;
  int digits = 0;
  std::uint64_t steps = 1;
  for (; digits < kFinest && steps % rate != 0; ++digits) {
    steps *= 10;
  }
  if (steps % rate != 0 || steps / rate > 1000) {
    for (; digits > 0 && steps / 10 / rate >= 100; --digits) {
      steps /= 10;
    }
  }
  const int unit = (digits + 2) / 3;
  return {fmt::format("{} {}", std::pow(10, 3 * unit - digits), kUnits[unit]),
          static_cast<double>(steps) / static_cast<double>(rate)};
}

struct Signal {
  std::string code;
  unsigned holders = 0;  ///< Of a wire: it is high while anything holds it.
  std::uint64_t instants = 0;
};

class VcdWriter {
 public:
  VcdWriter(const ExportSource& source, OutputFile& out)
      : source_(source), out_(out), timescale_(timescale_for(source.ticks_per_second)) {}

  void write() {
    for (const Track& track : source_.tracks.all()) {
      if (track.kind != TrackKind::kCore && track.kind != TrackKind::kKernel) {
        lanes_.push_back({track, source_.tracks.open(track)});
        declare(lanes_.back());
      }
    }
    if (const Doubts doubts = source_.model.recording.event_doubts(); doubts != 0) {
      out_.print("$comment uncertain: {} $end\n", doubt_list(doubts));
    }
    out_.print("$version tickprof $end\n$timescale {} $end\n", timescale_.text);
    for (const auto& [scope, variables] : declarations_) {
      out_.print("$scope module {} $end\n{}$upscope $end\n", scope, variables);
    }
    now_ = scaled(source_.tracks.start(), timescale_.steps_per_tick);
    out_.print("$enddefinitions $end\n#{}\n$dumpvars\n{}$end\n", now_, first_values_);
    write_changes();
    move_to(source_.tracks.end());
  }

 private:
  struct Lane {
    Track track;
    Tracks::Cursor cursor;
    Mark next;
    Signal* own = nullptr;
    Signal* message_id = nullptr;
  };

  Signal& add(const std::string& scope, const std::string& type, std::string name) {
    for (char& letter : name) {
      letter = std::isalnum(static_cast<unsigned char>(letter)) != 0 ? letter : '_';
    }
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) {
      name.insert(0, "_");
    }
    // Some readers ignore scopes, so no name may stand twice in the file.
    while (!names_.insert(name).second) {
      name += fmt::format("_{}", signals_.size());
    }
    // Letters alone, so that no code looks like a keyword or a time.
    std::string code;
    for (std::size_t rest = signals_.size() + 1; rest != 0; rest = (rest - 1) / 26) {
      code += static_cast<char>('A' + (rest - 1) % 26);
    }
    declarations_[scope] +=
        fmt::format("$var {} {} {} $end\n", type == kCount ? "real 64" : type, code, name);
    first_values_ += type == "wire 1" ? fmt::format("0{}\n", code) : "";
    first_values_ += type == kCount ? fmt::format("r0 {}\n", code) : "";
    return signals_.emplace_back(Signal{code});
  }

  /// Gives each subject that occurs on the lane a signal in `signals`.
  void add_subjects(const Lane& lane, std::map<std::uint32_t, Signal*>& signals,
                    const std::string& scope, const std::string& type, const std::string& prefix) {
    Tracks::Cursor cursor = source_.tracks.open(lane.track);
    for (Mark mark; cursor.read(mark);) {
      if (is_drawn(mark) && !signals.contains(mark.subject)) {
        if (mark.event == EventKind::kPrint) {  // All of one format share a signal.
          mark.event = EventKind::kMarker;
          mark.value = source_.model.recording.address_high | mark.subject;
        }
        signals[mark.subject] = &add(scope, type, prefix + source_.names.of(lane.track, mark));
      }
    }
  }

  void declare(Lane& lane) {
    const std::string name = source_.names.of(lane.track);
    switch (lane.track.kind) {
      case TrackKind::kCalls:
        add_subjects(lane, functions_, "functions", "wire 1", "");
        lane.own = &add("contexts", "wire 1", "running_" + name);
        break;
      case TrackKind::kSamples:
        add_subjects(lane, samples_, "samples", "wire 1", "sampled_");
        break;
      case TrackKind::kMarkers:
        add_subjects(lane, markers_, "events", kCount, "");
        break;
      case TrackKind::kMessages:
        lane.message_id = &add("events", "real 64", name + "_id");
        [[fallthrough]];
      case TrackKind::kTriggers:
        lane.own = &add("events", kCount, name);
        break;
      case TrackKind::kState:
        lane.own = &add("data", "real 64", name);
        break;
      case TrackKind::kValue:
        lane.own = &add("data", "real 64", name);
        break;
      default:
        lane.own = &add("events", "wire 1", name);
    }
  }

  void write_changes() {
    using Due = std::pair<std::uint64_t, Lane*>;
    std::priority_queue<Due, std::vector<Due>, std::greater<>> due;
    const auto advance = [&](Lane& lane) {
      if (lane.cursor.read(lane.next)) {
        due.emplace(lane.next.time, &lane);
      }
    };
    for (Lane& lane : lanes_) {
      advance(lane);
    }
    while (!due.empty()) {
      Lane& lane = *due.top().second;
      due.pop();
      move_to(lane.next.time);
      change(lane, lane.next);
      advance(lane);
    }
  }

  void move_to(std::uint64_t ticks) {
    if (const std::uint64_t time = scaled(ticks, timescale_.steps_per_tick); time > now_) {
      out_.print("#{}\n", now_ = time);
    }
  }

  void hold(Signal& wire, bool holds) {
    if (holds ? wire.holders++ == 0 : --wire.holders == 0) {
      out_.print("{:d}{}\n", holds, wire.code);
    }
  }

  void count(Signal& counter) { out_.print("r{} {}\n", ++counter.instants, counter.code); }

  void change(Lane& lane, const Mark& mark) {
    const bool begins = mark.step == Step::kBegin;
    switch (lane.track.kind) {
      case TrackKind::kCalls:
        hold(is_drawn(mark) ? *functions_[mark.subject] : *lane.own,
             begins || mark.step == Step::kResume);
        break;
      case TrackKind::kSamples:
        hold(*samples_[mark.subject], true);
        if (Signal* before = std::exchange(sampled_, samples_[mark.subject])) {
          hold(*before, false);
        }
        break;
      case TrackKind::kMarkers:
        count(*markers_[mark.subject]);
        break;
      case TrackKind::kMessages:
        out_.print("r{} {}\n", mark.subject, lane.message_id->code);
        [[fallthrough]];
      case TrackKind::kTriggers:
        count(*lane.own);
        break;
      case TrackKind::kState:
        if (begins) {
          out_.print("r{} {}\n", static_cast<std::int64_t>(mark.value), lane.own->code);
        }
        break;
      case TrackKind::kValue:
        if (is_drawn(mark)) {
          out_.print("r{} {}\n", std::bit_cast<double>(mark.value), lane.own->code);
        }
        break;
      default:
        hold(*lane.own, begins);
    }
  }

  const ExportSource& source_;
  OutputFile& out_;
  Timescale timescale_;
  std::uint64_t now_ = 0;
  std::vector<Lane> lanes_;
  std::deque<Signal> signals_;
  std::map<std::uint32_t, Signal*> functions_;
  std::map<std::uint32_t, Signal*> samples_;
  std::map<std::uint32_t, Signal*> markers_;
  Signal* sampled_ = nullptr;  ///< The wire that the latest sample raised.
  std::set<std::string> names_;
  std::map<std::string, std::string> declarations_;  ///< By scope.
  std::string first_values_;
};

}  // namespace

void write_vcd(const ExportSource& source, OutputFile& out) { VcdWriter(source, out).write(); }

}  // namespace tickprof
