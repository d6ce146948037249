#include "bench/hook_cost.h"

#include <algorithm>
#include <map>
#include <sstream>

#include "bench/bench.h"
#include "flags/plugin_flags.h"
#include "support/command.h"
#include "support/cycles.h"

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

FirmwareSpec after_inlining(const FirmwareSpec& spec) {
  return with_plugin(spec, {"after-inlining", "min-size=0"});
}

FirmwareSpec counting(const FirmwareSpec& spec) { return with_plugin(spec, {"after-inlining"}); }

/// What the probes add to the same calls without any, so with their call sites.
double added_cycles(FirmwareSpec spec) {
  const uint64_t probed = modelled_cycles(build_firmware(spec));
  spec.instrument = false;
  spec.flags = {};
  return static_cast<double>(probed - modelled_cycles(build_firmware(spec)));
}

double cycles_per_event(const FirmwareSpec& spec) { return added_cycles(spec) / kEvents; }

/// Of events that all meet the same rare thing.
double cycles_per_escape(const std::string& escape, const std::string& board, Counter counter) {
  const FirmwareSpec spec =
      with(after_inlining(
               {.sources = {"tests/bench/firmware/escapes.c"}, .board = board, .counter = counter}),
           {escape});
  return added_cycles(spec) / 400;
}

void print_stack(const std::string& label, FirmwareSpec spec, Target target = {}) {
  spec.sources = {"tests/bench/firmware/painted_stack.c"};
  spec.plain_sources = {};
  figure("stack, " + label, static_cast<double>(build_and_run(spec).value("bytes")), "bytes",
         target);
}

void print_masking(const FirmwareSpec& spec, Target target = {}) {
  const Firmware firmware = build_firmware(spec);
  figure("longest masked stretch in a hook (block change)",
         longest_masked_stretch(firmware, "truth_begin", "truth_end"), "instructions", target);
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

TICKPROF_BENCHMARK(cycles, "Modelled cycles an event, with its call site") {
  const FirmwareSpec inlined = call_tree_spec("mps2-an385", Counter::kInline);
  for (const std::string compiler : {"gcc", "clang"}) {
    for (const std::string level : {"-O2", "-Os"}) {
      remark("Cortex-M3, " + compiler + " " + level + ":");
      const auto row = [&](const std::string& label, FirmwareSpec spec, bool late, Target target) {
        spec.compiler = compiler;
        spec.optimization = level;
        figure(label, cycles_per_event(late ? after_inlining(spec) : spec), "cycles", target);
      };
      row("counter inline, after inlining", inlined, true, at_most(36));
      row("counter inline, -finstrument-functions", inlined, false, at_most(45));
      row("no counter set (DWT)", call_tree_spec("mps2-an385", Counter::kDefault), true,
          at_most(36));
      row("through a 7-instruction override", call_tree_spec("mps2-an385", Counter::kTimer), true,
          at_most(60));
      row("barectf, counter inline, after inlining", barectf_spec(), true, {});
    }
  }
  remark("Cortex-M3, gcc -O2, counter inline, after inlining:");
  figure("after a long gap", cycles_per_escape("GAP", "mps2-an385", Counter::kInline), "cycles",
         at_most(60));
  figure("in a new context or another page",
         cycles_per_escape("MOVE", "mps2-an385", Counter::kInline), "cycles", at_most(60));
  remark("Cortex-M0+, gcc -O2, after inlining:");
  // The timer of QEMU's Cortex-M0 needs a write before each read; SysTick's register does not.
  figure("counter inline",
         cycles_per_event(after_inlining(
             with(call_tree_spec("microbit", Counter::kDefault),
                  {"TICKPROF_COUNTER=register", "TICKPROF_COUNTER_ADDRESS=0xE000E018"}))),
         "cycles", at_most(50));
  figure("through the override for its timer",
         cycles_per_event(after_inlining(call_tree_spec("microbit", Counter::kTimer))), "cycles");
}

TICKPROF_BENCHMARK(hooks, "The recorder's size and latency; GCC -O2, on QEMU") {
  const FirmwareSpec inlined = call_tree_spec("mps2-an385", Counter::kInline);
  const FirmwareSpec overridden = call_tree_spec("mps2-an385", Counter::kTimer);
  const FirmwareSpec m0 = call_tree_spec("microbit", Counter::kTimer);
  figure("per event in a full 12 KiB buffer", buffer_bytes_per_event(inlined), "bytes",
         at_most(4.5));
  figure("barectf, per event in the buffer", bytes_per_event(barectf_spec()), "bytes");
  for (const auto& [name, spec] : {std::pair{"Cortex-M3, counter inline:", inlined},
                                   {"Cortex-M3, override:", overridden},
                                   {"Cortex-M0, override:", m0}}) {
    remark(name);
    const auto on_m3 = [board = spec.board](double most) {
      return board == "microbit" ? Target{} : at_most(most);
    };
    figure("per hook while stopped", instructions_per_event(with(spec, {"STOPPED"})),
           "instructions");
    const Footprint added = footprint(with(spec, {"TICKPROF_PROBES=2"}));
    figure("flash to record and drain", added.flash, "bytes", on_m3(2048));
    figure("RAM besides the buffer", added.ram, "bytes", on_m3(64));
    print_masking(after_inlining(spec), on_m3(100));
    print_stack("the log", after_inlining(spec), on_m3(48));
    for (const char* feature : {"TRIGGER", "TOTALS", "VALUE"}) {
      print_stack(feature, with(after_inlining(spec), {feature}));
    }
    const FirmwareSpec counted = counting(spec);
    print_stack("a counted function", with(counted, {"COUNTED=2"}), on_m3(48));
    print_stack("a counted function of four arguments", with(counted, {"COUNTED=4"}), on_m3(48));
    for (const char* feature : {"TRIGGER", "TOTALS"}) {
      print_stack(std::string("a counted function, ") + feature,
                  with(counted, {"COUNTED=4", feature}));
    }
  }
  remark("Other cores, with their own counter:");
  for (const std::string board : {"cortex-a7", "cortex-a53", "riscv32"}) {
    print_stack(board, call_tree_spec(board, Counter::kDefault));
    if (board != "riscv32") {  // whose compiler has no plugin here
      FirmwareSpec spec = call_tree_spec(board, Counter::kDefault);
      spec.compiler = board == "cortex-a53" ? "clang" : spec.compiler;
      print_stack(board + ", a counted function", with(counting(spec), {"COUNTED=2"}));
    }
  }
}

}  // namespace tickprof::test
