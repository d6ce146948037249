#include "reader/block_decoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace tickprof {
namespace {

/// How a record's payload becomes an event.
struct Layout {
  format::RecordKind record;
  EventKind event;
  std::uint8_t words;       ///< The least that the payload has.
  bool subject_is_address;  ///< In the firmware's image.
  bool has_context;
};

constexpr std::array<Layout, 22> kLayouts{{
    {format::kHeartbeat, EventKind::kHeartbeat, 0, false, false},
    {format::kRate, EventKind::kHeartbeat, 1, false, false},
    {format::kJumpTarget, EventKind::kJumpTarget, 1, false, true},
    {format::kJump, EventKind::kJump, 1, false, true},
    {format::kCatch, EventKind::kCatch, 1, true, true},
    {format::kCallSite, EventKind::kCallSite, 1, true, true},
    {format::kTrigger, EventKind::kTrigger, 0, false, false},
    {format::kSampling, EventKind::kSampling, 1, false, false},
    {format::kSample, EventKind::kSample, 3, true, false},
    {format::kInterruptEnter, EventKind::kInterruptEnter, 0, false, true},
    {format::kInterruptLeave, EventKind::kInterruptLeave, 0, false, true},
    {format::kTaskSwitch, EventKind::kTaskSwitch, 1, false, false},
    {format::kTaskReady, EventKind::kTaskReady, 1, false, false},
    {format::kTaskCreate, EventKind::kTaskCreate, 2, false, false},
    {format::kTaskDelete, EventKind::kTaskDelete, 1, false, false},
    {format::kKernelEvent, EventKind::kKernelEvent, 2, false, false},
    {format::kMarker, EventKind::kMarker, 1, true, true},
    {format::kSignedValue, EventKind::kSignedValue, 2, true, true},
    {format::kUnsignedValue, EventKind::kUnsignedValue, 2, true, true},
    {format::kFloatValue, EventKind::kFloatValue, 2, true, true},
    {format::kState, EventKind::kState, 2, true, true},
    {format::kMessage, EventKind::kMessage, 2, false, true},
}};

std::uint64_t value_of(format::RecordKind kind, Words payload) {
  const std::uint32_t low = payload.size() > 1 ? payload[1] : 0;
  switch (kind) {
    case format::kSampling:
      return payload[0];
    case format::kSample:
      return payload[2];
    case format::kFloatValue:
      return std::bit_cast<std::uint64_t>(static_cast<double>(std::bit_cast<float>(low)));
    case format::kSignedValue:
    case format::kState:
      return payload.size() > 2
                 ? join_words(low, payload[2])
                 : static_cast<std::uint64_t>(std::int64_t{static_cast<std::int32_t>(low)});
    case format::kUnsignedValue:
      return join_words(low, payload.size() > 2 ? payload[2] : 0);
    default:
      return low;
  }
}

bool is_call_word(std::uint32_t word) {
  return (word & (1U << format::kEntry | 1U << format::kExit)) != 0;
}

/// Turns the calls at the start of `words` into events like `pattern`, whose subject is their page.
/// Returns how many there were. Entries and exits alternate at random, so it does not branch on
/// that.
std::size_t expand_calls(Words words, const Event& pattern, const TimeScale& scale,
                         std::uint64_t& ticks, Event* out) {
  static_assert(format::kExit == format::kEntry + 1);
  const std::array<Event, 2> kinds{
      pattern, {0, 0, 0, pattern.cost, pattern.exception, pattern.core, EventKind::kExit}};
  const std::uint64_t page = pattern.subject;
  std::uint64_t now = ticks;
  std::size_t count = 0;
  for (; count < words.size() && is_call_word(words[count]); ++count) {
    const std::uint32_t word = words[count];
    const std::uint32_t is_exit = ~word >> format::kEntry & 1;
    now += word & format::kDeltaMask;
    out[count] = kinds[is_exit];
    out[count].time = now;
    out[count].subject = page | (word >> format::kEntry >> is_exit & (format::kPageOffsetMask - 1));
  }
  ticks = now;
  if (scale.changes_ticks()) {
    for (Event& event : std::span(out, count)) {
      event.time = scale.time(event.time);
    }
  }
  return count;
}

format::RecordKind kind_of(std::uint32_t word) {
  return static_cast<format::RecordKind>(word >> format::kRecordKindShift & 0xFF);
}

bool describes_run(format::RecordKind kind) {
  return kind == format::kTaskName || kind == format::kTaskInfo || kind == format::kTotals ||
         kind == format::kTotalsLoss;
}

}  // namespace

