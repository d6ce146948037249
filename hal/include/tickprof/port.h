/// Picks the port: what the runtime needs to know about a core. Each port defines, in namespace
/// tickprof::port and with no probes:
///
///     Mask mask(), unmask(Mask)  Masks interrupts and returns what was before; restores that.
///     was_masked(Mask)           Whether interrupts were masked before.
///     mask_took_effect()         False where this context may not mask, nor read the counter.
///     refusal(Mask)              0, or the format::kRefused... reason not to record from here.
///     context()                  The running exception's number, below 4096; 0 outside of any.
///     kHasExceptionNumber        Whether the core itself knows that number.
///     set_context(number)        If it does not: stores what context() returns. The caller, which
///                                has masked interrupts, also sets State::key to kNoKey.
///     is_unmaskable(context)     Whether that exception runs although interrupts are masked.
///     core()                     The running core's number.
///     link_address(pointer)      The low 32 bits of the address that the ELF file gives it.
///     kCodeAddressesAreOdd       Whether a function's address always has bit 0 set.
///     hook_operand(&cursor)      A value for State::hook_operand.
///
/// and TICKPROF_PORT_HAS_HOOKS as 1 if it brings its own hooks, and TICKPROF_DEFAULT_COUNTER as the
/// name of the core's own counter.
#pragma once

#include <tickprof/detail/config.h>

// GPIO pulses have hooks of their own, and the ports' hooks know only the first core's state.
#if TICKPROF_PORTABLE_HOOKS || TICKPROF_CORES > 1 || defined(TICKPROF_PIN_MAP)
#define TICKPROF_PORT_MAY_BRING_HOOKS 0
#else
#define TICKPROF_PORT_MAY_BRING_HOOKS 1
#endif

/// Setting: TICKPROF_PORT
/// The header of a port of your own, without quotes.
#if defined(TICKPROF_PORT)
#include TICKPROF_QUOTE(TICKPROF_PORT)
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include <tickprof/port/cortex_m.h>
#elif defined(__linux__)
#include <tickprof/port/host.h>
#elif defined(__aarch64__)
#include <tickprof/port/aarch64.h>
#elif defined(__arm__) && __ARM_ARCH >= 7
#include <tickprof/port/cortex_ar.h>
#elif defined(__riscv)
#include <tickprof/port/riscv.h>
#else
#error "tickprof has no port for this core: set TICKPROF_PORT (see docs/porting.md)"
#endif

// A port may also bring its own tickprof_log_pair() and tickprof_task_switch(), its own
// tickprof_sample(), and a count_common_call() for totals.
#ifndef TICKPROF_PORT_HAS_RECORDS
#define TICKPROF_PORT_HAS_RECORDS 0
#endif
#ifndef TICKPROF_PORT_HAS_SAMPLES
#define TICKPROF_PORT_HAS_SAMPLES 0
#endif
#ifndef TICKPROF_PORT_HAS_TOTALS
#define TICKPROF_PORT_HAS_TOTALS 0
#endif
