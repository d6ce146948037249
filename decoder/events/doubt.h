/// Why a figure is not exact. Readers and the stack builder raise doubts, analyses gather them by
/// row, and every output shows them on the figure itself.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tickprof {

/// A set of Doubt bits; 0 for an exact figure.
using Doubts = std::uint32_t;

enum Doubt : Doubts {
  kCounterReset = 1U << 0,
  kCounterStood = 1U << 1,
  kCounterLapped = 1U << 2,
  kTimeAwake = 1U << 3,
  kProbesDominate = 1U << 4,
  kCallsCross = 1U << 5,
  kEventsLost = 1U << 6,
  kEstimated = 1U << 7,
  kCountIncomplete = 1U << 8,
  kClockChanged = 1U << 9,
  kSampled = 1U << 10,
  kMayQueue = 1U << 11,
  kStackUnread = 1U << 12,
  kStackTopUnknown = 1U << 13,
  kCodeChanged = 1U << 14,
  kStackExceeded = 1U << 15,
  kEndUnseen = 1U << 16,
  kMaySleep = 1U << 17,
  kShareUnplaced = 1U << 18,
  kMayInterrupt = 1U << 19,
  kHandlerUnseen = 1U << 20,
  kCoresApart = 1U << 21,
};

/// A call that has one of these has no length of its own, so it leaves min, mean and max.
constexpr Doubts kLengthUnknown =
    kCounterReset | kCounterStood | kCounterLapped | kCallsCross | kEndUnseen;

struct DoubtName {
  Doubt doubt;
  std::string_view code;  ///< Stable, for programs: an item of `uncertain` in JSON.
  std::string_view meaning;
};

inline constexpr std::array kDoubtNames = std::to_array<DoubtName>({
    {kCounterReset, "counter-reset", "the counter was set back during some calls, or seemed to be"},
    {kCounterStood, "counter-stood", "the counter stood still during some calls"},
    {kCounterLapped, "counter-lapped", "the counter may have lapped unseen during some calls"},
    {kTimeAwake, "time-awake", "the counter stops in sleep, so this is time awake"},
    {kProbesDominate, "probes-dominate",
     "probes filled much of it, so the time lies between this and the figure with --raw"},
    {kCodeChanged, "code-changed",
     "probes from before inlining changed the code, so short calls can be far too long"},
    {kCallsCross, "calls-cross", "unrecorded task switches mixed up calls"},
    {kEventsLost, "events-lost", "events were lost, so calls are missing"},
    {kEstimated, "estimated", "only some calls were timed, and stand for the rest"},
    {kCountIncomplete, "count-incomplete", "the log lacks the last count of calls"},
    {kClockChanged, "clock-changed", "the clock changed, and some ticks could not be converted"},
    {kSampled, "sampled", "taken from samples"},
    {kMayQueue, "may-queue", "the work may have queued, and then took longer: choose a pairing"},
    {kStackUnread, "stack-unread", "the stack was last read before the end, and may have grown"},
    {kStackTopUnknown, "stack-top-unknown",
     "the kernel does not keep the stack's top, so the task's first frame is missing"},
    {kStackExceeded, "stack-exceeded", "the stack was used to its end, and may have gone beyond"},
    {kMaySleep, "may-sleep", "one function both works and sleeps, which only samples tell apart"},
    {kShareUnplaced, "share-unplaced", "totals do not show who would have had the probes' time"},
    {kMayInterrupt, "may-interrupt",
     "some calls in it may be interrupts: call tickprof_interrupt_enter() in the dispatcher"},
    {kHandlerUnseen, "handler-unseen",
     "a handler in RAM has no probes, so its time counts for the code that it interrupts"},
    {kCoresApart, "cores-apart", "it spans cores, each of which has a counter of its own"},
    {kEndUnseen, "end-unseen", "code without probes jumped to it, so some calls have no exit"},
});

}  // namespace tickprof
