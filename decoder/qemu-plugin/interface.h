/// The part of QEMU's plugin interface that tickprof uses, in QEMU_PLUGIN_API_VERSION.
/// Distributions ship no header for it.
#pragma once

#include <cstddef>
#include <cstdint>

extern "C" {
struct Block;
struct Instruction;
#if QEMU_PLUGIN_API_VERSION >= 7
void qemu_plugin_register_vcpu_tb_trans_cb(std::uint64_t id, void (*)(Block*, void*), void*);
void qemu_plugin_register_atexit_cb(std::uint64_t id, void (*)(void*), void*);
#else
void qemu_plugin_register_vcpu_tb_trans_cb(std::uint64_t id, void (*)(std::uint64_t, Block*));
void qemu_plugin_register_atexit_cb(std::uint64_t id, void (*)(std::uint64_t, void*), void*);
#endif
void qemu_plugin_register_vcpu_insn_exec_cb(Instruction*, void (*)(unsigned, void*), int flags,
                                            void*);
std::size_t qemu_plugin_tb_n_insns(const Block*);
Instruction* qemu_plugin_tb_get_insn(const Block*, std::size_t index);
std::uint64_t qemu_plugin_insn_vaddr(const Instruction*);
std::size_t qemu_plugin_insn_size(const Instruction*);
}

template <void (*translate)(Block*), void (*finish)()>
void register_callbacks(std::uint64_t id) {
#if QEMU_PLUGIN_API_VERSION >= 7
  qemu_plugin_register_vcpu_tb_trans_cb(
      id, [](Block* block, void*) { translate(block); }, nullptr);
  qemu_plugin_register_atexit_cb(
      id, [](void*) { finish(); }, nullptr);
#else
  qemu_plugin_register_vcpu_tb_trans_cb(id, [](std::uint64_t, Block* block) { translate(block); });
  qemu_plugin_register_atexit_cb(
      id, [](std::uint64_t, void*) { finish(); }, nullptr);
#endif
}
