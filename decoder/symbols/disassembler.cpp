#include "symbols/disassembler.h"

#include <fmt/core.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "symbols/falls_through.h"
#include "symbols/operation.h"
#include "symbols/patches.h"

namespace tickprof::symbols {
namespace {

using Kind = Instruction::Kind;
using Context = std::unique_ptr<void, decltype(&LLVMDisasmDispose)>;

Context open_context(const char* triple, const char* features) {
  Context context(LLVMCreateDisasmCPUFeatures(triple, "", features, nullptr, 0, nullptr, nullptr),
                  LLVMDisasmDispose);
  if (!context) throw Error(fmt::format("this build's LLVM has no disassembler for {}", triple));
  return context;
}

#define TICKPROF_LOAD_TARGET(name)    \
  LLVMInitialize##name##TargetInfo(); \
  LLVMInitialize##name##TargetMC();   \
  LLVMInitialize##name##Disassembler()

/// Each instruction set is opened with its common extensions, whichever the chip has.
Context open_context(const Image& image, bool thumb) {
  constexpr const char* kRiscVFeatures = "+m,+a,+f,+d,+c,+zba,+zbb,+zbs";
  switch (image.architecture()) {
    case Architecture::kArmM:
      TICKPROF_LOAD_TARGET(ARM);
      return open_context("thumbv8.1m.main", "+dsp,+fp-armv8,+mve.fp,+8msecext");
    case Architecture::kArm:
      TICKPROF_LOAD_TARGET(ARM);
      return open_context(thumb ? "thumbv8a" : "armv8a", "+neon,+fp-armv8,+crypto,+crc");
    case Architecture::kAArch64:
      TICKPROF_LOAD_TARGET(AArch64);
      return open_context("aarch64", "+v8.5a,+crypto");
    case Architecture::kRiscV32:
      TICKPROF_LOAD_TARGET(RISCV);
      return open_context("riscv32", kRiscVFeatures);
    case Architecture::kRiscV64:
      TICKPROF_LOAD_TARGET(RISCV);
      return open_context("riscv64", kRiscVFeatures);
    case Architecture::kX86_64:
      TICKPROF_LOAD_TARGET(X86);
      return open_context("x86_64", "");
    case Architecture::kOther:
      break;
  }
  throw Error(fmt::format(
      "cannot read the machine code of {}\ntickprof disassembles Arm, AArch64, RISC-V and x86-64.",
      image.path()));
}

/// How far to step over an instruction that LLVM does not know, such as a vendor's extension.
std::size_t encoded_size(Architecture architecture, bool thumb,
                         std::span<const std::uint8_t> bytes) {
  if (architecture == Architecture::kX86_64) return 1;
  if (architecture == Architecture::kRiscV32 || architecture == Architecture::kRiscV64) {
    return (bytes[0] & 3) == 3 ? 4 : 2;
  }
  return thumb && bytes.size() > 1 && bytes[1] < 0xe8 ? 2 : 4;
}

/// The registers that hold the same constant on every path to an instruction.
struct Constants {
  RegisterSet known;
  std::array<std::uint64_t, kRegisterCount> values{};

  std::optional<std::uint64_t> evaluate(const Expression& expression) const {
    if (expression.base == kNoRegister) return expression.addend;
    if (!known[expression.base]) return std::nullopt;
    return (values[expression.base] & expression.mask) + expression.addend;
  }

  void apply(const Operation& operation) {
    known &= ~operation.clobbered;
    if (operation.result == kNoRegister) return;
    const auto value = evaluate(operation.value);
    known[operation.result] = value.has_value();
    values[operation.result] = value.value_or(0);
  }

  /// Keeps what `other` agrees with, and says whether anything was lost.
  bool meet(const Constants& other) {
    const RegisterSet before = known;
    known &= other.known;
    for (int i = 0; i < kRegisterCount; ++i) known[i] = known[i] && values[i] == other.values[i];
    return known != before;
  }
};

/// Constant propagation over a function's control flow: the state before each operation. Code that
/// no direct branch reaches (a switch's cases, a landing pad) starts with nothing known.
std::vector<Constants> propagate_constants(const std::vector<Operation>& operations) {
  std::vector<Constants> before(operations.size());
  std::vector<bool> reached(operations.size());
  std::set<std::size_t> pending;
  const auto flow = [&](std::size_t to, const Constants& state) {
    if (to >= operations.size() || (reached[to] && !before[to].meet(state))) return;
    if (!reached[to]) before[to] = state;
    reached[to] = true;
    pending.insert(to);
  };
  for (std::size_t root = 0; root < operations.size(); ++root) {
    const std::string& text = operations[root].instruction.text;
    const bool is_padding = root != 0 && text.starts_with("nop");
    if (!reached[root] && !is_padding) flow(root, {});
    while (!pending.empty()) {
      const std::size_t at = pending.extract(pending.begin()).value();
      const Instruction& instruction = operations[at].instruction;
      Constants state = before[at];
      state.apply(operations[at]);
      if (falls_through(instruction)) flow(at + 1, state);
      if (instruction.kind != Kind::kBranch) continue;
      const auto target = std::partition_point(
          operations.begin(), operations.end(),
          [&](const Operation& o) { return o.instruction.address < instruction.target; });
      if (target != operations.end() && target->instruction.address == instruction.target) {
        flow(target - operations.begin(), state);
      }
    }
  }
  return before;
}

/// The linkage name that a veneer's own name holds; empty for any other function.
std::string_view name_behind_veneer(std::string_view name) {
  if (!name.starts_with("__")) return {};
  name.remove_prefix(2);
  for (const std::string_view suffix : {"_veneer", "_from_thumb", "_from_arm"}) {
    if (name.ends_with(suffix)) return name.substr(0, name.size() - suffix.size());
  }
  const std::size_t underscore = name.find('_');
  const bool is_thunk =
      underscore != std::string_view::npos && name.substr(0, underscore).ends_with("Thunk");
  return is_thunk ? name.substr(underscore + 1) : std::string_view();
}

}  // namespace

class Disassembler::Reader {
 public:
  Reader(const Image& image, Code code)
      : image_(image),
        code_(code),
        contexts_{open_context(image, false), open_context(image, true)} {}

