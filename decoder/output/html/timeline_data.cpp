#include "output/html/timeline_data.h"

#include <algorithm>
#include <array>
#include <bit>
#include <compare>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <utility>

#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

namespace tickprof {
namespace {

constexpr std::size_t kMaxTriggers = 1000;
constexpr std::size_t kMaxRows = 1000;
constexpr std::size_t kPointsPerGrain = 3;

struct Slice {
  Mark begin;
  std::uint64_t end = 0;
  std::uint64_t count = 1;  ///< 0 for a call that was not seen whole.
  std::uint64_t detail = 0;
  bool precious = false;
};

struct Row {
  const char* labels;
  std::string bytes;
  std::uint64_t count = 0;
  std::uint64_t written_to = 0;
  std::optional<Slice> last;  ///< Held back, since the next may merge with it.
};

/// One attempt at the timeline, with one grain. Past the limit it keeps nothing more, and only
/// counts what each grain would save.
class Encoder {
 public:
  Encoder(const Model& model, const Names& names, const Tracks& tracks, const Profile& profile,
          std::uint64_t grain, std::uint64_t limit)
      : model_(model), names_(names), tracks_(tracks), profile_(profile), limit_(limit) {
    data_.grain = grain;
  }

  /// Nothing if the limit is passed.
  std::optional<TimelineData> encode() {
    for (const Track& track : tracks_.all()) {
      track_ = track;
      if (track.kind == TrackKind::kTriggers) {
        add_triggers();
      } else if (track.kind == TrackKind::kValue) {
        add_values();
      } else {
        add_slices();
      }
    }
    return slices_ <= limit_ ? std::optional(std::move(data_)) : std::nullopt;
  }

  /// After an attempt with no grain: the finest that meets the limit, or that spans half the time.
  std::uint64_t fitting_grain() const {
    const std::uint64_t half = (tracks_.end() - tracks_.start()) / 2;
    std::uint64_t slices = slices_ - saved_from_[0];
    for (unsigned log2 = 1;; ++log2) {
      const std::uint64_t grain = std::uint64_t{1} << log2;
      slices -= saved_from_[log2];
      if (slices <= limit_ || grain > half) {
        return grain;
      }
    }
  }

 private:
  /// Times in the page count from the start of the part that was analysed.
  template <typename Visit>
  void read(const Visit& visit) {
    Tracks::Cursor cursor = tracks_.open(track_);
    for (Mark mark; cursor.read(mark);) {
      mark.time -= std::min(mark.time, tracks_.start());
      visit(mark);
    }
  }

  bool in_one_grain(std::uint64_t a, std::uint64_t b) const {
    return data_.grain != 0 && a / data_.grain == b / data_.grain;
  }

  /// Counts a slice of `length` that a grain saves if it holds both `a` and `b`.
  void count_saving(std::uint64_t a, std::uint64_t b, std::uint64_t length) {
    ++saved_from_[std::bit_width((a ^ b) | length)];
  }

  void add_triggers() {
    read([&](const Mark& mark) {
      if (data_.triggers.size() < kMaxTriggers) {
        data_.triggers.push_back(mark.time);
      }
    });
  }

  /// Of each grain it keeps the least, the greatest and the last value, so no spike is lost.
  void add_values() {
    const auto number = [](const Mark& mark) { return std::bit_cast<double>(mark.value); };
    std::vector<Mark> group;
    std::deque<std::uint64_t> times;
    std::uint64_t points = 0;
    std::uint64_t written_to = 0;
    const auto flush = [&] {
      points += group.size();
      slices_ += group.size();
      for (const Mark& mark : std::span(group).first(slices_ <= limit_ ? group.size() : 0)) {
        protozero::add_varint_to_buffer(&data_.bytes,
                                        mark.time - std::exchange(written_to, mark.time));
        for (unsigned shift = 0; shift < 64; shift += 8) {
          data_.bytes += static_cast<char>(mark.value >> shift);
        }
      }
      group.clear();
    };
    read([&](const Mark& mark) {
      times.push_back(mark.time);
      if (times.size() > kPointsPerGrain) {
        count_saving(times.front(), mark.time, 0);
        times.pop_front();
      }
      if (!group.empty() && !in_one_grain(group.front().time, mark.time)) {
        flush();
      }
      if (group.size() == kPointsPerGrain) {
        std::array order{group.begin(), group.begin() + 1, group.begin() + 2};
        std::nth_element(order.begin(), order.begin() + 1, order.end(), [&](auto a, auto b) {
          return std::is_lt(std::weak_order(number(*a), number(*b)));
        });
        group.erase(order[1]);
      }
      group.push_back(mark);
    });
    flush();
    data_.lanes.push_back({{"name", names_.of(track_)},
                           {"kind", "value"},
                           {"rows", Json::array()},
                           {"points", points}});
  }

