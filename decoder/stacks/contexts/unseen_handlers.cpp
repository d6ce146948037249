#include "stacks/contexts/unseen_handlers.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "stacks/calls/callers.h"
#include "stacks/calls/pointers.h"
#include "stacks/runtime_names.h"
#include "symbols/disassembler.h"

namespace tickprof {
namespace {

using symbols::Disassembler;
using symbols::Symbol;

/// Also through a veneer, a thunk or a register, as from flash it must be.
bool calls(const Disassembler& disassembler, const Symbol& caller, const Symbol& callee) {
  return Disassembler::is_veneer(caller) || is_runtime(caller.name) ||
         std::ranges::any_of(disassembler.instructions(caller),
                             [&](const auto& each) { return each.destination == callee.address; });
}

/// Whether a pointer to it is also a small constant, or the start of a page or of a section.
bool is_common_number(const symbols::Image& image, const Symbol& function) {
  constexpr std::uint64_t kSmall = 0x10000;
  constexpr std::uint64_t kPage = 0x1000;
  return function.address < kSmall ||
         (!function.thumb && (function.address % kPage == 0 ||
                              std::ranges::count(image.loaded_sections(), function.address,
                                                 &symbols::Range::address) != 0));
}

std::set<std::string> unseen_handlers(const symbols::Image& image) {
  std::vector<const Symbol*> in_ram;
  for (const Symbol& each : image.functions()) {
    if (!image.runs_from_ram(each.address) || Disassembler::is_veneer(each)) continue;
    if (each.is_called("__cyg_profile_func_enter")) return {};
    if (!is_runtime(each.name)) in_ram.push_back(&each);
  }
  if (in_ram.empty() || image.architecture() == symbols::Architecture::kOther) return {};

  const Callers callers(image);
  const Pointers pointers(image);
  const Disassembler disassembler(image);
  const auto is_silent = [&](const Symbol& function) {
    return !callers.is_timed(function.name) &&
           std::ranges::none_of(callers.direct_callees(function.name), [](std::string_view name) {
             return name.find("tickprof_") != std::string_view::npos;  // Or its veneer.
           });
  };
  const symbols::Range vectors = image.vector_table();
  // A vector table has its address, or code that passes it on.
  const auto is_installed = [&](const Symbol& function) {
    return std::ranges::any_of(pointers.places_of(function.address), [&](std::uint64_t place) {
      const Symbol* user = image.function_at(place);
      return is_common_number(image, function)
                 ? place - vectors.address < vectors.size
                 : user == nullptr || !calls(disassembler, *user, function);
    });
  };
  std::set<std::string> names;
  for (const Symbol* each : in_ram) {
    if (is_silent(*each) && is_installed(*each)) names.insert(each->name);
  }
  return names;
}

}  // namespace

void doubt_unseen_handlers(const symbols::Image& image, Recording& recording) {
  if (const std::set<std::string> names = unseen_handlers(image); !names.empty()) {
    recording.doubts |= kHandlerUnseen;
    recording.warnings.add(
        "handler-in-ram",
        fmt::format("code in RAM has no probes, and this may run as an interrupt's handler: {}",
                    fmt::join(names, ", ")));
  }
}

}  // namespace tickprof
