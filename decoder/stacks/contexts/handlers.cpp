#include "stacks/contexts/handlers.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>
#include <vector>

#include "stacks/runtime_names.h"
#include "symbols/exception_return.h"

namespace tickprof {

using symbols::Symbol;

bool Handlers::are_unsaid(const symbols::Image& image) {
  using symbols::Architecture;
  constexpr std::array kSilent = {Architecture::kArm, Architecture::kAArch64,
                                  Architecture::kRiscV32, Architecture::kRiscV64};
  return std::ranges::count(kSilent, image.architecture()) != 0;
}

Handlers::Handlers(const symbols::Image& image)
    : image_(image), code_(image), disassembler_(image) {}

const Pointers& Handlers::pointers() { return pointers_ ? *pointers_ : pointers_.emplace(image_); }

const Handlers::Traits& Handlers::traits_of(std::string_view function) {
  const auto [known, is_new] = traits_.try_emplace(function);
  Traits& own = known->second;
  if (!is_new) return own;
  for (const Symbol* part : code_.parts(function)) {
    int entries = 0;
    for (const symbols::Instruction& each : disassembler_.instructions(*part)) {
      const Symbol* callee = each.destination != 0 ? image_.function_at(each.destination) : nullptr;
      const std::string_view name = callee != nullptr ? callee->name : std::string_view();
      entries += name == "__cyg_profile_func_enter" ? 1 : 0;
      own.pointer_calls += MaskFlow::calls_by_pointer(each) ? 1 : 0;
      own.ends_exception = own.ends_exception || symbols::returns_from_exception(each);
      own.enters_anything = own.enters_anything || entries > 1 || own.pointer_calls != 0 ||
                            name.starts_with("tickprof_drain") ||
                            (each.target != each.destination && !name.starts_with("__cyg"));
    }
  }
  return own;
}

/// A timed function may lie between if it may have been open from the start.
bool Handlers::may_enter_anything(std::string_view caller) {
  const auto [known, is_new] = may_enter_anything_.try_emplace(caller, true);
  if (is_new) {
    known->second = traits_of(caller).enters_anything ||
                    std::ranges::any_of(code_.below(caller), [&](std::string_view name) {
                      if (is_runtime(name)) return false;
                      return code_.is_timed(name) ? code_.lasts(name) && may_enter_anything(name)
                                                  : traits_of(name).enters_anything;
                    });
  }
  return known->second;
}

/// Nothing calls it, but for a table of jumps.
bool Handlers::is_start_of_exception(std::string_view function) {
  return std::ranges::all_of(code_.direct_callers(function),
                             [&](auto each) { return code_.direct_callers(each).empty(); }) &&
         traits_of(function).ends_exception;
}

bool Handlers::has_dispatcher() {
  if (!has_dispatcher_) {
    has_dispatcher_ = std::ranges::any_of(image_.functions(), [&](const Symbol& function) {
      return is_start_of_exception(function.name) && may_enter_anything(function.name);
    });
  }
  return *has_dispatcher_;
}

/// The constant table of functions through which its only pointer call goes, if there is one.
std::optional<symbols::Range> Handlers::table_of(const Symbol& dispatcher) {
  if (traits_of(dispatcher.name).pointer_calls != 1) return std::nullopt;
  const symbols::Range own{dispatcher.address, dispatcher.size};
  const auto is_function = [&](std::uint64_t each) { return image_.function_at(each) != nullptr; };
  // The compiler may have made the address of its table only to get at a variable beside it.
  const auto is_other_caller = [&](std::uint64_t place) {
    const Symbol* other = image_.function_at(place);
    return other != nullptr && other != &dispatcher && !is_runtime(other->name) &&
           traits_of(other->name).pointer_calls != 0;
  };
  std::optional<symbols::Range> found;
  for (const std::uint64_t address : pointers().found_in(own)) {
    const std::optional<symbols::Range> table = image_.object_at(address);
    if (table && image_.is_constant(table->address) &&
        std::ranges::any_of(pointers().found_in(*table), is_function)) {
      if ((found && found->address != table->address) ||
          std::ranges::any_of(pointers().places_of(address), is_other_caller)) {
        return std::nullopt;
      }
      found = table;
    }
  }
  return found;
}

void Handlers::follow_exception(const Symbol& start, Dispatch& dispatch) {
  std::set<std::pair<const Symbol*, MaskStates>> seen;
  for (std::vector<std::pair<const Symbol*, MaskStates>> open{{&start, kMasked}}; !open.empty();) {
    const MaskFlow::Outcome& outcome = masked_flow_.of(*open.back().first, open.back().second);
    open.pop_back();
    dispatch.by_name |= outcome.at_named_entries;
    dispatch.by_pointer |= outcome.at_other_entries;
    for (const auto& [caller, states] : outcome.at_pointer_calls) {
      const std::optional<symbols::Range> table = table_of(*caller);
      dispatch.by_pointer |= table ? 0 : states;
      for (const std::uint64_t address : pointers().found_in(table.value_or(symbols::Range{}))) {
        const Symbol* callee = image_.function_at(address);
        if (callee == nullptr) continue;
        Dispatch::Slot& slot = dispatch.from_tables[callee->name];
        slot = {static_cast<MaskStates>(slot.states | states), table.value_or(slot.table)};
        for (const MaskStates each : {kMasked, kUnmasked}) {
          if ((states & each) != 0 && !code_.is_timed(callee->name) &&
              seen.emplace(callee, each).second) {
            open.emplace_back(callee, each);
          }
        }
      }
    }
  }
}

const Handlers::Dispatch& Handlers::dispatch() {
  if (dispatch_) return *dispatch_;
  Dispatch& all = dispatch_.emplace(Dispatch{});
  // An exception whose code is timed always begins with that.
  for (const Symbol& function : image_.functions()) {
    if (!code_.is_timed(function.name) && is_start_of_exception(function.name)) {
      follow_exception(function, all);
    }
  }
  if (all.by_pointer != kMasked) return all;
  // Such a pointer may lead to a second dispatcher, which unmasks around its calls.
  for (const Symbol& function : image_.functions()) {
    if (!code_.is_timed(function.name) && !is_runtime(function.name) &&
        pointers().lead_to(function.name)) {
      const MaskFlow::Outcome& outcome = masked_flow_.of(function, kMasked);
      if (outcome.at_return == kMasked) {
        all.by_pointer |= outcome.at_any_pointer_call() | outcome.at_named_entries;
      }
    }
  }
  return all;
}

/// In which states the code of an exception can get to it, with nothing timed between.
MaskStates Handlers::begins_of(std::string_view function) {
  const Dispatch& all = dispatch();
  const auto by_way_of = [&](std::string_view name) -> MaskStates {
    if (name == "main" || (name != function && code_.is_timed(name))) return 0;
    if (traits_of(name).ends_exception) return all.by_name;
    const auto slot = all.from_tables.find(name);
    const MaskStates by_table = slot != all.from_tables.end() ? slot->second.states : 0;
    const bool is_by_pointer =
        all.by_pointer != 0 && pointers().lead_to(name) && !code_.lasts(name);
    return (by_table != 0 && name != function ? all.by_name : by_table) |
           (is_by_pointer ? all.by_pointer : 0);
  };
  MaskStates states = by_way_of(function);
  for (const std::string_view name : code_.above(function)) states |= by_way_of(name);
  return states;
}

Handlers::Kind Handlers::kind_of(const Symbol& function) {
  if (traits_of(function.name).ends_exception) return {Role::kHandler, kMaskedOrNot};
  const MaskStates begins = begins_of(function.name);

  // It is a handler's first function if every way to it starts in an exception's code.
  bool has_other_way = false;
  bool has_unknown_way = false;
  Callers::Names seen{function.name};
  for (std::vector<std::string_view> open{function.name}; !open.empty();) {
    const std::string_view name = open.back();
    open.pop_back();
    if (name == "main" || (name != function.name && code_.is_timed(name))) {
      return {begins != 0 ? Role::kEither : Role::kOrdinary, begins};
    }
    if (traits_of(name).ends_exception) continue;
    if (const auto slot = dispatch().from_tables.find(name); slot != dispatch().from_tables.end()) {
      const symbols::Range table = slot->second.table;
      for (const std::uint64_t place : pointers().places_of(code_.parts(name).front()->address)) {
        has_other_way = has_other_way || place - table.address >= table.size;
      }
    } else if (code_.direct_callers(name).empty()) {
      has_unknown_way = true;
    } else {
      has_other_way = has_other_way || pointers().lead_to(name);
    }
    for (const std::string_view caller : code_.direct_callers(name)) {
      if (seen.insert(caller).second) open.push_back(caller);
    }
  }
  if (!has_unknown_way) {
    return {has_other_way ? Role::kEither : Role::kHandler, begins != 0 ? begins : kMaskedOrNot};
  }
  if (!has_dispatcher()) return {begins != 0 ? Role::kEither : Role::kOrdinary, begins};
  // CMSIS keeps such names for the entries of a vector table.
  return function.linkage_name.ends_with("_IRQHandler") ? Kind{Role::kHandler, kMaskedOrNot}
                                                        : Kind{Role::kEither, begins};
}

MaskFlow& Handlers::flow_outside_interrupts() {
  if (flow_) return *flow_;
  MaskFlow& flow = flow_.emplace(image_, code_, kUnmasked);
  const bool some_pointer_masks = std::ranges::any_of(image_.functions(), [&](const Symbol& each) {
    return pointers().lead_to(each.name) && !is_runtime(each.name) &&
           flow.of(each, kUnmasked).at_return == kMasked;
  });
  if (some_pointer_masks) flow.let_pointers_mask();
  return flow;
}

bool Handlers::may_enter_masked(std::string_view caller, std::string_view function) {
  const auto& parts = code_.parts(caller);
  return parts.empty() || std::ranges::any_of(parts, [&](const Symbol* part) {
           const MaskFlow::Outcome& outcome = flow_outside_interrupts().of(*part, kUnmasked);
           return ((outcome.at_any_pointer_call() | outcome.at_other_entries |
                    (calls_by_name(caller, function) ? outcome.at_named_entries : 0)) &
                   kMasked) != 0;
         });
}

bool Handlers::may_unmask(std::string_view caller) {
  const auto& parts = code_.parts(caller);
  return parts.empty() || std::ranges::any_of(parts, [&](const Symbol* part) {
           return (masked_flow_.of(*part, kMasked).anywhere & kUnmasked) != 0;
         });
}

}  // namespace tickprof