BlockDecoder::BlockDecoder(unsigned core, Recording& recording, EventSink& sink)
    : core_(static_cast<std::uint8_t>(core)), recording_(recording), sink_(sink) {}

void BlockDecoder::set_session(const format::Session& session) {
  session_ = session;
  counter_ = CounterInfo::of(session.counter);
  recording_.counter = counter_.name;
  recording_.unit = counter_.unit;
  recording_.resolution = std::uint64_t{1} << counter_.divider_log2;
  rescale();
}

void BlockDecoder::set_rate(std::uint32_t rate) {
  rate = counter_.fixed_rate != 0 ? counter_.fixed_rate : rate;
  if (rate != 0 && rate != rate_) {
    if (rate_ != 0 && counter_.measures_time) {
      recording_.details["clock"] =
          "changed while recording; ticks are converted to the first rate";
    }
    rate_ = rate;
    recording_.first_rate = recording_.first_rate != 0 ? recording_.first_rate : rate;
    rescale();
  }
}

void BlockDecoder::rescale() {
  auto factor = static_cast<long double>(std::uint64_t{1} << counter_.divider_log2);
  if (counter_.measures_time) {
    if (recording_.ticks_per_second == 0) {
      recording_.ticks_per_second = user_rate_ != 0 ? user_rate_ : recording_.first_rate;
    }
    if (rate_ != 0) {
      factor *= static_cast<long double>(recording_.first_rate) / rate_;
    }
  }
  scale_.rebase(ticks_, time(), factor);
  const auto cost = [&](std::uint32_t measured) {
    constexpr std::uint64_t kMost = 1U << 29;
    const auto positive =
        static_cast<std::uint64_t>(std::max(0, static_cast<std::int32_t>(measured)));
    return static_cast<std::uint32_t>(std::min(scale_.scaled(positive), kMost));
  };
  probe_cost_ = cost(session_.probe_cost);
  constexpr unsigned kWiden = format::kCostFractionBits - format::kShortCostFractionBits;
  escape_cost_ = cost(std::uint32_t{session_.escape_cost} << kWiden);
  where_cost_ = cost(std::uint32_t{session_.where_cost} << kWiden);
  block_cost_ = cost(session_.block_cost);
  if (rate_ == 0 || rate_ == recording_.first_rate) {
    constexpr int kFraction = -static_cast<int>(format::kCostFractionBits);
    recording_.probe_cost = std::ldexp(probe_cost_, kFraction);
    recording_.escape_cost = std::ldexp(escape_cost_, kFraction);
  }
}

void BlockDecoder::emit(EventKind kind, std::uint64_t subject, std::uint64_t value) {
  const Event event{
      time(), subject, value, kind == EventKind::kEnd ? next_cost_ : 0, kUnknownException,
      core_,  kind};
  sink_.consume({&event, 1});
}

void BlockDecoder::begin(const format::Position& position, bool runs_on) {
  ticks_ = join_words(position.time_low, position.time_high);
  set_rate(position.rate);
  std::uint64_t& starts = recording_.counter_starts[core_];
  if (!runs_on) {
    ++starts;
    scale_.restart(ticks_);
  }
  next_cost_ = probe_cost_;
  emit(EventKind::kBegin, position.task, starts);
}

void BlockDecoder::move_to(const format::Position& position, std::uint64_t lost) {
  ticks_ = std::max(ticks_, join_words(position.time_low, position.time_high));
  set_rate(position.rate);
  if (lost != 0) {
    emit(EventKind::kGap, position.task, lost);
  }
}

void BlockDecoder::end() { emit(EventKind::kEnd, 0, 0); }

bool BlockDecoder::end_totals() {
  const std::vector<format::TotalsRecord> rows = totals_.close(scale_, recording_);
  for (const format::TotalsRecord& row : rows) {
    watch_.on_total(row.calls, row.self);
    const auto words = std::bit_cast<std::array<std::uint32_t, sizeof row / 4>>(row);
    sink_.describe(core_, format::kTotals, Words(words).subspan(1));
  }
  return !rows.empty();
}

void BlockDecoder::describe(format::RecordKind kind, Words payload) {
  if (!totals_.take(kind, payload)) {
    sink_.describe(core_, kind, payload);
  }
}

