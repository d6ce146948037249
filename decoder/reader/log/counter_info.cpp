#include "reader/log/counter_info.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>
#include <tickprof/events.h>

#include "format/log.h"

namespace tickprof {
namespace {

struct KnownCounter {
  format::CounterId id;
  const char* name;
  const char* unit;
  const char* if_stuck;
};

constexpr const char* kCheckTimer =
    "Turn the timer's clock on before tickprof_start(), and check its address and "
    "TICKPROF_COUNTER_BITS: see docs/counters.md.";
constexpr const char* kCheckInhibit =
    "The firmware may have inhibited it since the start, or this core may lack it: use "
    "TICKPROF_COUNTER=mtime.";

constexpr auto kCounters = std::to_array<KnownCounter>({
    {format::kCounterOverride, "the firmware's QueryAndResetPerformanceCounter()", "ticks",
     "The firmware's QueryAndResetPerformanceCounter() returned 0.\n"
     "Check that its timer is clocked and running before tickprof_start()."},
    {format::kCounterDwt, "DWT_CYCCNT", "cycles",
     "The firmware uses DWT_CYCCNT, which this chip or emulator lacks, or which stops when the "
     "debugger detaches.\n"
     "Start with tickprof_begin(), which then uses SysTick; or set TICKPROF_COUNTER=systick; or "
     "define QueryAndResetPerformanceCounter(): see docs/counters.md."},
    {format::kCounterRegister, "the register at TICKPROF_COUNTER_ADDRESS", "ticks",
     "Check the address, and that the timer runs before tickprof_start()."},
    {format::kCounterSysTick, "SysTick", "ticks",
     "This chip lacks SysTick, or the firmware stopped it, as tickless idle does.\n"
     "Use a timer: see docs/counters.md."},
    {format::kCounterTimer, "a timer", "ticks", kCheckTimer},
    {format::kCounterExtendedTimer, "a timer with its overflow interrupt", "ticks", kCheckTimer},
    {format::kCounterPmuCycles, "the PMU's cycle counter", "cycles",
     "A more privileged level may prohibit counting, or the chip's debug clock may be off.\n"
     "Use a timer: see docs/counters.md."},
    {format::kCounterPmuEvent, "PMU event", "events",
     "The event never happened, or this core or emulator does not count it.\n"
     "Look TICKPROF_PMU_EVENT up in the core's manual. In Secure state, counting may be "
     "prohibited."},
    {format::kCounterMcycle, "mcycle", "cycles", kCheckInhibit},
    {format::kCounterMinstret, "minstret", "instructions", kCheckInhibit},
    {format::kCounterMtime, "mtime", "ticks",
     "Set TICKPROF_COUNTER_ADDRESS to where this chip has mtime."},
    {format::kCounterHostClock, "the host's monotonic clock", "ticks",
     "Check that the program does not replace clock_gettime()."},
});

const char* unit_of_event(std::uint32_t event) {
  switch (event) {
    case TICKPROF_EVENT_INSTRUCTION_CACHE_MISSES:
      return "instruction cache misses";
    case TICKPROF_EVENT_CACHE_MISSES:
      return "cache misses";
    case TICKPROF_EVENT_CACHE_ACCESSES:
      return "cache accesses";
    case TICKPROF_EVENT_INSTRUCTIONS:
      return "instructions";
    case TICKPROF_EVENT_BRANCH_MISSES:
      return "branch misses";
    default:
      return "events";
  }
}

/// The width of a SysTick that runs over its whole range, as it does when tickprof has started it.
constexpr unsigned kSysTickBits = 24;

}  // namespace

Doubts CounterInfo::doubts_of(std::uint32_t bits) {
  return ((bits & format::kWasSetBack) != 0 ? kCounterReset : 0U) |
         ((bits & format::kMayHaveLapped) != 0 ? kCounterLapped : 0U);
}

CounterInfo CounterInfo::of(std::uint32_t descriptor) {
  const std::uint32_t id = descriptor & format::kCounterIdMask;
  CounterInfo info;
  info.bits = std::min(descriptor >> 8 & 0xFF, 32U);
  info.divider_log2 = descriptor >> 16 & 0xF;
  const auto* known = std::find_if(kCounters.begin(), kCounters.end(),
                                   [&](const KnownCounter& each) { return each.id == id; });
  if (known == kCounters.end()) {
    info.name = fmt::format("counter {}", id);
    info.if_stuck = "See docs/counters.md.";
    return info;
  }
  info.name = known->name;
  info.unit = known->unit;
  info.if_stuck = known->if_stuck;
  info.measures_time = id != format::kCounterPmuEvent && id != format::kCounterMinstret;
  info.counts_cycles = info.unit == "cycles";
  info.doubts = id != format::kCounterPmuEvent ? doubts_of(descriptor >> 20) : 0;
  info.is_override = id == format::kCounterOverride;
  info.is_per_core = info.counts_cycles || !info.measures_time || id == format::kCounterSysTick;
  info.left_core_clock =
      id == format::kCounterSysTick && (descriptor >> 20 & format::kLeftCoreClock) != 0;

  if (info.is_override && info.bits == 0) {
    info.bits = 32;  // Few functions saturate: most subtract two readings of a timer.
  } else if (id == format::kCounterPmuEvent) {
    info.name += fmt::format(" {:#04x}", descriptor >> 20);
    info.unit = unit_of_event(descriptor >> 20);
  } else if (id == format::kCounterTimer) {
    info.name = fmt::format("a {}-bit timer", info.bits);
  } else if (id == format::kCounterHostClock) {
    info.fixed_rate = 1'000'000'000;
  } else if (id == format::kCounterExtendedTimer && info.bits != 0) {
    info.unextended =
        "Enable the timer's interrupt, and call tickprof_timer_overflow() in its handler.";
  } else if (id == format::kCounterSysTick && info.bits != 0 && info.bits < kSysTickBits) {
    info.unextended =
        "With TICKPROF_COUNTER=systick, enable SysTick's interrupt and call "
        "tickprof_systick_overflow() first in its handler.";
  }
  if (info.divider_log2 != 0) {
    info.name += fmt::format(", divided by {}", 1U << info.divider_log2);
  }
  if ((descriptor & format::kCounterIsDefault) != 0) {
    info.name += " (the default)";
  }
  return info;
}

}  // namespace tickprof
