#include "stacks/calls/pointers.h"

#include <array>
#include <cstring>

#include "symbols/disassembler.h"
#include "symbols/operation.h"

namespace tickprof {

Pointers::Pointers(const symbols::Image& image) {
  const std::size_t width = image.pointer_size();
  // A function's own probes name it too.
  const auto take = [&](std::uint64_t value, std::uint64_t place) {
    const bool is_odd = (value & 1) != 0;
    value &= (width == 4 ? 0xFFFFFFFF : ~std::uint64_t{0}) - 1;
    const symbols::Symbol* function = image.function_at(value);
    if (function != nullptr ? function->address != value || place - value < function->size ||
                                  (function->thumb && !is_odd)
                            : image.bytes_at(value).empty()) {
      return;
    }
    if (function != nullptr) functions_.insert(function->name);
    places_.emplace(value, place);
    addresses_[place] = value;
  };
  for (const symbols::Range& section : image.loaded_sections()) {
    const auto bytes = image.bytes_at(section.address);
    for (std::size_t at = (0 - section.address) % width; at + width <= bytes.size(); at += width) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[at], width);
      take(word, section.address + at);
    }
  }
  const symbols::Disassembler disassembler(image);
  for (const symbols::Symbol& function : image.functions()) {
    // A register keeps its last constant, since a branch may lie between an address's two halves.
    std::array<std::uint64_t, symbols::kRegisterCount> constants{};
    for (const symbols::Instruction& each : disassembler.instructions(function)) {
      const symbols::Operation operation = symbols::interpret(each, image, function.thumb);
      if (operation.result != symbols::kNoRegister) {
        const auto& [base, addend, mask] = operation.value;
        const std::uint64_t from = base != symbols::kNoRegister ? constants.at(base) : 0;
        take(constants.at(operation.result) = (from & mask) + addend, each.address);
      }
    }
  }
}

std::vector<std::uint64_t> Pointers::places_of(std::uint64_t address) const {
  std::vector<std::uint64_t> found;
  for (auto [each, end] = places_.equal_range(address); each != end; ++each) {
    found.push_back(each->second);
  }
  return found;
}

std::vector<std::uint64_t> Pointers::found_in(symbols::Range range) const {
  std::vector<std::uint64_t> found;
  for (auto each = addresses_.lower_bound(range.address);
       each != addresses_.end() && each->first - range.address < range.size; ++each) {
    found.push_back(each->second);
  }
  return found;
}

}  // namespace tickprof
