/// The port for RISC-V in machine mode. Other modes cannot find out where they run without a trap.
#pragma once

#include <tickprof/port/bare_metal.h>
#include <tickprof/port/stored_context.h>

#define TICKPROF_DEFAULT_COUNTER mcycle

#include "../../counters/counter.h"

#define TICKPROF_PORT_MASK_BIT kSetIfUnmasked

#if TICKPROF_PORT_MAY_BRING_HOOKS && defined(TICKPROF_COUNTER_CSR) && __riscv_xlen == 32
#define TICKPROF_PORT_HAS_HOOKS 1
#define TICKPROF_PORT_SOURCE "../ports/riscv/hooks.cpp"
#endif

// Zephyr's settings, and those of FreeRTOS's ports with memory protection.
#if defined(CONFIG_USERSPACE) || defined(CONFIG_RISCV_S_MODE) || \
    (defined(portUSING_MPU_WRAPPERS) && portUSING_MPU_WRAPPERS)
#error "On RISC-V a probe traps outside machine mode: build the kernel without user mode"
#endif

namespace tickprof::port {

using Mask = uintptr_t;  ///< mstatus.

constexpr Mask kInterruptsEnabled = 1U << 3;

TICKPROF_INLINE Mask mask() {
  Mask before = 0;
  asm volatile("csrrci %0, mstatus, %1" : "=r"(before) : "i"(kInterruptsEnabled) : "memory");
  return before;
}

/// Setting every bit that was set spares picking out the one, and cannot undo a "dirty" state that
/// the FPU has reached since.
TICKPROF_INLINE void unmask(Mask before) {
  asm volatile("csrs mstatus, %0" ::"r"(before) : "memory");
}

TICKPROF_INLINE bool was_masked(Mask before) { return (before & kInterruptsEnabled) == 0; }

TICKPROF_INLINE bool mask_took_effect() { return true; }

TICKPROF_INLINE uint32_t refusal(Mask /*before*/) { return 0; }

TICKPROF_INLINE uint32_t core() {
  uintptr_t hart = 0;
  asm volatile("csrr %0, mhartid" : "=r"(hart));
  return static_cast<uint32_t>(hart);
}

}  // namespace tickprof::port
