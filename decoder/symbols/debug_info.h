#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/elf_file.h"
#include "symbols/image.h"

namespace tickprof::symbols {

/// DWARF, parsed one compilation unit at a time as it is asked for.
///
/// Linkers keep the DWARF of the code that they discard and move it to address 0, where many chips
/// have flash. So each question starts from a function of the symbol table, and only DWARF that
/// describes that very function is believed. Damaged DWARF gives empty answers.
class DebugInfo {
 public:
  explicit DebugInfo(const ElfFile& file);
  ~DebugInfo();
  DebugInfo(const DebugInfo&) = delete;
  DebugInfo& operator=(const DebugInfo&) = delete;

  SourceLine definition(const Symbol& function);
  /// Several lines may start at one address; the last is that of the instruction there.
  SourceLine line_at(const Symbol& function, std::uint64_t address, bool earliest = false);
  /// The functions inlined into `function` that hold `address`, innermost first.
  std::vector<std::string> inlined_at(const Symbol& function, std::uint64_t address);
  std::map<std::int64_t, std::string> enumerators(std::string_view name);

 private:
  class Index;
  std::unique_ptr<Index> index_;
};

}  // namespace tickprof::symbols
