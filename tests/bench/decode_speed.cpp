#include "bench/decode_speed.h"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "bench/bench.h"
#include "flags/plugin_flags.h"
#include "support/command.h"

namespace tickprof::test {
namespace {

constexpr uint64_t kEvents = 20'000'000;
constexpr double kMebibyte = 1 << 20;

ProcessResult time_report(const FirmwareRun& run, uint64_t events) {
  ProcessResult result = run_ok({tickprof_path(), "report", run.elf, run.log, "--format", "json"});
  if (parse_report(result.out).events != events) throw std::runtime_error("events were lost");
  return result;
}

ProcessResult time_uftrace(const Path& data) {
  ProcessResult result = run_ok({"uftrace", "report", "--no-pager", "-d", data});
  // Six of each ten calls are leaves.
  if (!contains(result.out, " " + std::to_string(kEvents / 20 * 6) + "  tree_leaf")) {
    throw std::runtime_error("uftrace lost events:\n" + result.out);
  }
  return result;
}

FirmwareSpec stream_spec(uint64_t events) {
  return {.sources = {"tests/bench/firmware/call_tree.c", "tests/bench/firmware/stream_tree.c"},
          .definitions = {"EVENTS=" + std::to_string(events)}};
}

double peak_mebibytes(uint64_t events) {
  const FirmwareRun run = stream(events);
  const ProcessResult result = time_report(run, events);
  std::filesystem::remove(run.log);
  return static_cast<double>(result.peak_bytes) / kMebibyte;
}

}  // namespace

FirmwareRun stream(uint64_t events) {
  return build_and_run(stream_spec(events), {.icount_shift = -1, .timeout_seconds = 1200});
}

ProcessResult fastest_of(int runs, const Strings& command) {
  ProcessResult best = run_ok(command);
  for (int i = 1; i < runs; ++i) {
    const ProcessResult next = run_ok(command);
    if (next.cpu_seconds < best.cpu_seconds) best = next;
  }
  return best;
}

Path record_with_uftrace(uint64_t events) {
  const Path folder = scratch_dir();
  const Path sources = source_path("tests/bench/firmware");
  run_ok({"cc", "-O2", "-g", "-finstrument-functions", "-DEVENTS=" + std::to_string(events),
          sources / "call_tree.c", sources / "stream_tree.c", "-o", folder / "tree"});
  run_ok(
      {"uftrace", "record", "--no-libcall", "--no-event", "-d", folder / "data", folder / "tree"});
  return folder / "data";
}

namespace {

void compare_with_uftrace(const FirmwareRun& run, const Path& data) {
  // A shared machine's speed swings from second to second, so the two take turns.
  constexpr size_t kPairs = 21;
  ProcessResult ours;
  ProcessResult peer;
  std::vector<double> our_rates;
  std::vector<double> peer_rates;
  std::vector<double> ratios;
  for (size_t pair = 0; pair < kPairs; ++pair) {
    ours = time_report(run, kEvents);
    peer = time_uftrace(data);
    our_rates.push_back(kEvents / ours.cpu_seconds / 1e6);
    peer_rates.push_back(kEvents / peer.cpu_seconds / 1e6);
    ratios.push_back(peer.cpu_seconds / ours.cpu_seconds);
  }
  std::filesystem::remove(run.log);
  for (std::vector<double>* values : {&our_rates, &peer_rates, &ratios}) {
    std::sort(values->begin(), values->end());
  }
  figure("tickprof report", our_rates[kPairs / 2], "M events/s");
  figure("uftrace report", peer_rates[kPairs / 2], "M events/s");
  figure("speed against uftrace", ratios[kPairs / 2], "times", at_least(8));
  figure("in the worst pair", ratios.front(), "times");
  figure("in the best pair", ratios.back(), "times");
  figure("peak memory", static_cast<double>(ours.peak_bytes) / kMebibyte, "MiB", at_most(64));
  figure("peak memory of uftrace", static_cast<double>(peer.peak_bytes) / kMebibyte, "MiB");
}

}  // namespace

TICKPROF_BENCHMARK(decode, "tickprof report beside uftrace report, on the same calls") {
  remark("CPU time on 20 million events, the medians of 21 pairs of runs.");
  const Path data = record_with_uftrace(kEvents);
  remark("With the same flag as uftrace:");
  FirmwareSpec plain = stream_spec(kEvents);
  plain.counter = Counter::kInline;
  plain.definitions.emplace_back("TICKPROF_PROBES=1");
  compare_with_uftrace(build_and_run(plain, {.timeout_seconds = 1200}), data);
  remark("After inlining, where prologues are given back:");
  FirmwareSpec spec = with_plugin(stream_spec(kEvents), {"after-inlining", "min-size=0"});
  spec.counter = Counter::kInline;
  compare_with_uftrace(build_and_run(spec, {.timeout_seconds = 1200}), data);
  std::filesystem::remove_all(data);
}

TICKPROF_BENCHMARK(decode_memory, "Memory of tickprof report as the log grows") {
  const double memory = peak_mebibytes(kEvents);
  figure("peak memory at 20 million events", memory, "MiB");
  const double more = peak_mebibytes(10 * kEvents);
  figure("peak memory at 200 million events", more, "MiB");
  figure("growth of memory at ten times the events", more / memory, "times", at_most(1.05));
}

}  // namespace tickprof::test
