// A QEMU plugin that counts executed instructions; truth.h describes its options. It writes 64-bit
// words to three files in the working folder. Under -icount all cores share one thread.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string_view>

#include "qemu-plugin/interface.h"

namespace {

struct Site {
  uint64_t address = 0;
  uint64_t count = 0;
  bool starts = false;
  bool pauses = false;
  bool watched = false;
};

// Never destroyed: QEMU calls finish() from an exit handler, after static destructors.
auto& sites = *new std::map<uint64_t, Site>;
bool counting = true;
bool tracing = false;
uint64_t total = 0;
std::FILE* trace_file;
std::FILE* visits_file;

void put(std::FILE* file, uint64_t word) { fwrite_unlocked(&word, sizeof word, 1, file); }

void execute(unsigned /*core*/, void* data) {
  Site& site = *static_cast<Site*>(data);
  counting = (counting || site.starts) && !site.pauses;
  if (!counting) return;
  if (tracing) put(trace_file, site.address);
  if (site.watched) {
    put(visits_file, site.address);
    put(visits_file, total);
  }
  ++site.count;
  ++total;
}

void translate(Block* block) {
  for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); ++i) {
    Instruction* instruction = qemu_plugin_tb_get_insn(block, i);
    const uint64_t address = qemu_plugin_insn_vaddr(instruction);
    Site& site = sites[address];
    site.address = address;
    qemu_plugin_register_vcpu_insn_exec_cb(instruction, execute, 0, &site);
  }
}

void finish() {
  std::FILE* counts_file = std::fopen("truth.counts", "wb");
  for (const auto& [address, site] : sites) {
    if (site.count == 0) continue;
    put(counts_file, address);
    put(counts_file, site.count);
  }
  std::fclose(counts_file);
  std::fflush(nullptr);
}

}  // namespace

extern "C" {

int qemu_plugin_version = QEMU_PLUGIN_API_VERSION;

int qemu_plugin_install(uint64_t id, const void* /*info*/, int count, char** arguments) {
  for (int i = 0; i < count; ++i) {
    const std::string_view argument = arguments[i];
    const uint64_t value = std::strtoull(arguments[i] + argument.find('=') + 1, nullptr, 0);
    if (argument.starts_with("from=")) {
      sites[value].starts = true;
      counting = false;
    }
    if (argument.starts_with("to=")) sites[value].pauses = true;
    if (argument.starts_with("watch=")) sites[value].watched = true;
    if (argument.starts_with("trace=")) tracing = true;
  }
  trace_file = std::fopen("truth.trace", "wb");
  visits_file = std::fopen("truth.visits", "wb");
  register_callbacks<translate, finish>(id);
  return trace_file == nullptr || visits_file == nullptr ? 1 : 0;
}
}
