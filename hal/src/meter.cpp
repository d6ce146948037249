// The direct read-out: ticks and events between a start and a stop.

#include <tickprof/counter/common/reading.h>
#include <tickprof/stopwatch.h>

#if !defined(TICKPROF_PORT_IS_HOST) && \
    (defined(__aarch64__) || (defined(__arm__) && __ARM_ARCH >= 7 && __ARM_ARCH_PROFILE != 'M'))
#include <tickprof/counter/common/pmu_registers.h>
#define TICKPROF_HAS_PMU 1
#elif !defined(TICKPROF_PORT_IS_HOST) && defined(__riscv)
#include <tickprof/counter/common/riscv_registers.h>
#define TICKPROF_HAS_MINSTRET 1
#endif

using namespace tickprof;
using namespace tickprof::counters;

namespace {

/// The least of this many empty measurements is the cost: caches and interrupts only add to it.
constexpr int kCostRounds = 8;

#if defined(TICKPROF_HAS_PMU)

/// The first event counter may be the one that the log reads.
constexpr uint32_t kFirstCounter =
    (counter::kDescriptor & format::kCounterIdMask) == format::kCounterPmuEvent ? 1 : 0;

TICKPROF_INLINE void enable_event(uint32_t slot, uint32_t event) {
  pmu_registers::enable(kFirstCounter + slot, event);
}
TICKPROF_INLINE uint32_t read_event(uint32_t slot) {
  return pmu_registers::read_event_counter(kFirstCounter + slot);
}
/// Keeps the core from reading the counter out of order.
TICKPROF_INLINE void settle() { asm volatile("isb" ::: "memory"); }

/// In Secure state the event counters may be there but prohibited. Only trying one tells.
TICKPROF_INLINE bool can_count(uint32_t slot, uint32_t /*event*/) {
  constexpr uint32_t kCycles = 0x11;
  if (kFirstCounter + slot >= pmu_registers::event_counters()) {
    return false;
  }
  enable_event(slot, kCycles);
  const uint32_t began = read_event(slot);
  for (int round = 0; round < kCostRounds; ++round) {
    settle();
  }
  return read_event(slot) != began;
}

#elif defined(TICKPROF_HAS_MINSTRET)

TICKPROF_INLINE bool can_count(uint32_t /*slot*/, uint32_t event) {
  return event == TICKPROF_EVENT_INSTRUCTIONS;
}
TICKPROF_INLINE void enable_event(uint32_t /*slot*/, uint32_t /*event*/) {
  riscv_registers::enable<riscv_registers::kInstructions>();
}
TICKPROF_INLINE uint32_t read_event(uint32_t /*slot*/) {
  return riscv_registers::read<riscv_registers::kInstructions>();
}
TICKPROF_INLINE void settle() { asm volatile("" ::: "memory"); }

#else

TICKPROF_INLINE bool can_count(uint32_t /*slot*/, uint32_t /*event*/) { return false; }
TICKPROF_INLINE void enable_event(uint32_t /*slot*/, uint32_t /*event*/) {}
TICKPROF_INLINE uint32_t read_event(uint32_t /*slot*/) { return 0; }
TICKPROF_INLINE void settle() { asm volatile("" ::: "memory"); }

#endif

TICKPROF_INLINE uint32_t less(uint32_t amount, uint32_t cost) {
  return amount > cost ? amount - cost : 0;
}

constexpr uint32_t kTicks = TICKPROF_METER_EVENTS;  ///< Their index in `began` and `cost`.
constexpr unsigned kDividerLog2 = divider_log2(counter::kDescriptor);

}  // namespace

TICKPROF_NO_INSTRUMENT __attribute__((noinline)) void tickprof_meter_start(tickprof_meter* meter) {
  for (uint32_t slot = 0; slot < meter->event_count; ++slot) {
    enable_event(slot, meter->event_kinds[slot]);
    // Volatile, or on a core without events the loop could become a call of memset.
    static_cast<volatile uint32_t&>(meter->began[slot]) = read_event(slot);
  }
  read_since(meter->began[kTicks]);
  settle();
}

TICKPROF_NO_INSTRUMENT __attribute__((noinline)) void tickprof_meter_stop(tickprof_meter* meter) {
  settle();
  uint32_t now = meter->began[kTicks];
  const uint32_t ticks = read_since(now);
  // Read first and judged later, so that each path up to the last reading is equally long.
  for (uint32_t slot = 0; slot < meter->event_count; ++slot) {
    meter->events[slot] = read_event(slot) - meter->began[slot];
  }
  for (uint32_t slot = 0; slot < meter->event_count; ++slot) {
    meter->events[slot] = less(meter->events[slot], meter->cost[slot]);
  }
  meter->ticks = uint64_t{ticks == UINT32_MAX ? ticks : less(ticks, meter->cost[kTicks])}
                 << kDividerLog2;
}

TICKPROF_NO_INSTRUMENT bool tickprof_meter_init(tickprof_meter* meter, const uint16_t* events,
                                                size_t count) {
  const port::Mask before = port::mask();
  const bool privileged = port::mask_took_effect();
  port::unmask(before);
  if (!privileged || count > TICKPROF_METER_EVENTS) {
    return false;
  }
  // Volatile, or the loops could become calls of the firmware's memset and memcpy.
  volatile uint32_t least[1 + TICKPROF_METER_EVENTS];
  for (uint32_t slot = 0; slot <= kTicks; ++slot) {
    if (slot < count) {
      if (!can_count(slot, events[slot])) {
        return false;
      }
      meter->event_kinds[slot] = events[slot];
    }
    least[slot] = UINT32_MAX;
    meter->began[slot] = 0;
    meter->cost[slot] = 0;
  }
  meter->event_count = static_cast<uint32_t>(count);
  if (divider_log2(ensure_started()) != kDividerLog2) {
    return false;
  }

  for (int round = 0; round < kCostRounds; ++round) {
    tickprof_meter_start(meter);
    tickprof_meter_stop(meter);
    for (uint32_t slot = 0; slot <= kTicks; ++slot) {
      const auto ticks = static_cast<uint32_t>(meter->ticks >> kDividerLog2);
      const uint32_t cost = slot == kTicks ? ticks : slot < count ? meter->events[slot] : 0;
      least[slot] = cost < least[slot] ? cost : least[slot];
    }
  }
  meter->ticks = 0;
  for (uint32_t slot = 0; slot <= kTicks; ++slot) {
    meter->cost[slot] = least[slot];
    if (slot != kTicks) {
      meter->events[slot] = 0;
    }
  }
  return true;
}