  void add_slices() {
    const char* labels = holds_functions(track_)           ? "functions"
                         : track_.kind == TrackKind::kCore ? "contexts"
                                                           : "texts";
    std::deque<Row> rows;
    const auto add_at = [&](std::size_t depth, const Slice& slice) {
      if (depth < kMaxRows) {
        rows.resize(std::max(rows.size(), depth + 1), Row{labels});
        add(rows[depth], slice);
      } else {
        data_.cut_at_depth = kMaxRows;
      }
    };
    Row running{"contexts"};
    Mark resumed;
    RunClock clock;
    std::vector<std::pair<Mark, std::uint64_t>> open;  // Each beginning, and the clock then.
    read([&](const Mark& mark) {
      clock.advance(mark);
      const auto figure = figure_of(track_, mark);
      const std::uint64_t detail = figure ? figure->value : 0;
      if (mark.step == Step::kBegin) {
        open.emplace_back(mark, clock.ticks());
      } else if (mark.step == Step::kEnd) {
        Slice slice{open.back().first, mark.time, mark.cut ? 0U : 1U, detail};
        if (track_.kind == TrackKind::kCalls) {
          describe_call(slice, clock.ticks() - open.back().second);
        }
        open.pop_back();
        add_at(open.size(), slice);
      } else if (mark.step == Step::kInstant) {
        add_at(0, {mark, mark.time, 1, detail});
      } else if (mark.step == Step::kResume) {
        resumed = mark;
      } else {
        add(running, {resumed, mark.time});
      }
    });

    if (track_.kind == TrackKind::kGaps) {
      if (!rows.empty()) {
        data_.gaps.push_back(finish(rows[0]));
      }
      return;
    }
    Json lane{{"name", names_.of(track_)}, {"kind", kind()}, {"rows", Json::array()}};
    if (track_.kind == TrackKind::kCalls) {
      lane["context"] = track_.key;
      if (rows.empty() && !running.last) {
        return;
      }
      if (rows.empty()) {
        rows.push_back(std::move(running));
      } else if (!model_.has_pins()) {
        lane["running"] = finish(running);
      }
    }
    for (Row& row : rows) {
      lane["rows"].push_back(finish(row));
    }
    data_.lanes.push_back(std::move(lane));
  }

  const char* kind() const {
    static const std::map<TrackKind, const char*> kKinds{
        {TrackKind::kCore, "core"},        {TrackKind::kMarkers, "marker"},
        {TrackKind::kSamples, "sample"},   {TrackKind::kKernel, "kernel"},
        {TrackKind::kMessages, "message"}, {TrackKind::kState, "state"}};
    return track_.kind == TrackKind::kCalls
               ? kind_name(model_.contexts[static_cast<ContextId>(track_.key)].kind)
               : kKinds.at(track_.kind);
  }

  void describe_call(Slice& call, std::uint64_t total) const {
    const FunctionStats& stats = profile_.functions()[call.begin.subject];
    call.detail = call.end - call.begin.time - total;
    call.precious = stats.worst_context == track_.key && total == stats.durations.max() &&
                    stats.worst_start.net == tracks_.start() + call.begin.time && total != 0;
  }

  void add(Row& row, const Slice& slice) {
    if (row.last && !row.last->precious && !slice.precious) {
      const std::uint64_t length = slice.end - slice.begin.time;
      count_saving(row.last->begin.time, slice.begin.time, length);
      if (length < data_.grain && in_one_grain(row.last->begin.time, slice.begin.time)) {
        row.last->end = slice.end;
        row.last->count = std::max<std::uint64_t>(row.last->count, 1) + 1;
        row.last->detail += slice.detail;
        return;
      }
    }
    flush(row);
    row.last = slice;
  }

  std::uint64_t label(const Row& row, const Mark& mark) {
    if (row.labels != std::string_view("texts")) {
      return mark.subject;
    }
    const auto [entry, is_new] = text_ids_.emplace(names_.of(track_, mark), data_.texts.size());
    if (is_new) {
      data_.texts.push_back(entry->first);
    }
    return entry->second;
  }

  void flush(Row& row) {
    if (!row.last || ++slices_ > limit_) {
      return;
    }
    const Slice& slice = *row.last;
    for (const std::uint64_t number :
         {slice.begin.time - row.written_to, slice.end - slice.begin.time, label(row, slice.begin),
          slice.count, slice.detail}) {
      protozero::add_varint_to_buffer(&row.bytes, number);
    }
    row.written_to = slice.end;
    ++row.count;
  }

  Json finish(Row& row) {
    flush(row);
    data_.bytes += row.bytes;
    return {{"count", row.count}, {"labels", row.labels}};
  }

  const Model& model_;
  const Names& names_;
  const Tracks& tracks_;
  const Profile& profile_;
  std::uint64_t limit_;
  std::uint64_t slices_ = 0;
  std::array<std::uint64_t, 65> saved_from_{};  ///< By the logarithm of the grain.
  Track track_;
  TimelineData data_;
  std::map<std::string, std::uint64_t> text_ids_;
};

}  // namespace

TimelineData make_timeline(const Model& model, const Names& names, const Tracks& tracks,
                           const Profile& profile, std::uint64_t max_slices) {
  std::uint64_t grain = 0;
  {
    Encoder whole(model, names, tracks, profile, 0, max_slices);
    if (auto data = whole.encode()) {
      return std::move(*data);
    }
    grain = whole.fitting_grain();
  }
  return Encoder(model, names, tracks, profile, grain, ~std::uint64_t{0}).encode().value();
}

}  // namespace tickprof
