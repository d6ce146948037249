#include "reader/log/block_decoder.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include <tickprof/kernel_event.h>

#include "events/buffer_size.h"
#include "format/call_values.h"
#include "format/kernel_costs.h"
#include "reader/log/call_words.h"
#include "reader/log/record_layouts.h"
#include "reader/log/value_costs.h"

namespace tickprof {
namespace {

format::RecordKind kind_of(std::uint32_t word) {
  return static_cast<format::RecordKind>(word >> format::kRecordKindShift & 0xFF);
}

/// Whether the escapes from `at` on belong to a record, whose cost includes them.
bool is_record(Words body, std::size_t at) {
  at += at < body.size() && (body[at] & format::kEscapeMask) == format::kGapTag ? 1 : 0;
  return at < body.size() && (body[at] & format::kEscapeMask) == format::kRecordTag;
}

bool describes_run(format::RecordKind kind) {
  return kind == format::kTaskName || kind == format::kTaskInfo || kind == format::kTotals ||
         kind == format::kTotalsLoss || kind == format::kCountedCosts;
}

}  // namespace

BlockDecoder::BlockDecoder(unsigned core, const symbols::Image* image, Recording& recording,
                           EventSink& sink)
    : core_(static_cast<std::uint8_t>(core)), recording_(recording), watch_(sink), sites_(image) {}

void BlockDecoder::set_session(const format::Session& session) {
  session_ = session;
  counter_ = CounterInfo::of(session.counter);
  recording_.counter = counter_.name;
  recording_.unit = counter_.unit;
  recording_.cores_count_apart |= counter_.is_per_core;
  constexpr std::array kProbes{"", "in every call", "after inlining",
                               "after inlining, and in some code in every call"};
  const unsigned probes = session.costs.probes % kProbes.size();
  if ((session.costs.probes & format::kAfterLinking) != 0) {
    recording_.details["probes"] =
        std::string("after linking") + (probes != 0 ? ", and " : "") + kProbes[probes];
  } else if (probes != 0) {
    recording_.details["probes"] = kProbes[probes];
  }
  recording_.probes_change_code |= (probes & format::kEveryCall) != 0;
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
  watch_.rescale(scale_);
  watch_.set_counter(counter_, std::ldexp(static_cast<double>(user_rate_ != 0 ? user_rate_ : rate_),
                                          -static_cast<int>(counter_.divider_log2)));
  scale_costs();
}

std::uint32_t BlockDecoder::scaled_cost(std::uint64_t measured) const {
  constexpr std::uint64_t kMost = 1U << 29;
  return static_cast<std::uint32_t>(std::min(scale_.scaled(measured), kMost));
}

std::uint32_t BlockDecoder::paced_cost(std::uint64_t measured) const {
  return scaled_cost(pace_ != 0 ? measured * (pace_ & 0xFFFF) / (pace_ >> 16) : measured);
}

void BlockDecoder::scale_costs() {
  const auto paced = [&](std::uint64_t cost) { return paced_cost(cost); };
  const auto extra = [&](std::uint64_t cost) {
    return paced(cost << (format::kCostFractionBits - format::kExtraCostFractionBits));
  };
  const format::Costs& measured = session_.costs;
  costs_ = {paced(std::max(0, static_cast<std::int32_t>(measured.event))),
            extra(measured.gap),
            extra(measured.where),
            extra(measured.after_where),
            extra(measured.block),
            extra(measured.record)};
  counted_.rescale(std::ldexp(paced(1U << 16), -16), costs_.event, costs_.record);
  // Other probes may lie in an inlined copy, which has no prologue.
  constexpr unsigned kKinds = format::kEveryCall | format::kAfterInlining | format::kAfterLinking;
  const bool has_plain_sites = (measured.probes & kKinds) == format::kAfterInlining;
  sites_.set_units(has_plain_sites ? paced(measured.instruction) : 0, paced(measured.word));
  if (pace_ == 0 && (rate_ == 0 || rate_ == recording_.first_rate)) {
    constexpr int kFraction = -static_cast<int>(format::kCostFractionBits);
    recording_.probe_cost = std::ldexp(costs_.event, kFraction);
    recording_.escape_cost = std::ldexp(costs_.gap, kFraction);
  }
}

void BlockDecoder::set_pace(std::uint32_t pace) {
  pace = format::has_pace_changed(pace) ? pace : 0;
  if (pace != pace_) {
    pace_ = pace;
    scale_costs();
  }
}

void BlockDecoder::emit(EventKind kind, std::uint64_t subject, std::uint64_t value) {
  const Event event{
      time(), subject, value, kind == EventKind::kEnd ? next_cost_ : 0, kUnknownException,
      core_,  kind};
  counted_.forget_calls();
  thunks_.restart(subject);
  watch_.consume(overflows_.rewrite({&event, 1}));
}

/// Since format 2, a position is taken inside the probe that opens its block.
std::uint32_t BlockDecoder::cost_after_position() const {
  return is_format_1(session_.head) ? costs_.event : 0;
}

void BlockDecoder::begin(const format::Position& position, bool runs_on) {
  ticks_ = join_words(position.time_low, position.time_high);
  set_rate(position.rate);
  std::uint64_t& starts = recording_.counter_starts[core_];
  if (!runs_on) {
    ++starts;
    scale_.restart(ticks_);
    watch_.rescale(scale_);
  }
  set_pace(0);
  next_cost_ = cost_after_position();
  emit(EventKind::kBegin, position.task, starts);
}

void BlockDecoder::move_to(const format::Position& position, std::uint64_t lost) {
  ticks_ = std::max(ticks_, join_words(position.time_low, position.time_high));
  set_rate(position.rate);
  if (lost != 0) {
    emit(EventKind::kGap, position.task, lost);
    next_cost_ = cost_after_position();
  }
}

void BlockDecoder::end() { emit(EventKind::kEnd, 0, 0); }

bool BlockDecoder::end_totals() {
  const auto rows = totals_.close(scale_, recording_);
  for (const auto& row : rows) {
    watch_.on_total(row.calls, row.self, row.max);
    const auto words = std::bit_cast<std::array<std::uint32_t, sizeof row / 4>>(row);
    watch_.describe(core_, format::kTotals, Words(words).subspan(1));
  }
  return !rows.empty();
}

void BlockDecoder::describe(format::RecordKind kind, Words payload) {
  if (kind == format::kKernelCosts && payload.size() >= format::kKernelCostWords) {
    kernel_costs_.assign(payload.begin(), payload.begin() + format::kKernelCostWords);
  } else if (!totals_.take(kind, payload) && !counted_.describe(kind, payload)) {
    watch_.describe(core_, kind, payload);
  }
}

std::uint64_t BlockDecoder::decode(Words body) {
  if (batch_.size() < body.size()) {
    batch_.resize(body.size());
  }
  const bool is_paced = body.size() > 1 && body[0] == format::record_word(format::kPace, 1);
  set_pace(is_paced ? body[1] : 0);
  body = body.subspan(is_paced ? 2 : 0);
  Event* out = batch_.data();
  std::uint64_t events = 0;
  std::uint64_t page = 0;
  std::uint16_t exception = 0;
  std::uint64_t ticks = ticks_;
  // What is spent before the next reading of the counter, and what after it.
  std::uint32_t cost = next_cost_;
  std::uint32_t extra = 0;
  bool has_moved = false;  // Of the record that comes next.
  (is_format_1(session_.head) ? extra : cost) += costs_.block;

  for (std::size_t i = 0; i < body.size(); ++i) {
    const std::uint32_t word = body[i];
    if (is_call_word(word)) {
      const std::size_t count =
          (sites_.is_on() ? expand_calls<true>
                          : expand_calls<false>)(body.subspan(i),
                                                 {0, page, 0, costs_.event, exception, core_},
                                                 scale_, sites_, ticks, cost, out);
      if ((session_.costs.probes & (format::kSetIfMasked | format::kSetIfUnmasked)) != 0) {
        note_masks(body.subspan(i, count), session_.costs.probes, out);
      }
      (count > 1 ? out[1].cost : cost) += extra;
      out += count;
      events += count;
      i += count - 1;
      extra = 0;
      continue;
    }
    const std::uint32_t tag = word & format::kEscapeMask;
    const std::size_t length = word >> format::kRecordLengthShift;
    if (tag == format::kWhereTag) {
      page = recording_.address_high | (word & ~format::kPageOffsetMask);
      exception = word & format::kDeltaMask;
      saw_unprivileged_ = saw_unprivileged_ || (word >> format::kWhereUnprivilegedShift & 1) != 0;
      has_moved = is_record(body, i + 1);
      // The first is part of what a block costs.
      if (i != 0 && !has_moved) {
        cost += costs_.where;
        extra = std::max(extra, costs_.after_where);
      }
    } else if (tag == format::kGapTag) {
      ticks += format::gap_ticks(word);
      extra = std::max(extra, is_record(body, i + 1) ? 0 : costs_.gap);
    } else if (tag == format::kRecordTag && length < body.size() - i) {
      const format::RecordKind kind = kind_of(word);
      const Words payload = body.subspan(i + 1, length);
      i += length;
      const std::uint64_t more = kind == format::kSampleWithTicks && length > 1 ? payload[1] : 0;
      ticks += (word & format::kDeltaMask) + more;
      events += (kind & format::kCountedKind) != 0 ? 1 : 0;
      ticks_ = ticks;
      *out = {time(), 0, 0, cost, exception, core_, EventKind::kHeartbeat};
      if (kind == format::kPace && length > 1) {
        // Its delta is all measuring, the cost of the reading before included.
        out->cost = scaled_cost(std::uint64_t{payload[1]} << format::kCostFractionBits) +
                    (out == batch_.data() ? costs_.block : 0);
        set_pace(payload[0]);
      }
      const bool is_quick = format::is_quick(word) && !has_moved &&
                            (session_.costs.probes & format::kProbesAreWatched) == 0;
      cost = costs_.event + std::max(extra, is_quick ? 0 : costs_.record);
      if (const std::size_t own = format::kernel_cost_of(kind);
          is_quick && own < kernel_costs_.size()) {
        const bool has_level = kind == format::kKernelEvent && length > 1 &&
                               (payload[1] & TICKPROF_KERNEL_HAS_LEVEL) != 0;
        cost = paced_cost(
                   kernel_costs_[has_level ? std::size_t{format::kCostOfEventWithLevel} : own]) +
               extra;
      }
      has_moved = false;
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
  if (recording_.patches != nullptr) {
    charge_values({batch_.data(), out}, costs_.event);
  }
  std::span<const Event> batch = counted_.rewrite({batch_.data(), out});
  if (recording_.patches != nullptr) {
    batch = thunks_.rewrite(*recording_.patches, counted_.costs_for_thunks(), batch);
  }
  watch_.consume(overflows_.rewrite(batch));
  return events;
}

/// Returns whether the event has a context.
bool BlockDecoder::translate(format::RecordKind kind, Words payload, Event& event) {
  // An address can pass from one task to another, so these must keep their place among the events.
  if (kind == format::kTaskName && payload.size() >= 2) {
    event.kind = EventKind::kTaskName;
    event.subject = payload[0];
    event.value = recording_.task_names.intern(name_in(payload));
    return false;
  }
  if (kind == format::kTaskInfo && payload.size() >= 3) {
    event.kind = EventKind::kTaskInfo;
    event.subject = payload[0];
    event.value = description_in(payload);
    return false;
  }
  if (describes_run(kind)) {
    describe(kind, payload);
    return false;
  }
  if (counted_.take(kind, payload, event)) {
    return false;
  }
  const RecordLayout* layout = layout_of(kind);
  if (layout == nullptr || payload.size() < layout->words) {
    ++unknown_records_;
    return false;
  }
  if (kind == format::kRate) {
    set_rate(payload[0]);
  } else if (kind == format::kNamesDropped) {
    recording_.warnings.add("names-dropped",
                            "the target had no room for all names, so some tasks may be shown by "
                            "their address and without a priority");
  }
  event.kind = layout->event;
  event.subject =
      payload.empty() ? 0 : payload[0] | (layout->subject_is_address ? recording_.address_high : 0);
  event.value = value_of(kind, payload);
  if (kind == format::kHeapAlloc || kind == format::kStack) {
    event.subject = join_words(payload[0], payload[1]);
  } else if (kind == format::kPrint) {
    const std::array head{payload[0], static_cast<std::uint32_t>(payload.size() - 1) << 16};
    event.value = recording_.payloads.add(head, payload.subspan(1));
  } else if (kind == format::kLongPrint) {
    event.value = recording_.payloads.add(payload);
  } else if (kind == format::kCallValues) {
    event.kind = (payload[1] & format::kPlanOfResult) != 0 ? EventKind::kResult : event.kind;
    event.subject &= ~std::uint64_t{1};
    event.value = recording_.payloads.add(payload);
  } else if (kind == format::kOverflow) {
    overflows_.take({payload[0], payload[1], payload[2]}, ticks_, scale_, event);
  } else if (is_call(event.kind)) {
    recording_.function_names.try_emplace(kDrainAddress, "(drain)");
    event.subject = kDrainAddress;
    event.value = 0;
  } else if (kind == format::kKernelEnter || kind == format::kKernelLeave) {
    event.exception = format::kKernelException;
  }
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
  watch_.warn(recording_);
  if (counter_.left_core_clock && user_rate_ == 0 && rate_ != 0 && rate_ == recording_.first_rate) {
    recording_.doubts |= kClockChanged;
    recording_.warnings.add("rate-outdated",
                            "the firmware moved SysTick to its second clock after the start, so "
                            "the core's rate no longer holds for it");
  }
}

}  // namespace tickprof
