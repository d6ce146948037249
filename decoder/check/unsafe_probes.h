#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "symbols/image.h"

namespace tickprof::check {

/// How to take out the probes that would fault, which the compiler could not leave out.
struct Removal {
  struct Instruction {
    std::uint64_t address = 0;
    std::uint32_t code = 0;
    unsigned size = 0;
  };

  std::vector<Instruction> instructions;  ///< To write over the image's.
  std::vector<std::string> naked;
  std::vector<std::string> in_ram;  ///< While the hooks are in flash, and nothing asks for them.
};

/// Throws Error, naming the function and the fix, if some of them cannot be taken out.
Removal remove_unsafe_probes(const symbols::Image& image, bool from_naked_too);

}  // namespace tickprof::check
