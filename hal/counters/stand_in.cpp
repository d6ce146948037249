// SysTick's periods must be counted, and its handler is the firmware's. So the vector is changed to
// a few instructions that count and then go on to that handler.

#include "stand_in.h"

#ifdef TICKPROF_SYSTICK_MAY_STAND_IN

#include "../ports/hooks.h"
#include "dwt.h"
#include "systick.h"

extern "C" void tickprof_systick_vector();

namespace tickprof::counter {
namespace {

constexpr uintptr_t kControllerType = 0xE000E004;  ///< ICTR
constexpr uintptr_t kCpuId = 0xE000ED00;
constexpr uintptr_t kVectorTable = 0xE000ED08;       ///< VTOR
constexpr uintptr_t kSystemPriorities = 0xE000ED20;  ///< SHPR3
constexpr uint32_t kSysTickIsLeastUrgent = 0xFFU << 24;

constexpr uint32_t kSvcVector = 11;
constexpr uint32_t kPendSvVector = 14;
constexpr uint32_t kSysTickVector = 15;

/// The vector table must leave this much of the buffer.
constexpr size_t kLeastLogBytes = 512;

uintptr_t next_handlers[TICKPROF_CORES];

TICKPROF_INLINE uintptr_t& next_handler() {
  return next_handlers[TICKPROF_CORES > 1 ? port::core() : 0];
}

TICKPROF_HOT void no_handler() {}

TICKPROF_HOT uint32_t read_systick() {
  uint32_t unused = 0;
  return systick::advance(unused);
}

query::StandIn systick_stand_in = {overflows::start, read_systick};

TICKPROF_INLINE bool cycle_counter_runs() {
  uint32_t now = 0;
  dwt::advance(now);
  for (int round = 0; round < 64; ++round) {
    if (dwt::advance(now) != 0) {
      return true;
    }
  }
  return false;
}

/// A power of two, to which the table must also be aligned.
TICKPROF_INLINE uintptr_t vector_table_bytes() {
  // Cortex-M0, M1 and M0+ have at most 32 interrupts and no ICTR. Their code also runs on the rest.
  const uint32_t part = at(kCpuId) >> 4 & 0xFFF;
  if (part == 0xC20 || part == 0xC21 || part == 0xC60) {
    return 256;
  }
  // ICTR counts groups of 32, less one. QEMU leaves out a group that is not full.
  const uint32_t vectors = 16 + 32 * ((at(kControllerType) & 0xF) + 2);
  return vectors <= 128 ? 512 : vectors <= 256 ? 1024 : 2048;
}

TICKPROF_INLINE volatile uint32_t& vector(uintptr_t table, uint32_t number) {
  return at(table + uintptr_t{4} * number);
}

TICKPROF_INLINE bool is_in_ram(uintptr_t address) { return address >> 29 == 1; }

/// With both its table and its handler in RAM, the interrupt may come while the flash is off.
TICKPROF_INLINE bool must_avoid_flash(uintptr_t table) {
  return is_in_ram(vector(table, kSysTickVector)) &&
         !is_in_ram(reinterpret_cast<uintptr_t>(tickprof_systick_vector));
}

/// Returns the vector table if it is in RAM or could be moved to the end of the buffer, or else 0.
TICKPROF_INLINE uintptr_t writable_vector_table(Beginning& beginning) {
  const auto start = reinterpret_cast<uintptr_t>(beginning.buffer);
  const uintptr_t bytes = vector_table_bytes();
  const uintptr_t copy = (start + beginning.size - bytes) & ~(bytes - 1);
  const uintptr_t table = at(kVectorTable);
  if (table != copy) {
    if (is_in_ram(table)) {
      return must_avoid_flash(table) ? 0 : table;  // The firmware may go on changing this one.
    }
    if (copy < start + kLeastLogBytes) {
      return 0;
    }
    for (uint32_t number = 0; number < bytes / 4; ++number) {
      vector(copy, number) = vector(table, number);
    }
    asm volatile("dsb" ::: "memory");
    at(kVectorTable) = copy;
    if (at(kVectorTable) != copy) {
      return 0;  // A Cortex-M0 has no such register.
    }
  }
  beginning.size = copy - start;
  return copy;
}

TICKPROF_INLINE void count_periods(uintptr_t table) {
  uintptr_t handler = vector(table, kSysTickVector);
  if (handler == reinterpret_cast<uintptr_t>(tickprof_systick_vector)) {
    handler = next_handler();
  }
  for (uintptr_t& each : next_handlers) {
    each = each != 0 ? each : handler;  // Cores may share a table.
  }
  overflows::start();
  next_handler() = reinterpret_cast<uintptr_t>(no_handler);
  systick::measure_interrupt(tickprof_systick_vector);
  next_handler() = handler;
  vector(table, kSysTickVector) = reinterpret_cast<uintptr_t>(tickprof_systick_vector);
  asm volatile("dsb" ::: "memory");

  // Start-up code gives one handler to all that a firmware does not use. Its interrupt is then
  // free.
  const bool is_unhandled = handler == 0 || handler == vector(table, kSvcVector) ||
                            handler == vector(table, kPendSvVector);
  if (is_unhandled && (at(systick::kControl) & systick::kInterrupt) == 0) {
    next_handler() = reinterpret_cast<uintptr_t>(no_handler);
    at(kSystemPriorities) = at(kSystemPriorities) | kSysTickIsLeastUrgent;
    at(systick::kControl) = at(systick::kControl) | systick::kInterrupt;
  }
  // Or a recording that is shorter than a period would be taken for one that nothing extends.
  overflows::own().is_served = (at(systick::kControl) & systick::kInterrupt) != 0;
}

}  // namespace

TICKPROF_NO_INSTRUMENT void stand_in_if_needed(Beginning& beginning) {
  if (query::stand_in == nullptr &&
      ((query::start() & format::kCounterIsDefault) == 0 || cycle_counter_runs())) {
    return;
  }
  const port::Mask before = port::mask();
  query::stand_in = &systick_stand_in;
  if (const uintptr_t table = writable_vector_table(beginning)) {
    count_periods(table);
  }
  port::unmask(before);
  if (systick::is_on_second_clock()) {
    beginning.rate = 0;
  }
}

extern "C" TICKPROF_HOOK uintptr_t
tickprof_count_systick_period([[maybe_unused]] port::Mask before) {
#ifdef TICKPROF_BASEPRI
  before = port::mask();
#endif
  systick::count_period(before);
  return next_handler();
}

}  // namespace tickprof::counter

// It masks at once, since probes misread SysTick until the period is counted. The next handler
// finds the stack and lr as the core left them.
TICKPROF_HOT __attribute__((naked)) void tickprof_systick_vector() {
  asm volatile(
#ifndef TICKPROF_BASEPRI
      "mrs r0, primask\n"
      "cpsid i\n"
#endif
      "push {r0, lr}\n"
      "bl tickprof_count_systick_period\n"
      "pop {r1, r2}\n"
      "mov lr, r2\n"
      "bx r0");
}

#endif
