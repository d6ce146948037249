#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/disassembler.h"
#include "symbols/image.h"

namespace tickprof::trace {

inline constexpr unsigned kCortexMExceptions = 512;
/// Cortex-M returns from an exception by jumping to this address or a higher one.
inline constexpr std::uint64_t kLowestExcReturn = 0xffffff00;

/// What following a trace needs to know about a function.
struct Routine {
  const symbols::Symbol* symbol = nullptr;  ///< Null for all the code outside functions.
  bool is_veneer = false;
  bool is_setjmp = false;
  bool sets_process_stack = false;  ///< As a Cortex-M kernel's task switch does.
  bool chosen = false;              ///< For --mode call-site.
};

/// One instruction. Those of a stretch, which is code of one function with no hole in it, lie one
/// after the other in memory.
struct Site {
  using Kind = symbols::Instruction::Kind;

  std::uint64_t address = 0;
  std::uint64_t target = 0;
  const Routine* routine = nullptr;
  std::uint32_t remaining = 1;  ///< Instructions from this one to the end of its stretch.
  std::uint8_t size = 0;        ///< 0 where the ELF file has no instruction.
  Kind kind = Kind::kOther;
  bool conditional = false;
  bool starts_function = false;
  bool ends_exception = false;  ///< Whatever the stack holds. Cortex-M's `bx lr` is not such.
  /// Exceptions arrive here: by the vector table, by the code's shape, or as the trace has shown.
  mutable bool is_vector = false;

  bool is_opaque() const { return size == 0; }
  std::uint64_t next() const { return address + size; }
};

/// The firmware's instructions by address. Each function is disassembled when it first runs.
class CodeMap {
 public:
  static constexpr std::size_t kMaxOpaqueSites = 1U << 22;

  /// `chosen` names the functions for --mode call-site; none means all. Throws Error for a name
  /// that the firmware lacks.
  CodeMap(const symbols::Image& image, const std::vector<std::string>& chosen);

  /// The result lives as long as the map.
  const Site& at(std::uint64_t address) {
    const Site*& cached = cache_[(address >> 1) % kCacheSize];
    if (cached == nullptr || cached->address != address) cached = &look_up(address);
    return *cached;
  }

  const symbols::Image& image() const { return image_; }
  bool is_cortex_m() const { return image_.architecture() == symbols::Architecture::kArmM; }
  /// The one Cortex-M exception whose vector holds `address`, or 0.
  unsigned exception_at(std::uint64_t address) const;

 private:
  static constexpr std::size_t kCacheSize = 1U << 14;

  struct Code {
    Routine routine;
    std::vector<Site> sites;
  };

  const Site& look_up(std::uint64_t address);
  void read(const symbols::Symbol& function, Code& code);
  void mark_vectors(std::vector<Site>& sites) const;

  const symbols::Image& image_;
  symbols::Disassembler disassembler_;
  std::vector<std::string> chosen_;
  std::unordered_map<std::uint64_t, unsigned> exceptions_;  ///< By handler; 0 for a shared one.
  std::unordered_map<const symbols::Symbol*, Code> functions_;
  std::unordered_map<std::uint64_t, Site> opaque_;
  std::vector<const Site*> cache_ = std::vector<const Site*>(kCacheSize);
};

}  // namespace tickprof::trace
