#include "reader/log/overflow_costs.h"

#include <algorithm>
#include <cmath>

namespace tickprof {
namespace {

/// Of the heartbeat that stands for a record.
constexpr std::uint64_t kLogged = ~std::uint64_t{2};

/// Whether the overflow interrupt may have had to wait for the context of this event.
bool may_hold_it_off(const Event& event) {
  constexpr std::uint16_t kSysTick = 15;
  return event.exception != 0 && event.exception != kSysTick &&
         event.exception != format::kKernelException;
}

}  // namespace

void OverflowCosts::take(const format::OverflowRecord& record, std::uint64_t ticks,
                         const TimeScale& scale, Event& event) {
  const auto scaled = [&](std::uint64_t count) {
    constexpr int kFractionBits = 16;
    return std::ldexp(static_cast<double>(scale.scaled(count << kFractionBits)), -kFractionBits);
  };
  const auto now = static_cast<std::uint32_t>(ticks);
  logged_.push_back({static_cast<double>(event.time) - scaled(now - record.wrap),
                     scaled(record.period), scaled(record.costs & 0xFFFF),
                     scaled((now - (record.costs >> 16)) & 0xFFFF)});
  event.subject = kLogged;
}

/// The ticks of those whose periods have begun by then.
double OverflowCosts::take_until(double time) {
  if (next_.period == 0 || time < next_.wrap) {
    return 0;
  }
  const double count = std::floor((time - next_.wrap) / next_.period) + 1;
  next_.wrap += count * next_.period;
  return count * next_.cost;
}

double OverflowCosts::take_logged(const Interrupt& logged) {
  const double earlier = take_until(logged.wrap - logged.period / 2);
  const bool was_taken =
      next_.period == logged.period && next_.wrap > logged.wrap + logged.period / 2;
  next_ = logged;
  next_.wrap += logged.period;
  return earlier + (was_taken ? 0 : logged.cost) + logged.more;
}

void OverflowCosts::put_before(const Event& event, double ticks) {
  constexpr double kMost = 1 << (30 - format::kCostFractionBits);
  ticks = std::min({ticks, static_cast<double>(event.time - time_), kMost});
  if (ticks > 0) {
    out_.push_back({std::min(time_ + static_cast<std::uint64_t>(std::ceil(ticks)), event.time),
                    kAfterOverflow, 0,
                    static_cast<std::uint32_t>(std::ldexp(ticks, format::kCostFractionBits)),
                    kUnknownException, event.core, EventKind::kHeartbeat});
  }
}

std::span<const Event> OverflowCosts::rewrite(std::span<const Event> events) {
  if (events.empty()) {
    return events;
  }
  if (logged_.empty() && next_.period == 0) {
    time_ = events.back().time;
    return events;
  }
  // An interrupt that has waited for a probed handler logs a record, but maybe in the next block.
  const auto tail = std::find_if_not(events.rbegin(), events.rend(), may_hold_it_off).base();
  const auto end = static_cast<double>(events.back().time);
  auto logged = logged_.begin();
  // Without one, it ran at once, in an interval that has been passed on. Its time stays there.
  const double passed = static_cast<double>(time_) - next_.cost;
  take_until(logged_.empty() ? passed : std::min(passed, logged->wrap - logged->period / 2));
  out_.clear();
  for (auto event = events.begin(); event != events.end(); ++event) {
    if (event->kind == EventKind::kBegin || event->kind == EventKind::kGap ||
        event->kind == EventKind::kDoubt) {
      next_ = {};
    } else if (logged != logged_.end() && event->kind == EventKind::kHeartbeat &&
               event->subject == kLogged) {
      put_before(*event, take_logged(*logged++));
    } else {
      // One that came during a probe's mask has not run yet.
      double latest = static_cast<double>(event->time) - next_.cost;
      if (logged != logged_.end()) {
        latest = std::min(latest, logged->wrap - logged->period / 2);
      } else if (event >= tail && event->kind != EventKind::kEnd) {
        latest = std::min(latest, end - next_.period / 4);
      }
      put_before(*event, take_until(latest));
    }
    out_.push_back(*event);
    time_ = event->time;
  }
  logged_.clear();
  return out_;
}

}  // namespace tickprof
