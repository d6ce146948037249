#include "reader/log/probe_sites.h"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickprof {
namespace {

using symbols::Instruction;
using Kind = Instruction::Kind;
using Code = std::span<const Instruction>;

/// No compiler's prologue or epilogue is longer.
constexpr int kMostInstructions = 48;

std::uint64_t address_of(const symbols::Image& image, std::string_view name) {
  const auto symbol = image.find_symbol(name);
  return symbol ? symbol->address & ~std::uint64_t{1} : 1;
}

bool leads_to(const Instruction& each, std::uint64_t hook) {
  return (each.kind == Kind::kCall || each.kind == Kind::kBranch) && each.destination == hook;
}

Work work_of(const Instruction& each) {
  const std::string_view text = each.text;
  const std::size_t list = text.find('{');
  if (list == std::string_view::npos) {
    return {1, 0};
  }
  const auto registers = static_cast<double>(std::ranges::count(text.substr(list), ',') + 1);
  return {1, text[list + 1] == 'd' ? 2 * registers : registers};
}

/// From one register to another, as is needed to keep an argument or a result across a hook.
bool is_copy(const Instruction& each) {
  const std::string_view text = each.text;
  const auto has = [&](std::string_view part) { return text.find(part) != std::string_view::npos; };
  constexpr std::array kMoves{"mov", "mv", "vmov", "fmov", "fmv"};
  return std::ranges::any_of(kMoves, [&](const char* move) { return text.starts_with(move); }) &&
         !has("#") && !has("sp");
}

std::string_view operand(const Instruction& each, int index) {
  std::string_view rest = each.text;
  for (; index >= 0; --index) {
    rest.remove_prefix(std::min(rest.find_first_of(" \t,"), rest.size()));
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t,"), rest.size()));
  }
  return rest.substr(0, rest.find(','));
}

/// What sets the arguments of the hook that follows `code`, also by way of another register.
std::vector<const Instruction*> arguments_in(Code code) {
  std::vector<const Instruction*> found;
  for (const int argument : {0, 1}) {
    std::string_view wanted;
    for (auto at = code.rbegin(); at != code.rend() && at->kind == Kind::kOther; ++at) {
      const std::string_view text = at->text;
      if (wanted.empty() ? at->sets_argument != argument
                         : operand(*at, 0) != wanted || text.starts_with("s")) {
        continue;
      }
      found.push_back(&*at);
      // These complete an address whose other half was set earlier.
      const bool goes_on = text.starts_with("movt") || text.starts_with("add");
      if (!goes_on && !is_copy(*at)) {
        break;
      }
      wanted = operand(*at, goes_on ? 0 : 1);
    }
  }
  return found;
}

/// Adds what runs from `at` up to the return, `times` over. False if that is not always the same.
bool add_epilogue(Code code, Code::iterator at, double times, ProbeSites& sites) {
  for (int count = 0; count < kMostInstructions && at != code.end() && !at->conditional; ++count) {
    sites.epilogue.add(work_of(*at), times);
    if (at->kind == Kind::kBranch) {
      at = std::ranges::find(code, at->target, &Instruction::address);
      continue;
    }
    sites.own_epilogue.add(work_of(*at), is_copy(*at) ? 0 : times);
    if (at->kind != Kind::kOther) {
      return at->kind == Kind::kReturn;
    }
    ++at;
  }
  return false;
}

/// A leaf has the frame of an empty function only for its probes' sake, but must still return.
void take_least_frame(ProbeSites& sites, const ProbeSites& least) {
  Work& own = sites.own_prologue;
  own.add(least.own_prologue, -1);
  own = {std::max(own.instructions, 0.0), std::max(own.words, 0.0)};
  sites.own_epilogue.add(least.own_epilogue, -1);
  sites.own_epilogue.add({1, 0});
}

const symbols::Symbol* subject(const symbols::Image& image, const std::string& kind) {
  const std::string name = "tickprof::detail::" + kind + "_subject(void*)";
  const auto found = std::ranges::find(image.functions(), name, &symbols::Symbol::name);
  return found != image.functions().end() ? &*found : nullptr;
}

/// For a function with no branch.
Work work_besides_calls(Code code) {
  Work sum;
  for (const Instruction& each : code) {
    sum.add(work_of(each), each.kind != Kind::kCall ? 1 : 0);
    if (each.kind == Kind::kReturn) {
      break;
    }
  }
  return sum;
}

}  // namespace

ProbeSiteFinder::ProbeSiteFinder(const symbols::Image& image)
    : image_(image),
      disassembler_(image),
      entry_hook_(address_of(image, "__cyg_profile_func_enter")),
      exit_hook_(address_of(image, "__cyg_profile_func_exit")) {
  const symbols::Symbol* plain = subject(image, "plain");
  const symbols::Symbol* probed = subject(image, "probed");
  if (plain != nullptr && probed != nullptr) {
    measured_ = work_besides_calls(disassembler_.instructions(*probed));
    measured_->add(work_besides_calls(disassembler_.instructions(*plain)), -1);
    least_ = read(*probed);
  }
}

std::optional<ProbeSites> ProbeSiteFinder::sites_of(std::uint64_t address) {
  const symbols::Symbol* function = image_.function_at(address);
  if (function == nullptr || function->address != address) {
    return std::nullopt;
  }
  const auto found = known_.find(address);
  return found != known_.end() ? found->second : known_[address] = read(*function);
}

std::optional<ProbeSites> ProbeSiteFinder::read(const symbols::Symbol& function) const {
  const std::vector<Instruction> all = disassembler_.instructions(function);
  const Code code = all;
  const auto entry =
      std::ranges::find_if(code, [](const Instruction& each) { return each.kind != Kind::kOther; });
  if (entry == code.end() || !leads_to(*entry, entry_hook_) ||
      entry - code.begin() > kMostInstructions) {
    return std::nullopt;
  }

  ProbeSites sites;
  const std::vector<const Instruction*> arguments = arguments_in({code.begin(), entry});
  for (const Instruction& each : Code(code.begin(), entry)) {
    const bool is_own = !is_copy(each) && std::ranges::find(arguments, &each) == arguments.end();
    sites.prologue.add(work_of(each));
    sites.own_prologue.add(work_of(each), is_own ? 1 : 0);
  }

  const auto is_exit = [&](const Instruction& each) { return leads_to(each, exit_hook_); };
  const auto exits = static_cast<double>(std::ranges::count_if(code, is_exit));
  bool is_leaf = true;
  for (auto at = entry + 1; at != code.end(); ++at) {
    if (!is_exit(*at)) {
      is_leaf = is_leaf && at->kind != Kind::kCall && at->kind != Kind::kIndirectCall;
      continue;
    }
    for (const Instruction* each : arguments_in({code.begin(), at})) {
      sites.exit_argument.add(work_of(*each), 1 / exits);
    }
    if (at->kind == Kind::kCall && !add_epilogue(code, at + 1, 1 / exits, sites)) {
      return std::nullopt;
    }
  }
  if (is_leaf && least_) {
    take_least_frame(sites, *least_);
  }
  return sites;
}

}  // namespace tickprof
