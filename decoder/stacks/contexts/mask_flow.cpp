#include "stacks/contexts/mask_flow.h"

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include "stacks/runtime_names.h"
#include "stacks/waits/instruction_text.h"
#include "symbols/exception_return.h"
#include "symbols/falls_through.h"

namespace tickprof {
namespace {

using symbols::Instruction;
using Kind = Instruction::Kind;
using Code = std::span<const Instruction>;

/// Of calls that are followed.
constexpr unsigned kMostDepth = 200;
/// The mask's bit: I in the CPSR and in DAIF, and MIE in mstatus.
constexpr std::uint64_t kArmBit = 0x80;
constexpr std::uint64_t kRiscVBit = 8;

std::optional<std::uint64_t> number_in(const std::string& word) {
  char* end = nullptr;
  const std::uint64_t value = std::strtoull(word.c_str(), &end, 0);
  return word == "xzr" || word == "zero" ? 0 : *end == '\0' ? std::optional(value) : std::nullopt;
}

/// Whether `bit` is set in the operand, if that is a number or the code just before settles it.
std::optional<bool> has_bit(const std::string& operand, std::uint64_t bit, Code before) {
  constexpr std::size_t kFarthest = 8;
  if (const auto number = number_in(operand)) return (*number & bit) != 0;
  before = before.last(std::min(before.size(), kFarthest));
  for (auto each = before.rbegin(); each != before.rend() && each->kind == Kind::kOther; ++each) {
    const InstructionText text(each->text);
    if (std::ranges::count(text.results(), operand) == 0) continue;
    const std::optional<std::uint64_t> number = number_in(text.words().back());
    if (!number) break;
    const bool is_set = (*number & bit) != 0;
    const auto is = [&](std::string_view start) { return text.mnemonic().starts_with(start); };
    if (is("li") || is("lui") || (is("mov") && !is("movt") && !is("movk"))) {
      return is_set && !is("lui");
    }
    if (is("or") && is_set) return true;
    if ((is("bic") && is_set) || (is("and") && !is_set)) return false;
  }
  return std::nullopt;
}

/// Nuclei's cores unmask and call the next handler with a write to their CSR `jalmnxti`, 0x7ED.
bool calls_next_handler(const Instruction& instruction) {
  return instruction.text.starts_with("csrrw ra, 2029,");
}

MaskStates set_on_arm(const InstructionText& text, Code before, MaskStates usual) {
  const std::string& target = text.words().front();
  if (text.mnemonic() == "cpsid" || text.mnemonic() == "cpsie") {
    return target.find('i') == target.npos ? 0 : text.mnemonic() == "cpsid" ? kMasked : kUnmasked;
  }
  if (text.mnemonic() != "msr") return 0;
  if (target == "DAIFSet" || target == "DAIFClr") {
    return has_bit(text.words().back(), 2, {}) != true ? 0
           : target == "DAIFSet"                       ? kMasked
                                                       : kUnmasked;
  }
  if (target != "DAIF" && !(target.starts_with("CPSR_") && target.find('c') != target.npos)) {
    return 0;
  }
  const std::optional<bool> masks = has_bit(text.words().back(), kArmBit, before);
  return !masks ? usual : *masks ? kMasked : kUnmasked;
}

MaskStates set_on_riscv(const InstructionText& text, Code before, MaskStates usual) {
  const InstructionText::Words words = text.words();
  // A write to the CLIC's `mnxti`, 0x345, goes to mstatus.
  if (words.size() < 2 || (words.rbegin()[1] != "mstatus" && words.rbegin()[1] != "837")) return 0;
  const std::string& name = text.mnemonic();
  const char operation = name.ends_with('i') ? name.rbegin()[1] : name.back();
  const std::optional<bool> is_set = has_bit(words.back(), kRiscVBit, before);
  if (operation == 'c') return is_set != false ? kMasked : 0;
  if (!is_set) return usual;
  return *is_set ? kUnmasked : operation == 'w' ? kMasked : 0;
}

/// The state that the last instruction of `code` gives the mask, or 0 if it leaves it alone.
MaskStates set_by(Code code, MaskStates usual) {
  const Instruction& instruction = code.back();
  const auto is = [&](std::string_view start) { return instruction.text.starts_with(start); };
  if (!is("csr") && !is("msr") && !is("cps")) return 0;
  if (calls_next_handler(instruction)) return kUnmasked;
  const InstructionText text(instruction.text);
  if (text.words().empty()) return 0;
  return (is("csr") ? set_on_riscv : set_on_arm)(text, code.first(code.size() - 1), usual);
}

}  // namespace

MaskStates MaskFlow::Outcome::at_any_pointer_call() const {
  MaskStates all = 0;
  for (const auto& [function, states] : at_pointer_calls) all |= states;
  return all;
}

bool MaskFlow::calls_by_pointer(const Instruction& instruction) {
  return instruction.kind == Kind::kIndirectCall || instruction.kind == Kind::kIndirectBranch ||
         calls_next_handler(instruction);
}

void MaskFlow::let_pointers_mask() {
  after_pointer_calls_ = kMasked;
  known_.clear();
}

const MaskFlow::Outcome& MaskFlow::of(const symbols::Symbol& function, MaskStates state) {
  // Until it is known, a function that calls itself changes nothing by that.
  const auto [known, is_new] = known_.try_emplace({&function, state}, Outcome{.at_return = state});
  if (is_new) {
    ++depth_;
    known->second = follow(function, state);
    --depth_;
  }
  return known->second;
}

/// Returns the states in which the call can come back.
MaskStates MaskFlow::call(const Instruction& instruction, MaskStates state, Outcome& outcome) {
  const symbols::Symbol* callee = image_.function_at(instruction.destination);
  if (callee == nullptr || depth_ >= kMostDepth) {
    outcome.anywhere = outcome.at_other_entries = kMaskedOrNot;
    return kMaskedOrNot;
  }
  const std::string_view name = callee->name;
  if (name == "tickprof_interrupt_enter" || name == "main") return 0;
  if (is_runtime(name)) {
    const bool is_other = name == "__cyg_profile_func_enter" || name.starts_with("tickprof_drain");
    outcome.at_other_entries |= is_other ? state : 0;
    outcome.at_named_entries |= name.starts_with("tickprof_counted_enter") ? state : 0;
    return state;
  }
  const Outcome& inner = of(*callee, state);
  const bool is_timed = code_.is_timed(name);
  outcome.at_named_entries |= is_timed ? state : 0;
  // The callers' graph does not show where a veneer leads.
  outcome.at_other_entries |= instruction.target != instruction.destination ? state : 0;
  // One that was open from the start has no frame of its own.
  if (!is_timed || code_.lasts(name)) {
    outcome.anywhere |= inner.anywhere;
    outcome.at_named_entries |= inner.at_named_entries;
    outcome.at_other_entries |= inner.at_other_entries;
    for (const auto& [each, states] : inner.at_pointer_calls) {
      outcome.at_pointer_calls[each] |= states;
    }
  }
  return inner.at_return;
}

MaskFlow::Outcome MaskFlow::follow(const symbols::Symbol& function, MaskStates state) {
  const std::vector<Instruction> code = disassembler_.instructions(function);
  Outcome outcome;
  std::vector<MaskStates> reached(code.size());
  std::vector<std::pair<std::size_t, MaskStates>> open;
  const auto go_to = [&](std::size_t at, MaskStates states) {
    for (const MaskStates each : {kMasked, kUnmasked}) {
      if (at < code.size() && (states & ~reached[at] & each) != 0) {
        reached[at] |= each;
        open.emplace_back(at, each);
      }
    }
  };

  // What a jump table or a vector leads to: all code that nothing falls or branches into.
  std::vector<bool> is_root(code.size(), false);
  const auto index_of = [&](std::uint64_t address) -> std::size_t {
    return std::ranges::lower_bound(code, address, {}, &Instruction::address) - code.begin();
  };
  const auto stays_inside = [&](const Instruction& each) {
    return each.kind == Kind::kBranch && each.target - function.address < function.size;
  };
  for (std::size_t at = 1; at < code.size(); ++at) is_root[at] = !falls_through(code[at - 1]);
  for (const Instruction& each : code) {
    if (const std::size_t to = index_of(each.target); stays_inside(each) && to < code.size()) {
      is_root[to] = false;
    }
  }
  MaskStates at_roots = 0;
  const auto go_to_roots = [&](MaskStates each) {
    if ((std::exchange(at_roots, at_roots | each) & each) != 0) return;
    for (std::size_t at = 0; at < code.size(); ++at) go_to(at, is_root[at] ? each : 0);
  };

  go_to(0, state);
  if (std::ranges::any_of(code, symbols::returns_from_exception)) go_to_roots(state);
  while (!open.empty()) {
    const auto [at, before] = open.back();
    open.pop_back();
    const Instruction& each = code[at];
    const MaskStates set = set_by(Code(code).first(at + 1), usual_);
    MaskStates after = set != 0 ? set : before;
    outcome.anywhere |= after;
    if (calls_by_pointer(each)) {
      outcome.at_pointer_calls[&function] |= after;
      if (each.kind == Kind::kIndirectBranch) go_to_roots(after);
      after |= after_pointer_calls_;
    } else if (stays_inside(each)) {
      go_to(index_of(each.target), after);
    } else if (each.kind == Kind::kCall || each.kind == Kind::kBranch) {
      after = call(each, before, outcome);
    }
    const bool goes_on =
        each.kind == Kind::kOther || each.kind == Kind::kCall || each.kind == Kind::kIndirectCall;
    if (!goes_on && !stays_inside(each) && !symbols::returns_from_exception(each)) {
      outcome.at_return |= after;
    }
    go_to(at + 1, (goes_on ? after : 0) | (each.conditional ? before : 0));
  }
  return outcome;
}

}  // namespace tickprof