  std::vector<Instruction> read(const Symbol& function) const {
    if (code_ == Code::kAsLinked &&
        (function.name == "tickprof_thunks" || function.name == "tickprof_ram_thunks"))
      return {};
    std::vector<Operation> operations;
    for (const CodeRange& range : image_.code_ranges(function)) decode(range, operations);
    const std::vector<Constants> constants = propagate_constants(operations);

    const int first = first_argument_register(image_.architecture());
    std::vector<Instruction> instructions;
    instructions.reserve(operations.size());
    for (std::size_t i = 0; i < operations.size(); ++i) {
      Instruction& instruction = instructions.emplace_back(std::move(operations[i].instruction));
      const int count = static_cast<int>(instruction.arguments.size());
      const int written = operations[i].result - first;
      if (written >= 0 && written < count)
        instruction.sets_argument = static_cast<std::int8_t>(written);
      if (instruction.kind == Kind::kOther || instruction.kind == Kind::kReturn) continue;
      const std::optional<Expression>& jump = operations[i].jump;
      if (const auto target = jump ? constants[i].evaluate(*jump) : std::nullopt) {
        instruction.kind = instruction.kind == Kind::kIndirectCall ? Kind::kCall : Kind::kBranch;
        instruction.target = *target & ~std::uint64_t{1};
      }
      instruction.target = wrap(instruction.target);
      instruction.destination = instruction.target;
      for (int n = 0; n < count; ++n) {
        if (const auto value = constants[i].evaluate({first + n}))
          instruction.arguments[n] = wrap(*value);
      }
    }
    return instructions;
  }

  std::uint64_t through_veneer(std::uint64_t target) const {
    const Symbol* veneer = image_.function_at(target);
    if (veneer == nullptr || !is_veneer(*veneer)) return target;
    // The code is asked first, since static functions can share the name.
    for (const Instruction& instruction : read(*veneer)) {
      if (instruction.kind == Kind::kBranch && image_.function_at(instruction.target) != veneer) {
        return instruction.target;
      }
    }
    const auto named = image_.find_symbol(name_behind_veneer(veneer->linkage_name));
    return named ? named->address : target;
  }

 private:
  std::uint64_t wrap(std::uint64_t address) const {
    return image_.pointer_size() == 4 ? address & 0xffffffff : address;
  }

  void decode(const CodeRange& range, std::vector<Operation>& operations) const {
    const auto held = image_.bytes_at(range.address);
    std::vector<std::uint8_t> code(held.begin(), held.begin() + std::min(held.size(), range.size));
    if (code_ == Code::kAsLinked) image_.patches().restore(range.address, code);
    for (std::size_t at = 0; at < code.size();) {
      const std::span<std::uint8_t> rest = std::span(code).subspan(at);
      std::array<char, 160> printed{};
      std::size_t size =
          LLVMDisasmInstruction(contexts_[range.thumb ? 1 : 0].get(), rest.data(), rest.size(),
                                range.address + at, printed.data(), printed.size());
      if (size == 0) size = encoded_size(image_.architecture(), range.thumb, rest);
      std::string text(printed.data());
      std::replace(text.begin(), text.end(), '\t', ' ');
      text.erase(0, text.find_first_not_of(' '));
      operations.push_back(interpret({.address = range.address + at,
                                      .size = static_cast<std::uint8_t>(size),
                                      .text = std::move(text)},
                                     image_, range.thumb));
      at += size;
    }
  }

  const Image& image_;
  Code code_;
  std::array<Context, 2> contexts_;  ///< The second reads Thumb.
};

Disassembler::Disassembler(const Image& image, Code code)
    : reader_(std::make_unique<Reader>(image, code)) {}
Disassembler::~Disassembler() = default;

std::vector<Instruction> Disassembler::instructions(const Symbol& function) const {
  std::vector<Instruction> instructions = reader_->read(function);
  for (Instruction& instruction : instructions) {
    const bool is_direct = instruction.kind == Kind::kCall || instruction.kind == Kind::kBranch;
    if (is_direct && instruction.target - function.address >= function.size) {
      instruction.destination = reader_->through_veneer(instruction.target);
    }
  }
  return instructions;
}

bool Disassembler::is_veneer(const Symbol& function) {
  return !name_behind_veneer(function.linkage_name).empty();
}

}  // namespace tickprof::symbols
