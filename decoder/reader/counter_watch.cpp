#include "reader/counter_watch.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/core.h>

namespace tickprof {
namespace {

/// No core makes a call, with both of its probes, more often than this.
constexpr double kMaxCallsPerSecond = 5e7;

/// The most calls that a running counter could let pass without a tick, with a wide margin.
double plausible_stall(double rate, double probe_cost) {
  constexpr double kMargin = 32;
  if (probe_cost > 0) {
    return kMargin + 8 / probe_cost;
  }
  return rate > 0 ? kMargin + kMaxCallsPerSecond / rate : 4 * kMargin;
}

/// A gap longer than the period leaves no trace but its remainder, which is as likely as not to
/// exceed half of it; and code with gaps that long is close to the limit anyway.
void warn_of_wraps(const CounterInfo& counter, std::uint64_t longest_delta, double rate,
                   Warnings& warnings) {
  if (!counter.unextended.empty()) {
    warnings.add("counter-unextended",
                 "the counter's overflow handler never ran, so a gap between two events that is "
                 "longer than the counter's period reads too short\n" +
                     counter.unextended);
    return;
  }
  const double period = std::ldexp(1, static_cast<int>(counter.bits));
  if (counter.bits == 0 || static_cast<double>(longest_delta) <= period / 2) {
    return;
  }
  const std::string time =
      counter.measures_time && rate > 0 ? fmt::format(" ({:.2f} ms)", 1000 * period / rate) : "";
  warnings.add(
      "counter-may-wrap",
      fmt::format("a gap between two events took {:.0f}% of the counter's period of {:.0f} {}{}; "
                  "a longer one would have wrapped unseen, and read too short\n"
                  "Call tickprof_heartbeat() periodically, or use a slower or an extended counter: "
                  "see docs/counters.md.",
                  100 * static_cast<double>(longest_delta) / period,
                  std::ldexp(period, static_cast<int>(counter.divider_log2)), counter.unit, time));
}

}  // namespace

void CounterWatch::on_long_delta(std::uint64_t ticks) {
  longest_delta_ = std::max(longest_delta_, ticks);
}

void CounterWatch::on_block(std::span<const Event> events, std::uint64_t time_before) {
  if (events.empty()) {
    return;
  }
  events_ += events.size();
  const auto count = [&](auto first, auto last, std::uint64_t time) {
    for (; first != last && first->time == time; ++first) {
      ++(first->kind == EventKind::kEntry ? current_.entries : current_.others);
    }
    longest_ = current_.calls() > longest_.calls() ? current_ : longest_;
  };
  // Only the block's two ends are looked at, which costs nothing while the counter runs.
  count(events.begin(), events.end(), time_before);
  if (events.back().time != time_before) {
    moved_ = true;
    current_ = {};
    count(events.rbegin(), events.rend(), events.back().time);
  }
}

void CounterWatch::on_total(std::uint64_t calls, std::int64_t self_ticks) {
  events_ += calls;
  moved_ = moved_ || self_ticks != 0;
}

void CounterWatch::warn(const CounterInfo& counter, double rate, double probe_cost,
                        Warnings& warnings) const {
  if (!moved_ && events_ != 0) {
    warnings.add("counter-stuck",
                 "the counter never advanced, so all times are zero (call counts are right)\n" +
                     counter.if_stuck);
  } else if (counter.measures_time &&
             static_cast<double>(longest_.calls()) > plausible_stall(rate, probe_cost)) {
    warnings.add("counter-stuck",
                 fmt::format("the counter stood still for {} events, so their times are missing "
                             "(call counts are right)\n{}",
                             longest_.entries + longest_.others, counter.if_stuck));
  }
  warn_of_wraps(counter, longest_delta_, rate, warnings);
  if (counter.bits == 0 && longest_delta_ >= std::numeric_limits<std::uint32_t>::max()) {
    warnings.add("counter-saturated",
                 "a gap between two events reached the most that the counter can report, so it may "
                 "have been longer\n"
                 "Call tickprof_heartbeat() periodically, or use a slower counter.");
  }
}

}  // namespace tickprof
