#include "bench/hook_cost.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "bench/bench.h"
#include "support/command.h"
#include "support/truth.h"

namespace tickprof::test {
namespace {

constexpr double kEvents = 2800;

FirmwareSpec with(FirmwareSpec spec, const Strings& definitions) {
  append(spec.definitions, definitions);
  return spec;
}

FirmwareSpec barectf_spec() {
  return {.sources = {"tests/bench/firmware/call_tree.c"},
          .plain_sources = {"tests/bench/firmware/record_tree_barectf.c",
                            build_path("tests/bench/barectf.c")},
          .includes = {build_path("tests/bench")},
          .runtime = Runtime::kNone};
}

double bytes_per_event(const FirmwareSpec& spec) {
  return static_cast<double>(std::filesystem::file_size(build_and_run(spec).log)) / kEvents;
}

/// A buffer's size over the events that it holds when full.
double buffer_bytes_per_event(const FirmwareSpec& spec) {
  const Firmware firmware = build_firmware(with(spec, {"ROUNDS=1000"}));
  return static_cast<double>(firmware.symbol("buffer").size) /
         static_cast<double>(report(run_firmware(firmware)).events);
}

struct Footprint {
  double flash = 0;
  double ram = 0;
};

/// RAM goes by symbols, since the boards' sections are padded to 8 bytes.
Footprint sizes_of(const FirmwareSpec& spec) {
  constexpr uint64_t kRam = 0x20000000;
  const Firmware firmware = build_firmware(spec);
  std::istringstream row(split(run_ok({"size", firmware.elf}).out).at(1));
  double text = 0;
  double data = 0;
  row >> text >> data;
  double ram = 0;
  for (const Symbol& symbol : firmware.symbols()) {
    ram += symbol.address >= kRam ? static_cast<double>(symbol.size) : 0;
  }
  return {text + data, ram};
}

/// What linking the runtime adds to a firmware that already makes all its calls.
Footprint footprint(FirmwareSpec spec) {
  const Footprint whole = sizes_of(spec);
  spec.runtime = Runtime::kNone;
  spec.link_flags = {"-Wl,--unresolved-symbols=ignore-all"};
  const Footprint rest = sizes_of(spec);
  return {whole.flash - rest.flash, whole.ram - rest.ram};
}

/// The most instructions from a `cpsid` to the `msr PRIMASK` that undoes it.
double longest_masked_stretch(const Firmware& firmware, const char* from, const char* to) {
  std::map<uint64_t, int> depth_change;
  for (const auto& line : split(run_ok({"arm-none-eabi-objdump", "-d", firmware.elf}).out)) {
    if (contains(line, "\tcpsid\t")) depth_change[std::stoull(line, nullptr, 16)] = 1;
    if (contains(line, "\tmsr\tPRIMASK")) depth_change[std::stoull(line, nullptr, 16)] = -1;
  }
  int depth = 0;
  int stretch = 0;
  int longest = 0;
  for (const uint64_t pc : run_with_truth(firmware, {from, to, true}).trace) {
    stretch = depth > 0 ? stretch + 1 : 0;
    longest = std::max(longest, stretch);
    if (depth_change.contains(pc)) depth += depth_change[pc];
  }
  return longest;
}

void print_masking(const FirmwareSpec& spec) {
  const Firmware firmware = build_firmware(spec);
  figure("longest masked stretch in a hook (block change)",
         longest_masked_stretch(firmware, "truth_begin", "truth_end"), "instructions");
  figure("longest masked stretch, with start, stop and drain",
         longest_masked_stretch(firmware, "main", "board_exit"), "instructions");
}

}  // namespace

FirmwareSpec call_tree_spec(const std::string& board, Counter counter) {
  return {.sources = {"tests/bench/firmware/call_tree.c"},
          .board = board,
          .counter = counter,
          .plain_sources = {"tests/bench/firmware/record_tree.c"}};
}

double instructions_per_event(const FirmwareSpec& spec, const QemuOptions& qemu) {
  const Firmware firmware = build_firmware(spec);
  const Truth truth =
      run_with_truth(firmware, {.from = "truth_begin", .to = "truth_end", .qemu = qemu});
  uint64_t in_hooks = truth.instructions;
  for (const Symbol& symbol : firmware.symbols()) {
    if (symbol.name.starts_with("tree_") || symbol.name == "main" || symbol.name == "truth_begin") {
      in_hooks -= truth.instructions_in(symbol);
    }
  }
  return static_cast<double>(in_hooks) / kEvents;
}

TICKPROF_BENCHMARK(hooks,
                   "The recorder beside barectf; GCC -O2, instructions on QEMU, not cycles") {
  const FirmwareSpec inlined = call_tree_spec("mps2-an385", Counter::kInline);
  const FirmwareSpec overridden = call_tree_spec("mps2-an385", Counter::kTimer);
  remark("Cortex-M3 (mps2-an385):");
  figure("per event, counter inline", instructions_per_event(inlined), "instructions", at_most(24));
  figure("per event, through a 7-instruction override", instructions_per_event(overridden),
         "instructions", at_most(32));
  figure("per hook while stopped, counter inline",
         instructions_per_event(with(inlined, {"STOPPED"})), "instructions", at_most(6));
  figure("per hook while stopped, override", instructions_per_event(with(overridden, {"STOPPED"})),
         "instructions", at_most(6));
  figure("per event in a full 12 KiB buffer", buffer_bytes_per_event(inlined), "bytes",
         at_most(4.25));
  figure("per event in a drained log of 2,800 events", bytes_per_event(inlined), "bytes");
  for (const auto& [name, spec] :
       {std::pair{"counter inline", inlined}, {"override", overridden}}) {
    const Footprint added = footprint(spec);
    figure(std::string("flash to record and drain, ") + name, added.flash, "bytes", at_most(2048));
    figure(std::string("RAM besides the buffer, ") + name, added.ram, "bytes", at_most(64));
  }
  print_masking(overridden);

  remark("barectf on the same calls, counter inline:");
  const FirmwareSpec peer = barectf_spec();
  figure("per event", instructions_per_event(peer), "instructions");
  figure("per event in the buffer, with framing", bytes_per_event(peer), "bytes");

  remark("Cortex-M0 (microbit), through the override for its timer:");
  const FirmwareSpec m0 = call_tree_spec("microbit", Counter::kTimer);
  figure("per event", instructions_per_event(m0), "instructions");
  figure("per hook while stopped", instructions_per_event(with(m0, {"STOPPED"})), "instructions");
  const Footprint added = footprint(m0);
  figure("flash to record and drain", added.flash, "bytes");
  figure("RAM besides the buffer", added.ram, "bytes");
  print_masking(m0);
}

}  // namespace tickprof::test
