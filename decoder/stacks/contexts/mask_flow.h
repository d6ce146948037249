#pragma once

#include <map>
#include <utility>

#include "events/event.h"
#include "stacks/calls/callers.h"
#include "symbols/disassembler.h"

namespace tickprof {

/// Follows the interrupt mask through the machine code of Cortex-A, Cortex-R, AArch64 and RISC-V.
class MaskFlow {
 public:
  /// The states that the mask can have in a function, and in the callees that are not timed.
  struct Outcome {
    MaskStates anywhere = 0;
    MaskStates at_return = 0;
    MaskStates at_named_entries = 0;  ///< Of functions with probes that it calls directly.
    MaskStates at_other_entries = 0;  ///< Of functions that are inlined, or called from afar.
    /// By the function that has them.
    std::map<const symbols::Symbol*, MaskStates> at_pointer_calls;

    MaskStates at_any_pointer_call() const;
  };

  /// `usual` is the state that code has saved, when it restores one.
  MaskFlow(const symbols::Image& image, Callers& code, MaskStates usual)
      : image_(image), code_(code), disassembler_(image), usual_(usual) {}

  /// From its start, in one state. An exception's code is followed from wherever it may begin, and
  /// only until it announces its interrupt.
  const Outcome& of(const symbols::Symbol& function, MaskStates state);
  /// From now on, a call through a pointer may return with interrupts masked.
  void let_pointers_mask();

  static bool calls_by_pointer(const symbols::Instruction& instruction);

 private:
  Outcome follow(const symbols::Symbol& function, MaskStates state);
  MaskStates call(const symbols::Instruction& instruction, MaskStates state, Outcome& outcome);

  const symbols::Image& image_;
  Callers& code_;
  symbols::Disassembler disassembler_;
  MaskStates usual_;
  MaskStates after_pointer_calls_ = 0;
  unsigned depth_ = 0;
  std::map<std::pair<const symbols::Symbol*, MaskStates>, Outcome> known_;
};

}  // namespace tickprof
