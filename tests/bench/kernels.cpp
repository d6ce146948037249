#include <cmath>

#include <tickprof/kernel_event.h>

#include "bench/bench.h"
#include "flags/plugin_flags.h"
#include "format/log.h"
#include "realtime/scenarios.h"
#include "realtime/small_kernel.h"
#include "support/log_writer.h"
#include "support/stored_firmware.h"

namespace tickprof::test {
namespace {

/// Sixteen tasks in turn take two of four mutexes, send to a queue and sleep.
Path write_kernel_log(uint32_t events) {
  LogWriter log;
  for (uint32_t round = 0; round < events / 10; ++round) {
    const uint32_t task = 1 + round % 16;
    const uint32_t lock = 100 + round % 3;
    log.record(format::kKernelEnter, {});
    log.record(format::kTaskReady, {1 + (round + 3) % 16});
    log.record(format::kTaskSwitch, {task});
    log.record(format::kKernelEvent, {lock, TICKPROF_KERNEL_MUTEX | TICKPROF_KERNEL_RECEIVE});
    log.record(format::kKernelEvent, {lock + 1, TICKPROF_KERNEL_MUTEX | TICKPROF_KERNEL_RECEIVE});
    log.record(format::kKernelEvent, {200, TICKPROF_KERNEL_SEND}, 1 + round * 2654435761U % 999);
    log.record(format::kKernelEvent, {lock + 1, TICKPROF_KERNEL_MUTEX | TICKPROF_KERNEL_SEND});
    log.record(format::kKernelEvent, {lock, TICKPROF_KERNEL_MUTEX | TICKPROF_KERNEL_SEND});
    log.record(format::kKernelEvent, {200, TICKPROF_KERNEL_RECEIVE});
    log.record(format::kKernelEvent,
               {201, TICKPROF_KERNEL_BLOCK_ON_RECEIVE | TICKPROF_KERNEL_WAITS});
  }
  return scratch_file("profile.tplog", log.finish());
}

/// The CPU time and the peak memory in MiB. A child's own peak is at least that of this process.
std::pair<double, double> analyse(uint32_t events) {
  const ProcessResult result = run_ok({"/usr/bin/time", "-f", "%M", tickprof_path(), "contexts",
                                       stored_firmware().elf, write_kernel_log(events)},
                                      {.timeout_seconds = 600});
  return {result.cpu_seconds, std::stod(split(result.err).back()) / 1024};
}

double bytes_for_kernels(const Firmware& firmware) {
  uint64_t bytes = 0;
  for (const Symbol& symbol : firmware.symbols()) {
    for (const char* word : {"task", "tickprof_kernel", "tickprof_tick_", "lock_wait"}) {
      bytes += contains(symbol.name, word) ? symbol.size : 0;
    }
  }
  return static_cast<double>(bytes);
}

}  // namespace

TICKPROF_BENCHMARK(kernels, "Tasks' shares, and the analysis of kernel events") {
  const FirmwareSpec spec = with_plugin(small_kernel("PROBED"), {"after-inlining"});
  const Json rows = ask("contexts", build_and_run(spec))["contexts"];
  double error = 0;
  for (const auto& [thread, share] : true_shares(build_firmware(small_kernel("PLAIN")))) {
    error = std::max(error, std::abs(named(rows, thread)["share"].get<double>() - share));
  }
  figure("worst error of a task's share", 100 * error, "points", at_most(1));
  figure("code and data in a firmware without a kernel",
         bytes_for_kernels(build_firmware(
             {.sources = {"tests/hooks/firmware/calls.c"}, .counter = Counter::kScripted})),
         "bytes", at_most(0));
  const auto [seconds, memory] = analyse(10'000'000);
  figure("`contexts` on 10 million kernel events", seconds, "s", at_most(3));
  figure("its memory, beyond that for 1 million", memory - analyse(1'000'000).second, "MiB",
         at_most(1));
}

}  // namespace tickprof::test
