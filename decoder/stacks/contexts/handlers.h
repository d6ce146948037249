#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "events/event.h"
#include "stacks/calls/callers.h"
#include "stacks/calls/pointers.h"
#include "stacks/contexts/mask_flow.h"
#include "symbols/disassembler.h"

namespace tickprof {

/// What the firmware's code says about where interrupts begin, on a core whose probes cannot tell.
class Handlers {
 public:
  enum class Role : std::uint8_t {
    kOrdinary,
    kEither,  ///< Its entry may be a call, or the start of an interrupt.
    kHandler,
  };
  struct Kind {
    Role role = Role::kOrdinary;
    MaskStates begins = 0;  ///< In which an interrupt can begin with it, as far as the code shows.
  };

  static bool are_unsaid(const symbols::Image& image);

  explicit Handlers(const symbols::Image& image);

  Kind kind_of(const symbols::Symbol& function);

  // These are about `caller`'s own code and that of its callees, as far as they are not timed.

  bool calls_by_name(std::string_view caller, std::string_view function) {
    return code_.below(caller).contains(function);
  }
  /// Through a pointer, or by probes of inlined functions.
  bool may_enter_anything(std::string_view caller);
  /// If it began unmasked.
  bool may_enter_masked(std::string_view caller, std::string_view function);
  /// If it began masked.
  bool may_unmask(std::string_view caller);

 private:
  struct Traits {
    bool ends_exception = false;
    bool enters_anything = false;
    int pointer_calls = 0;
  };
  /// The states in which the code of exceptions enters functions with probes.
  struct Dispatch {
    MaskStates by_name = 0;
    MaskStates by_pointer = 0;  ///< One whose target is not known.
    /// By the function, where a constant table has it.
    struct Slot {
      MaskStates states;
      symbols::Range table;
    };
    std::map<std::string_view, Slot> from_tables;
  };

  const Traits& traits_of(std::string_view function);
  const Pointers& pointers();
  bool is_start_of_exception(std::string_view function);
  bool has_dispatcher();
  const Dispatch& dispatch();
  void follow_exception(const symbols::Symbol& start, Dispatch& dispatch);
  std::optional<symbols::Range> table_of(const symbols::Symbol& dispatcher);
  MaskStates begins_of(std::string_view function);
  MaskFlow& flow_outside_interrupts();

  const symbols::Image& image_;
  Callers code_;
  symbols::Disassembler disassembler_;
  std::optional<Pointers> pointers_;
  std::optional<bool> has_dispatcher_;
  std::optional<Dispatch> dispatch_;
  MaskFlow masked_flow_{image_, code_, kMasked};  ///< For code that began masked.
  std::optional<MaskFlow> flow_;
  std::map<std::string_view, Traits> traits_;
  std::map<std::string_view, bool> may_enter_anything_;
};

}  // namespace tickprof
