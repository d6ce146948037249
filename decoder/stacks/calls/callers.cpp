#include "stacks/calls/callers.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "stacks/runtime_names.h"
#include "symbols/disassembler.h"
#include "symbols/patches.h"

namespace tickprof {
namespace {

using symbols::Architecture;
using Kind = symbols::Instruction::Kind;

std::int64_t with_sign(std::uint32_t value, int bits) {
  return static_cast<std::int32_t>(value << (32 - bits)) >> (32 - bits);
}

/// How far the call or jump that these words would be leads, or 0. To try each position takes
/// milliseconds where the disassembler would take seconds, and a false one hardly ever leads to the
/// start of a function.
std::int64_t distance(Architecture architecture, bool thumb, std::uint64_t address,
                      std::uint32_t word, std::uint32_t next) {
  const auto bits = [&](int from, int count, int to = 0) {
    return (word >> from & ((1U << count) - 1)) << to;
  };
  const bool is_blx = architecture == Architecture::kArm && (word & 0xD001F800) == 0xC000F000;
  if (thumb && (is_blx || (word & 0x9000F800) == 0x9000F000)) {  // blx, bl, b.w
    const std::uint32_t flips = bits(10, 1) != 0 ? 0 : 3U << 22;
    return (is_blx && address % 4 != 0 ? 2 : 4) +
           with_sign((bits(10, 1, 24) | bits(29, 1, 23) | bits(27, 1, 22) | bits(0, 10, 12) |
                      bits(16, 11, 1)) ^
                         flips,
                     25);
  }
  if (architecture == Architecture::kArm && !thumb && bits(25, 3) == 5) {  // b, bl, blx
    return 8 + with_sign(bits(0, 24, 2) | (bits(28, 4) == 15 ? bits(24, 1, 1) : 0), 26);
  }
  if (architecture == Architecture::kAArch64 && bits(26, 5) == 5) {  // b, bl
    return with_sign(bits(0, 26, 2), 28);
  }
  if (architecture == Architecture::kRiscV32 || architecture == Architecture::kRiscV64) {
    if (bits(0, 7) == 0x6F) {  // jal
      return with_sign(bits(31, 1, 20) | bits(21, 10, 1) | bits(20, 1, 11) | bits(12, 8, 12), 21);
    }
    if (bits(0, 7) == 0x17 && (next & 0x707F) == 0x67) {  // auipc, jalr
      return with_sign(bits(12, 20, 12), 32) + with_sign(next >> 20, 12);
    }
    if ((word & 0x6003) == 0x2001) {  // c.j, c.jal
      return with_sign(bits(12, 1, 11) | bits(11, 1, 4) | bits(9, 2, 8) | bits(8, 1, 10) |
                           bits(7, 1, 6) | bits(6, 1, 7) | bits(3, 3, 1) | bits(2, 1, 5),
                       12);
    }
  }
  if (architecture == Architecture::kX86_64 && bits(1, 7) == 0x74) {  // call, jmp
    return 5 + with_sign(word >> 8 | next << 24, 32);
  }
  return 0;
}

template <typename Visit>
void find_callees(const symbols::Image& image, const symbols::Symbol& function,
                  const Visit& visit) {
  const Architecture architecture = image.architecture();
  const bool thumb = function.thumb || architecture == Architecture::kArmM;
  if (function.name == "tickprof_thunks") return;
  const std::span<const std::uint8_t> held = image.bytes_at(function.address);
  const std::span<const std::uint8_t> own =
      held.first(std::min<std::size_t>(held.size(), function.size + 8));
  std::vector<std::uint8_t> code(own.begin(), own.end());
  image.patches().restore(function.address, code);
  // Half an instruction of RISC-V too often looks like a short jump. Its code holds no data.
  const auto step = [&](std::size_t at) -> std::size_t {
    const bool is_riscv =
        architecture == Architecture::kRiscV32 || architecture == Architecture::kRiscV64;
    return architecture == Architecture::kX86_64 ? 1 : is_riscv && (code[at] & 3) == 3 ? 4 : 2;
  };
  for (std::size_t at = 0; at < std::min<std::size_t>(function.size, code.size()); at += step(at)) {
    std::array<std::uint32_t, 2> words{};
    std::memcpy(words.data(), &code[at], std::min(sizeof words, code.size() - at));
    if (const std::int64_t far =
            distance(architecture, thumb, function.address + at, words[0], words[1]);
        far != 0) {
      const std::uint64_t target = function.address + at + static_cast<std::uint64_t>(far);
      const symbols::Symbol* callee = image.function_at(target);
      if (callee != nullptr && callee->address == target) {
        visit(*callee);
      }
    }
  }
}

bool any_instruction(const symbols::Image& image, std::span<const symbols::Symbol* const> functions,
                     bool (*test)(const symbols::Symbol&, const symbols::Instruction&)) {
  if (image.architecture() == Architecture::kOther) {
    return true;
  }
  const symbols::Disassembler disassembler(image);
  return std::any_of(functions.begin(), functions.end(), [&](const symbols::Symbol* function) {
    const std::vector<symbols::Instruction> all = disassembler.instructions(*function);
    return std::any_of(all.begin(), all.end(),
                       [&](const auto& each) { return test(*function, each); });
  });
}

}  // namespace

Callers::Callers(const symbols::Image& image) : image_(image) {
  for (const symbols::Symbol& function : image.functions()) {
    Node& own = nodes_[function.name];
    own.parts.push_back(&function);
    const std::uint32_t traits = image.patches().traits_of(function.address);
    own.is_timed |= (traits & (symbols::Patches::kReached | symbols::Patches::kCounted)) ==
                    symbols::Patches::kReached;
    find_callees(image, function, [&](const symbols::Symbol& callee) {
      // A veneer's name holds that of its destination.
      own.is_timed = own.is_timed || callee.name.find("__cyg_profile_func") != std::string::npos;
      own.callees.emplace_back(callee.name);
      nodes_[callee.name].callers.emplace_back(function.name);
    });
    if (function.name.starts_with("tickprof_start")) {
      starters_.insert(function.name);
    }
  }
  around_recording_ = closure("tickprof_stop", &Node::callers, true);
  for (const std::string_view starter : starters_) {
    around_recording_.merge(closure(starter, &Node::callers, true));
  }
}

const Callers::Node& Callers::node(std::string_view function) const {
  static const Node kNone;
  const auto found = nodes_.find(function);
  return found != nodes_.end() ? found->second : kNone;
}

Callers::Names Callers::closure(std::string_view function, Edges edges, bool through_timed) const {
  Names found;
  for (std::vector work{function}; !work.empty();) {
    const Node& from = node(work.back());
    work.pop_back();
    for (const std::string_view name : from.*edges) {
      const bool ends = name == "main" || (!through_timed && is_timed(name)) ||
                        (edges == &Node::callees && is_runtime(name));
      if (found.insert(name).second && !ends) {
        work.push_back(name);
      }
    }
  }
  return found;
}

const Callers::Names& Callers::reach(std::string_view function, Edges edges,
                                     std::map<std::string_view, Names>& known) const {
  static const Names kNone;
  const auto own = nodes_.find(function);
  if (own == nodes_.end()) {
    return kNone;
  }
  const auto [entry, is_new] = known.try_emplace(own->first);
  if (is_new) {
    entry->second = closure(function, edges, false);
  }
  return entry->second;
}

bool Callers::lasts(std::string_view function) {
  const auto own = nodes_.find(function);
  if (own == nodes_.end() || function == "main" || around_recording_.contains(function)) {
    return own != nodes_.end();
  }
  if (!own->second.lasts) {
    own->second.lasts = !any_instruction(image_, own->second.parts, [](auto& in, auto& each) {
      return each.kind == Kind::kReturn ||
             (each.kind == Kind::kBranch && each.target - in.address >= in.size);
    });
  }
  return *own->second.lasts;
}

bool Callers::may_recurse(std::string_view function) const {
  Names names = closure(function, &Node::callees, true);
  names.insert(function);
  std::erase_if(names, is_runtime);
  std::vector<const symbols::Symbol*> code;
  for (const std::string_view name : names) {
    // Any cycle counts, since the function may be inlined into it.
    if (name == "main" || closure(name, &Node::callees, true).contains(name)) {
      return true;
    }
    code.insert(code.end(), node(name).parts.begin(), node(name).parts.end());
  }
  return code.empty() || any_instruction(image_, code, [](auto& /*in*/, auto& each) {
           return each.kind == Kind::kIndirectCall || each.kind == Kind::kIndirectBranch;
         });
}

/// Where the time of its callers is counted: code without probes counts as its own caller's.
Callers::Names Callers::owners(std::string_view function) {
  Names names = above(function);
  std::erase_if(names, [&](std::string_view name) {
    return !is_timed(name) && name != "main" && !node(name).callers.empty();
  });
  return names;
}

const symbols::Symbol* Callers::open_around(const Names& callees, const Names& returned,
                                            bool may_have_started_recording) {
  std::optional<Names> common;
  for (const std::string_view callee : callees) {
    // One that is inlined, or called through a pointer, shows nothing.
    if (Names names = owners(callee); !names.empty()) {
      std::erase_if(names,
                    [&](std::string_view name) { return common && !common->contains(name); });
      common = std::move(names);
    }
  }
  Names starting;
  for (const std::string_view starter : may_have_started_recording ? starters_ : Names()) {
    starting.merge(owners(starter));
  }
  // A function with neither probes nor callers may be a handler, which has long returned.
  std::erase_if(starting, [&](std::string_view name) { return name != "main" && !is_timed(name); });
  Names candidates = common.value_or(starting);
  std::erase_if(candidates,
                [&](std::string_view name) { return returned.contains(name) || !lasts(name); });
  if (candidates.size() > 1) {
    std::erase_if(candidates, [&](std::string_view name) { return !starting.contains(name); });
  }
  return candidates.size() == 1 ? node(*candidates.begin()).parts.front() : nullptr;
}

}  // namespace tickprof
