#include "base/diagnostics.h"

#include <algorithm>
#include <array>

namespace tickprof {
namespace {

using enum Diagnostic::Severity;

/// The warnings, and the findings of `check`, which fails on a kDoubt. The manual explains each.
/// Keep them in the order of the alphabet.
constexpr std::array kDiagnostics = std::to_array<Diagnostic>({
    {"arguments-missing", kNote,
     "The compiler was free to change how it is called. Make it not static, and compile it without "
     "link-time optimisation: see docs/after-linking.md."},
    {"call-sites-astray", kDoubt, "Run `tickprof stamp` on the firmware after each link."},
    {"capture-damaged", kDoubt, "Export the capture again."},
    {"capture-doubtful", kDoubt, "Save the capture as a .sr file."},
    {"context-named-late", kDoubt, "Save the log and give the file, which can be read twice."},
    {"cores-disagree", kDoubt,
     "The cores' counters differ. Give them one that they share: see docs/counters.md."},
    {"cores-unpaired", kDoubt,
     "Give the logs of one run at a time, or each run's log of every core."},
    {"counter-instrumented", kDoubt, "Mark it TICKPROF_NO_INSTRUMENT or exclude it."},
    {"counter-masked", kMarked,
     "Use a 32-bit timer as the counter, which needs no interrupt: see docs/counters.md."},
    {"counter-may-wrap", kDoubt,
     "Call tickprof_heartbeat() periodically, or use a slower or an extended counter: see "
     "docs/counters.md."},
    {"counter-reset", kMarked,
     "Let that code subtract two readings instead, or give tickprof a timer of its own."},
    {"counter-saturated", kDoubt,
     "Call tickprof_heartbeat() periodically, or use a slower counter."},
    {"counter-stuck", kDoubt, "Check that the counter runs: see docs/counters.md."},
    {"counter-unextended", kDoubt, "Enable its interrupt: see docs/counters.md."},
    {"deadlock", kNote,
     "Take the locks in one order everywhere. `tickprof contexts` has the call stacks."},
    {"double-free", kNote, "`tickprof memory --table double_frees` has the places."},
    {"emulator-stopped", kDoubt, "--duration sets how long it may run."},
    {"etm-code-missing", kDoubt,
     "What ran there is not counted. If there is no ROM or boot loader, give the ELF file that was "
     "running."},
    {"etm-damaged", kDoubt, "Check the link and the ELF file."},
    {"etm-left-out", kNote, "Add --trace-source etm to profile that."},
    {"etm-off", kDoubt,
     "Only what was traced is counted, and calls that span a gap are left out of min and max."},
    {"etm-overflow", kDoubt, "Use a faster port, trace less code, or let the ETM stall the core."},
    {"events-lost", kDoubt,
     "To keep more, use a larger buffer (for tickprof_begin(), set TICKPROF_BUFFER_BYTES), drain a "
     "stream more often, or probe fewer functions (`tickprof tune`)."},
    {"events-unmaskable", kDoubt, "Their time counts for the code that they interrupted."},
    {"events-unprivileged", kDoubt,
     "Profile that code in privileged mode, or sample it. On Linux, only the thread that started "
     "records."},
    {"firmware-failed", kDoubt, "The profile shows what ran until then."},
    {"firmware-mismatch", kDoubt, "The names may be wrong."},
    {"handler-in-ram", kNote,
     "Set TICKPROF_HOOK_SECTION to a section in RAM; or, if the flash is never off, name the "
     "function in a + rule."},
    {"heap-exhausted", kNote, "Look for a leak with `tickprof memory`, or enlarge the heap."},
    {"instrumented-counter", kDoubt,
     "Each probe reads the counter, so these would call it from within itself. The runtime turns "
     "them away, but their cost blurs every time. Mark it TICKPROF_NO_INSTRUMENT, or exclude it."},
    {"instrumented-drain", kDoubt,
     "While a stream is recorded, sending the log would make more log, perhaps faster than it "
     "leaves. Mark it TICKPROF_NO_INSTRUMENT, or exclude it."},
    {"instrumented-in-ram", kDoubt,
     "They fault while flash is being written or is off. Set TICKPROF_HOOK_SECTION to a section in "
     "RAM, and put the counter function there too. Or: Mark it TICKPROF_NO_INSTRUMENT, or exclude "
     "it."},
    {"instrumented-naked", kDoubt,
     "The probes overwrite its return address and its arguments, so the firmware will fault. Mark "
     "it TICKPROF_NO_INSTRUMENT, or exclude it."},
    {"instrumented-overflow", kDoubt,
     "A probe there reads the counter after the interrupt was taken and before the wrap is "
     "counted, so time jumps. Mark it TICKPROF_NO_INSTRUMENT, or exclude it."},
    {"instrumented-start-up", kDoubt,
     "Its probes can run before the stack, RAM and clocks are set up, and they record nothing. "
     "Mark it TICKPROF_NO_INSTRUMENT, or exclude it."},
    {"leaves-machine-mode", kDoubt,
     "No instruction tells the mode without a trap. Run the code that has probes in machine mode, "
     "or sample it."},
    {"lock-order", kNote, "Take them in one order everywhere: see docs/deadlines.md."},
    {"log-cut", kDoubt, "For a whole log, call tickprof_stop(), then tickprof_drain_all()."},
    {"log-damaged", kDoubt,
     "Check the link's speed and wiring, that nothing else writes to it, and that no driver or "
     "terminal changes line ends (CR to LF) or takes bytes for flow control."},
    {"logs-left-out", kDoubt,
     "Send all runs to one file, or run QEMU yourself and give `report` each."},
    {"marks-left-out", kNote, "`tickprof report` and the pprof and perfetto formats mark them."},
    {"names-dropped", kNote, "Raise TICKPROF_TASK_NAMES: see docs/rtos.md."},
    {"new-work", kDoubt, "If that is meant, make the new side the baseline."},
    {"no-countdowns", kNote,
     "Compile the runtime with TICKPROF_PROBES=4, or raise TICKPROF_COUNTDOWNS: see "
     "docs/after-linking.md."},
    {"no-probes", kDoubt,
     "Call tickprof_instrument() on the target that compiles the code, or compile it with "
     "-finstrument-functions, and see that the rules leave some function."},
    {"no-time", kDoubt, "Check that the counter runs."},
    {"no-debug-info", kDoubt, "Compile with -g, which changes no code."},
    {"no-vector-table", kDoubt,
     "Put the table at the start of a section, or give it a symbol with a size."},
    {"not-followed", kNote, "Keep probes out of all that the pointer can lead to."},
    {"nothing-compared", kDoubt, "Check that both ran the same work, or lower --min-share."},
    {"other-firmware", kNote, "Give their ELF file to see them."},
    {"outside-functions", kNote, "The callgrind and pprof formats keep them."},
    {"overhead-differs", kDoubt, "Make both reports with --raw, or both without."},
    {"override-unused", kNote, "Another counter was bound at compile time, with TICKPROF_COUNTER."},
    {"pin-silent", kDoubt,
     "Check the wiring, that the pin is set up as an output, and that pulses are longer than a "
     "sample."},
    {"priority-inversion", kNote,
     "Guard it with a mutex that inherits priorities, or hold it for less time."},
    {"pulses-cut", kDoubt,
     "What was seen of them counts, but not in minimum and maximum. If a pin rests high, use "
     "--active-low."},
    {"rate-outdated", kDoubt,
     "Call ReportTicksPerSecond() with that clock's rate after the change, or give --rate."},
    {"rate-unknown", kDoubt, "Call ReportTicksPerSecond(), or add --rate HZ."},
    {"report-filtered", kDoubt, "Make the report without --top or another filter."},
    {"runs-discarded", kNote, "To keep a run, call tickprof_drain_all() before the next start."},
    {"samples-few", kNote, "Record for longer, or sample more often."},
    {"samples-irregular", kNote,
     "Interrupts were masked, a more urgent one ran, or the timer slept. Give the sampling "
     "interrupt the highest priority."},
    {"samples-periodic", kNote,
     "With a timer, take each period from tickprof_jitter_next(): see docs/sampling.md. With SWO, "
     "compare with a run at another period."},
    {"session-missing", kDoubt, "Record for longer."},
    {"slowdown-hidden", kDoubt,
     "The reasons why a figure is uncertain, and their fixes, are in docs/command-line.md."},
    {"stack-nearly-full", kNote,
     "Enlarge it, or shrink the frames of the calls near its peak: see docs/memory.md."},
    {"stack-overflow", kNote, "Enlarge it: what lies below it may have been overwritten."},
    {"stacks-broken", kDoubt,
     "If tasks switch unrecorded, add the RTOS adapter (docs/rtos.md), or use --mode flat for "
     "counts and durations.\nAfter longjmp or an exception, link as tickprof_instrument() does, "
     "and later calls get the right parent."},
    {"stacks-dropped", kNote, "Raise TICKPROF_STACKS."},
    {"swo-damaged", kDoubt, "Check the baud rate and the wiring, and that the probe keeps up."},
    {"swo-overflow", kDoubt,
     "Raise the baud rate, or sample less often: `tickprof swo` works out a period that fits."},
    {"swo-samples-added", kNote,
     "Add --trace-source dwt for their times, exceptions and watchpoints."},
    {"swo-times-late", kDoubt, "Raise the baud rate, or time exceptions with sampling off."},
    {"swo-untimed", kDoubt,
     "Set bit 1 of ITM_TCR (0xE0000E80), as the set-up from `tickprof swo` does."},
    {"timeline-thinned", kNote, "Use --from and --to, or raise --max-slices."},
    {"totals-left-out", kDoubt, "`tickprof report` shows it."},
    {"totals-no-stack", kDoubt, "Give tickprof_start_totals() more contexts."},
    {"totals-table-full", kDoubt, "Give tickprof_start_totals() a larger buffer."},
    {"totals-too-deep", kDoubt, "Give tickprof_start_totals() a greater depth."},
    {"trace-damaged", kDoubt,
     "Give the ELF file that was running, and --mtb-position, or clear the buffer before tracing."},
    {"trace-mismatch", kDoubt, "Give the ELF file that was running, and trace without a filter."},
    {"trace-outside", kDoubt,
     "Code in a ROM or a boot loader counts as (unknown). If there is none, give the ELF file that "
     "was running."},
    {"trace-stack-lost", kDoubt,
     "Self counts are right; totals and call paths around them are not. Tasks that switch without "
     "an exception do this."},
    {"trace-start-guessed", kDoubt, "Give the POSITION register's value with --mtb-position."},
    {"trace-task-guessed", kDoubt,
     "They were taken to run in turn. Self counts and calls are right; the split between those "
     "tasks may not be."},
    {"trigger-misses-calls", kNote,
     "Name it in INCLUDE_FUNCTIONS of the target that compiles it. Each call then runs one copy, "
     "with probes."},
    {"trigger-never-fires", kDoubt,
     "Name it in INCLUDE_FUNCTIONS of the target that compiles it, without TICKPROF_NO_INSTRUMENT. "
     "Each call then runs one copy, with probes."},
    {"unknown-address", kDoubt,
     "They are shown as numbers. Give the ELF file that the target was running."},
    {"unknown-records", kNote, "A later release can show them."},
});

}  // namespace

std::span<const Diagnostic> diagnostics() { return kDiagnostics; }

Diagnostic diagnostic(std::string_view code) {
  const auto* found = std::find_if(kDiagnostics.begin(), kDiagnostics.end(),
                                   [&](const Diagnostic& each) { return each.code == code; });
  return found != kDiagnostics.end() ? *found : Diagnostic{code, kDoubt, ""};
}

}  // namespace tickprof
