#include "check/unsafe_probes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

#include "base/error.h"
#include "check/call_graph.h"
#include "rules/hooks.h"
#include "symbols/disassembler.h"

namespace tickprof::check {
namespace {

using symbols::Architecture;
using symbols::Instruction;
using symbols::Symbol;
using Kind = Instruction::Kind;

/// Instructions of one size.
struct Codes {
  unsigned size;
  std::uint32_t nothing;
  std::uint32_t leave;
};

/// Whether `code`, which ends with the entry's probe, does nothing but set that one's arguments:
/// it copies the return address and constants, and uses each constant.
bool only_prepares_probe(std::span<const Instruction> code) {
  std::set<std::string> known = {"lr", "pc", "ra", "x30"};
  std::set<std::string> unused;
  for (const Instruction& each : code) {
    std::vector<std::string> words;  // The mnemonic, the destination, and the sources.
    for (std::size_t at = 0; at < each.text.size();) {
      const std::size_t end = std::min(each.text.find_first_of(" \t,[]{}()", at), each.text.size());
      if (std::isalpha(static_cast<unsigned char>(each.text[at])) != 0) {
        words.push_back(each.text.substr(at, end - at));
      }
      at = end + 1;
    }
    const bool is_probe = &each == &code.back();
    if (each.kind == Kind::kOther && words.size() == 1) continue;  // Such as `nop`.
    if (each.saves_return_address) continue;                       // For the exit's probe.
    if (!is_probe && (each.kind != Kind::kOther || words.empty() || words[0].starts_with('s') ||
                      words[0].starts_with("push"))) {
      return false;
    }
    bool is_copy = false;
    for (std::size_t i = is_probe ? 1 : 2; i < words.size(); ++i) {
      if (!known.contains(words[i])) return false;
      unused.erase(words[i]);
      is_copy = is_copy || words[i] != "pc";
    }
    if (is_probe) break;
    known.insert(words[1]);
    if (!is_copy && words[1] != "r0" && words[1] != "x0" && words[1] != "a0") {
      unused.insert(words[1]);
    }
  }
  return unused.empty();
}

class Remover {
 public:
  explicit Remover(const symbols::Image& image) : image_(image), graph_(image), reader_(image) {}

  Removal run(bool from_naked_too) && {
    std::set<const Symbol*> awaited;
    for (const Symbol* trigger : graph_.named(rules::is_trigger)) {
      for (const Call& call : graph_.calls_of(trigger->linkage_name)) {
        awaited.insert(graph_.function_behind(call.arguments[0]));
      }
    }
    for (const Symbol& function : image_.functions()) {
      const Body& body = graph_.body(function);
      if (body.probed_without_frame) {
        if (!from_naked_too) continue;
        removal_.naked.push_back(function.name);
        remove(function, body);
      } else if (!body.probes.empty() && !awaited.contains(&function) &&
                 image_.runs_from_ram(function.address) &&
                 !image_.runs_from_ram(body.probes.front().callee->address) &&
                 !is_named(function)) {
        removal_.in_ram.push_back(function.name);
        remove(function, body);
      }
    }
    return std::move(removal_);
  }

 private:
  bool is_named(const Symbol& function) const {
    const auto has_mark = [&](const std::string& name) {
      return image_.find_symbol(rules::named_mark(symbols::strip_clone_suffix(name))).has_value();
    };
    return has_mark(function.linkage_name) ||
           std::ranges::any_of(function.linkage_aliases, has_mark);
  }

  /// The countdown in assembly comes first, and would call the runtime once `subs r2, #1` is
  /// negative. With `movs r2, #0` it never is.
  void stop_countdown(std::span<const Instruction> code) {
    constexpr std::uint32_t kSetToZero = 0x2200;
    const auto step = std::ranges::find_if(
        code, [](const Instruction& each) { return each.text.starts_with("subs"); });
    if (step != code.end()) removal_.instructions.push_back({step->address, kSetToZero, 2});
  }

  Codes codes_for(const Symbol& function, const Instruction& old) const {
    if (function.thumb) {
      // A conditional call is one of an IT block's instructions, so one must take its place.
      return old.kind == Kind::kCall && old.conditional && old.size == 4 ? Codes{4, 0x8000F3AF, 0}
                                                                         : Codes{2, 0x46C0, 0x4770};
    }
    switch (image_.architecture()) {
      case Architecture::kAArch64:
        return {4, 0xD503201F, 0xD65F03C0};
      case Architecture::kRiscV32:
      case Architecture::kRiscV64:
        return old.size == 2 ? Codes{2, 0x0001, 0x8082} : Codes{4, 0x00000013, 0x00008067};
      default:
        return {4, 0xE1A00000, 0xE12FFF1E};
    }
  }

  /// A jump to the exit's hook becomes a return.
  void erase(const Symbol& function, const Instruction& old) {
    const Codes codes = codes_for(function, old);
    for (unsigned at = 0; at < old.size; at += codes.size) {
      const bool leaves = at == 0 && old.kind == Kind::kBranch;
      removal_.instructions.push_back(
          {old.address + at, leaves ? codes.leave : codes.nothing, codes.size});
    }
  }

  void remove(const Symbol& function, const Body& body) {
    const std::vector<Instruction> code = reader_.instructions(function);
    for (const Call& probe : body.probes) {
      const auto call = std::ranges::find(code, probe.address, &Instruction::address);
      // In a naked function, even the probe's arguments overwrite registers that are in use.
      const bool is_first = body.probed_without_frame && &probe == &body.probes.front();
      const std::span<const Instruction> part(is_first ? code.begin() : call, call + 1);
      if ((is_first && !only_prepares_probe(part)) ||
          (call->kind == Kind::kBranch && call->conditional)) {
        throw Error(fmt::format(
            "{} {}, so its probes would fault, and they cannot be taken out\n"
            "Mark it TICKPROF_NO_INSTRUMENT, or name its file in EXCLUDE_SOURCES.",
            function.name, body.probed_without_frame ? "is a naked function" : "runs from RAM"));
      }
      for (const Instruction& each : part) erase(function, each);
      if (probe.callee->name.starts_with("tickprof_counted_call")) stop_countdown(code);
    }
  }

  const symbols::Image& image_;
  CallGraph graph_;
  symbols::Disassembler reader_;
  Removal removal_;
};

}  // namespace

Removal remove_unsafe_probes(const symbols::Image& image, bool from_naked_too) {
  const Architecture core = image.architecture();
  const auto is_in_ram = [&](const Symbol& each) { return image.runs_from_ram(each.address); };
  return core == Architecture::kX86_64 || core == Architecture::kOther ||
                 (!from_naked_too && std::ranges::none_of(image.functions(), is_in_ram))
             ? Removal{}
             : Remover(image).run(from_naked_too);
}

}  // namespace tickprof::check
