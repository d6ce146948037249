/// The port for Cortex-A and Cortex-R in 32-bit state, for ARM and Thumb code.
#pragma once

#include <tickprof/port/bare_metal.h>
#include <tickprof/port/stored_context.h>
#include "../../../runtime/format/log.h"
#include "../mpidr.h"

#define TICKPROF_DEFAULT_COUNTER pmu

#include "../../counters/counter.h"

#define TICKPROF_PORT_PROTECTS 1
#define TICKPROF_PORT_MASKS_ANYWHERE 1
#define TICKPROF_PORT_CLEANS 1
#define TICKPROF_PORT_MASK_BIT kSetIfMasked

#if TICKPROF_PORT_MAY_BRING_HOOKS && defined(TICKPROF_COUNTER_IS_PMU) && !defined(__PIC__)
#define TICKPROF_PORT_HAS_HOOKS 1
#define TICKPROF_PORT_SOURCE "../ports/cortex_ar/hooks.cpp"
#endif

namespace tickprof::port {

using Mask = uint32_t;  ///< The CPSR.

constexpr uint32_t kModeBits = 0x1F;
constexpr uint32_t kUserMode = 0x10;
constexpr uint32_t kFiqMode = 0x11;
constexpr uint32_t kIrqMode = 0x12;
constexpr uint32_t kSupervisorMode = 0x13;
constexpr uint32_t kHypervisorMode = 0x1A;
constexpr uint32_t kIrqMasked = 1U << 7;
constexpr uint32_t kNonMaskableFiq = 1U << 27;  ///< In SCTLR.

/// Set in every mode but User and FIQ.
constexpr unsigned kOrdinaryModeBit = 1;

TICKPROF_INLINE Mask read_status() {
  Mask status = 0;
  asm volatile("mrs %0, cpsr" : "=r"(status)::"memory");
  return status;
}

TICKPROF_INLINE Mask mask() {
  const Mask before = read_status();
  asm volatile("cpsid if" ::: "memory");
  return before;
}

TICKPROF_INLINE void unmask(Mask before) {
  asm volatile("msr cpsr_c, %0" ::"r"(before) : "memory");
}

TICKPROF_INLINE bool was_masked(Mask before) { return (before & kIrqMasked) != 0; }

/// User mode ignores the mask, and FIQ mode may have been entered in spite of it.
TICKPROF_INLINE bool mask_took_effect() { return (read_status() >> kOrdinaryModeBit & 1) != 0; }

TICKPROF_INLINE uint32_t refusal(Mask before) {
  if ((before & kModeBits) == kUserMode) {
    return format::kRefusedUnprivileged;
  }
  uint32_t system_control = 0;
  if ((before & kModeBits) == kFiqMode) {
    asm volatile("mrc p15, 0, %0, c1, c0, 0" : "=r"(system_control));
  }
  return (system_control & kNonMaskableFiq) != 0 ? format::kRefusedUnmaskable : 0;
}

TICKPROF_INLINE bool thread_is_unprivileged() {
  const uint32_t mode = read_status() & kModeBits;
  uint32_t interrupted = 0;
  if (mode == kIrqMode || mode == kSupervisorMode) {
    asm volatile("mrs %0, spsr" : "=r"(interrupted));
  }
  return (interrupted & kModeBits) == kUserMode;
}

/// A cache that is off may never have been invalidated, and would write back what it came up with.
TICKPROF_INLINE bool may_clean() {
  constexpr uint32_t kDataCacheOn = 1U << 2;
  const uint32_t mode = read_status() & kModeBits;
  uint32_t control = 0;
  if (mode == kHypervisorMode) {
    asm volatile("mrc p15, 4, %0, c1, c0, 0" : "=r"(control));  // HSCTLR
  } else if (mode != kUserMode) {
    asm volatile("mrc p15, 0, %0, c1, c0, 0" : "=r"(control));  // SCTLR
  }
  return (control & kDataCacheOn) != 0;
}

TICKPROF_INLINE uintptr_t cache_line() {
  uint32_t type = 0;
  asm volatile("mrc p15, 0, %0, c0, c0, 1" : "=r"(type));  // CTR
  return 4U << (type >> 16 & 0xF);
}

TICKPROF_INLINE void clean_line(uintptr_t at) {
  asm volatile("mcr p15, 0, %0, c7, c10, 1" ::"r"(at));  // DCCMVAC
}

TICKPROF_INLINE void drop_line(uintptr_t at) {
  asm volatile("mcr p15, 0, %0, c7, c14, 1" ::"r"(at) : "memory");  // DCCIMVAC
}

TICKPROF_INLINE void complete() { asm volatile("dsb" ::: "memory"); }

}  // namespace tickprof::port
