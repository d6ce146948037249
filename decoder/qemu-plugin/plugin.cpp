// A QEMU plugin that writes the address of each executed instruction to the file `out=PATH`.
//
// It watches single instructions, since a block can be left half way: at a fault, and under -icount
// at each access to a device.

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <mutex>

#include "qemu-plugin/interface.h"
#include "reader/trace/run_format.h"

namespace {

using namespace tickprof::trace;

struct alignas(64) Run {
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t count;
};

// QEMU calls finish() after static destructors have run, so nothing here has one.
std::array<Run, 1024> runs;  // By core; more than any emulated Arm or RISC-V machine has.
std::mutex output_mutex;     // Without -icount, each core has a thread.
std::FILE* output;
unsigned last_core;
std::uint64_t last_start;

void put(std::uint64_t number) {
  for (; number >= 0x80; number >>= 7) putc_unlocked(static_cast<int>(number | 0x80), output);
  putc_unlocked(static_cast<int>(number), output);
}

void write_run(unsigned core) {
  Run& run = runs[core];
  if (run.count == 0) return;
  const std::lock_guard lock(output_mutex);
  if (core != last_core) {
    put(0);
    put(last_core = core);
  }
  put(run.count);
  put(zigzag(run.start - last_start));
  last_start = run.start;
  run.count = 0;
}

template <unsigned kSize>
void execute(unsigned core, void* data) {
  const auto address = reinterpret_cast<std::uintptr_t>(data);
  Run& run = runs[core];
  if (address != run.end || run.count == kMaxRun) {
    write_run(core);
    run.start = address;
  }
  run.end = address + kSize;
  ++run.count;
}

void translate(Block* block) {
  for (std::size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    Instruction* instruction = qemu_plugin_tb_get_insn(block, i);
    // After a size other than these two, the next instruction only starts a new run.
    const std::size_t size = qemu_plugin_insn_size(instruction);
    qemu_plugin_register_vcpu_insn_exec_cb(
        instruction, size == 2 ? execute<2> : (size == 4 ? execute<4> : execute<1>), 0,
        reinterpret_cast<void*>(qemu_plugin_insn_vaddr(instruction)));
  }
}

void finish() {
  for (unsigned core = 0; core < runs.size(); ++core) write_run(core);
  if (std::fflush(output) != 0 || std::ferror(output) != 0) {
    std::fputs("tickprof: the trace is incomplete, since writing it failed\n", stderr);
  }
}

}  // namespace

extern "C" {

int qemu_plugin_version = QEMU_PLUGIN_API_VERSION;

int qemu_plugin_install(std::uint64_t id, const void* /*info*/, int count, char** arguments) {
  constexpr std::string_view kOption = "out=";
  if (count != 1 || !std::string_view(arguments[0]).starts_with(kOption)) {
    std::fputs("tickprof: the plugin takes one option: -plugin PLUGIN,out=FILE\n", stderr);
    return 1;
  }
  const char* path = arguments[0] + kOption.size();
  output = std::fopen(path, "wb");
  if (output == nullptr) {
    std::fprintf(stderr, "tickprof: cannot write %s: %s\n", path, std::strerror(errno));
    return 1;
  }
  static std::array<char, 1 << 16> buffer;
  std::setvbuf(output, buffer.data(), _IOFBF, buffer.size());
  std::fwrite(kRunMagic.data(), 1, kRunMagic.size(), output);
  register_callbacks<translate, finish>(id);
  return 0;
}
}
