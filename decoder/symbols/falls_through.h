#pragma once

#include "symbols/disassembler.h"

namespace tickprof::symbols {

/// Whether the next instruction can run after it, if a callee returns.
inline bool falls_through(const Instruction& instruction) {
  using Kind = Instruction::Kind;
  return instruction.conditional || instruction.kind == Kind::kOther ||
         instruction.kind == Kind::kCall || instruction.kind == Kind::kIndirectCall;
}

}  // namespace tickprof::symbols