std::uint64_t BlockDecoder::decode(Words body) {
  if (batch_.size() < body.size()) {
    batch_.resize(body.size());
  }
  const std::uint64_t time_before = time();
  Event* out = batch_.data();
  std::uint64_t events = 0;
  std::uint64_t page = 0;
  std::uint16_t exception = 0;
  std::uint64_t ticks = ticks_;
  std::uint64_t gap = 0;
  // What an event costs beyond an ordinary one is mostly spent after it has read the counter.
  std::uint32_t cost = next_cost_;
  std::uint32_t extra = block_cost_;

  for (std::size_t i = 0; i < body.size(); ++i) {
    const std::uint32_t word = body[i];
    if (is_call_word(word)) {
      const std::size_t count = expand_calls(
          body.subspan(i), {0, page, 0, probe_cost_, exception, core_}, scale_, ticks, out);
      out[0].cost = cost;
      cost = probe_cost_;
      (count > 1 ? out[1].cost : cost) += extra;
      out += count;
      events += count;
      i += count - 1;
      if (gap != 0) {
        watch_.on_long_delta(gap + (word & format::kDeltaMask));
        gap = 0;
      }
      extra = 0;
      continue;
    }
    const std::uint32_t tag = word & format::kEscapeMask;
    const std::size_t length = word >> format::kRecordLengthShift;
    if (tag == format::kWhereTag) {
      page = recording_.address_high | (word & ~format::kPageOffsetMask);
      exception = word & format::kDeltaMask;
      cost += i != 0 ? where_cost_ : 0;  // Every block starts with one, changed or not.
      extra = std::max(extra, escape_cost_);
    } else if (tag == format::kGapTag) {
      gap = format::gap_ticks(word);
      ticks += gap;
      // The frequent records write this word without leaving their fast path.
      if (i + 1 < body.size() && (body[i + 1] & format::kEscapeMask) != format::kRecordTag) {
        extra = std::max(extra, escape_cost_);
      }
    } else if (tag == format::kRecordTag && length < body.size() - i) {
      const format::RecordKind kind = kind_of(word);
      const Words payload = body.subspan(i + 1, length);
      i += length;
      const std::uint64_t more = kind == format::kSample && length > 1 ? payload[1] : 0;
      ticks += (word & format::kDeltaMask) + more;
      watch_.on_long_delta(gap + more + (word & format::kDeltaMask));
      gap = 0;
      events += (kind & format::kCountedKind) != 0 ? 1 : 0;
      ticks_ = ticks;
      *out = {time(), 0, 0, cost, exception, core_, EventKind::kHeartbeat};
      // The rarer records take the same path as an event with an escape.
      const bool is_rare = (kind & format::kCountedKind) == 0 || kind == format::kInterruptEnter ||
                           kind == format::kInterruptLeave;
      cost = probe_cost_ + std::max(extra, is_rare ? escape_cost_ : 0);
      extra = 0;
      if (!translate(kind, payload, *out)) {
        out->exception = kUnknownException;
      }
      ++out;
    } else {
      break;
    }
  }

  ticks_ = ticks;
  next_cost_ = cost;
  const std::span<const Event> decoded(batch_.data(), out);
  watch_.on_block(decoded, time_before);
  sink_.consume(decoded);
  return events;
}

/// Returns whether the event has a context.
bool BlockDecoder::translate(format::RecordKind kind, Words payload, Event& event) {
  if (describes_run(kind)) {
    describe(kind, payload);
    return false;
  }
  const auto* layout = std::find_if(kLayouts.begin(), kLayouts.end(),
                                    [&](const Layout& each) { return each.record == kind; });
  if (layout == kLayouts.end() || payload.size() < layout->words) {
    ++unknown_records_;
    return false;
  }
  if (kind == format::kRate) {
    set_rate(payload[0]);
  }
  event.kind = layout->event;
  event.subject =
      payload.empty() ? 0 : payload[0] | (layout->subject_is_address ? recording_.address_high : 0);
  event.value = value_of(kind, payload);
  return layout->has_context;
}

void BlockDecoder::decode_annex(Words body) {
  for (std::size_t i = 0; i < body.size(); ++i) {
    const std::size_t length = body[i] >> format::kRecordLengthShift;
    if ((body[i] & format::kEscapeMask) == format::kRecordTag && length < body.size() - i) {
      describe(kind_of(body[i]), body.subspan(i + 1, length));
      i += length;
    }
  }
}

void BlockDecoder::warn() const {
  const auto cost = static_cast<double>(static_cast<std::int32_t>(session_.probe_cost));
  const auto rate = static_cast<double>(user_rate_ != 0 ? user_rate_ : rate_);
  watch_.warn(counter_, std::ldexp(rate, -static_cast<int>(counter_.divider_log2)),
              std::ldexp(cost, -static_cast<int>(format::kCostFractionBits)), recording_.warnings);
}

}  // namespace tickprof
