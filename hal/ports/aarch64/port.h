/// The port for AArch64.
#pragma once

#include <tickprof/port/bare_metal.h>
#include <tickprof/port/stored_context.h>
#include "../mpidr.h"

#define TICKPROF_DEFAULT_COUNTER pmu

#include "../../counters/counter.h"

#define TICKPROF_PORT_PROTECTS 1
#define TICKPROF_PORT_STARTS 1
#define TICKPROF_PORT_CLEANS 1
#define TICKPROF_PORT_MASK_BIT kSetIfMasked

#if TICKPROF_PORT_MAY_BRING_HOOKS && defined(TICKPROF_COUNTER_IS_PMU) && defined(__LP64__)
#define TICKPROF_PORT_HAS_HOOKS 1
#define TICKPROF_PORT_SOURCE "../ports/aarch64/hooks.cpp"
#endif

namespace tickprof::port {

using Mask = uint64_t;  ///< DAIF.

constexpr Mask kIrqMasked = 1U << 7;

/// IRQ and FIQ.
TICKPROF_INLINE Mask mask() {
  Mask before = 0;
  asm volatile("mrs %0, daif\n msr daifset, #3" : "=r"(before)::"memory");
  return before;
}

TICKPROF_INLINE void unmask(Mask before) { asm volatile("msr daif, %0" ::"r"(before) : "memory"); }

TICKPROF_INLINE bool was_masked(Mask before) { return (before & kIrqMasked) != 0; }

TICKPROF_INLINE bool mask_took_effect() { return true; }

TICKPROF_INLINE uint32_t refusal(Mask /*before*/) { return 0; }

/// CurrentEL traps at EL0. But DCZID_EL0.DZP reads 1 there, unless the kernel has set
/// SCTLR_EL1.DZE.
TICKPROF_INLINE bool may_mask() {
  constexpr uint64_t kZeroingProhibited = 1U << 4;
  uint64_t zeroing = 0;
  asm volatile("mrs %0, dczid_el0" : "=r"(zeroing));
  return (zeroing & kZeroingProhibited) == 0;
}

TICKPROF_INLINE bool is_at_el1() {
  uint64_t level = 0;
  asm volatile("mrs %0, CurrentEL" : "=r"(level));
  return level >> 2 == 1;
}

/// Where may_mask() cannot tell EL0, it lets EL0 do what the runtime does: mask, read the PMU and
/// clean the cache.
TICKPROF_INLINE void start() {
  constexpr uint64_t kUserMaskAccess = 1U << 9;
  constexpr uint64_t kUserMayZero = 1U << 14;
  constexpr uint64_t kUserMayClean = 1U << 26 | 1U << 15;  // UCI and UCT
  constexpr uint64_t kUserReadsCounters = 0xC;
  uint64_t control = 0;
  asm volatile("mrs %0, sctlr_el1" : "=r"(control));
  if ((control & kUserMayZero) != 0) {
    uint64_t access = 0;
    asm volatile("mrs %0, pmuserenr_el0" : "=r"(access));
    asm volatile("msr pmuserenr_el0, %0" ::"r"(access | kUserReadsCounters));
    asm volatile("msr sctlr_el1, %0\n isb" ::"r"(control | kUserMaskAccess | kUserMayClean));
  }
}

/// Outside a declared interrupt, SPSR_EL1 may never have been written.
TICKPROF_INLINE bool thread_is_unprivileged() {
  uint64_t interrupted = 1;
  if (context() != 0 && is_at_el1()) {
    asm volatile("mrs %0, spsr_el1" : "=r"(interrupted));
  }
  return (interrupted & 0xF) == 0;
}

/// Whether the cache is on cannot be asked at every level, and cleaning one that is off is
/// harmless.
TICKPROF_INLINE bool may_clean() { return may_mask(); }

TICKPROF_INLINE uintptr_t cache_line() {
  uint64_t type = 0;
  asm volatile("mrs %0, ctr_el0" : "=r"(type));
  return 4U << (type >> 16 & 0xF);
}

TICKPROF_INLINE void clean_line(uintptr_t at) { asm volatile("dc cvac, %0" ::"r"(at)); }
TICKPROF_INLINE void drop_line(uintptr_t at) { asm volatile("dc civac, %0" ::"r"(at) : "memory"); }
TICKPROF_INLINE void complete() { asm volatile("dsb sy" ::: "memory"); }

}  // namespace tickprof::port
