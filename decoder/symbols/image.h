#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tickprof::symbols {

struct Patches;

enum class Architecture { kArmM, kArm, kAArch64, kRiscV32, kRiscV64, kX86_64, kOther };

struct SourceLine {
  std::string file;  ///< Empty when the ELF has no debug information for the place.
  unsigned line = 0;
};

/// One function of the firmware. Code addresses never carry the Thumb bit.
struct Symbol {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  std::string name;          ///< Demangled; a clone (`f.constprop.0`) has its source's name.
  std::string linkage_name;  ///< As the symbol table spells it.
  std::vector<std::string> aliases;          ///< Other names of the same code, demangled.
  std::vector<std::string> linkage_aliases;  ///< The same, as the symbol table spells them.
  bool thumb = false;
  bool is_local = false;  ///< Static, or made so by the linker.

  /// Whether a user who types `text` means this function: by its linkage name, or by its name or an
  /// alias, with or without parameters, template arguments and anonymous namespaces.
  bool is_called(std::string_view text) const;
};

struct Range {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

/// A run of instructions of one instruction set, with no literal pool or table in it.
struct CodeRange {
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool thumb = false;
};

/// One of the functions that an address lies in, by the debug information.
struct InlineLevel {
  std::string name;  ///< As in Symbol::name.
  SourceLine place;  ///< Of the address, or of the call of the function that is inlined there.
  bool is_described = false;  ///< Whether the next three are known.
  bool returns_pointer = false;
  bool returns_raw_memory = false;  ///< A pointer to void or to bytes.
  bool has_parameters = false;
};

struct Signature;

/// The linkage name of the function as written: `f.constprop.0` gives `f`.
std::string_view strip_clone_suffix(std::string_view linkage_name);
/// The name of a function as its source spells it.
std::string source_name(std::string_view linkage_name);

/// A firmware's ELF file: its functions, debug information and constant bytes. Debug information is
/// parsed when first asked for, so one Image must not be shared between threads.
class Image {
 public:
  /// Throws Error, naming the cause, for a file that is missing, no ELF, or stripped.
  explicit Image(const std::string& path);
  ~Image();
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;

  /// It leaves a pipe unread, and says false.
  static bool is_elf(const std::string& path);

  const std::string& path() const;
  Architecture architecture() const;
  unsigned pointer_size() const;
  std::uint64_t entry_point() const;

  /// Sorted by address, one per address.
  const std::vector<Symbol>& functions() const;
  /// The function whose code holds `address`, or null.
  const Symbol* function_at(std::uint64_t address) const;
  /// The parts of a function that are instructions, in address order.
  std::vector<CodeRange> code_ranges(const Symbol& function) const;
  /// Where a function is defined.
  SourceLine definition(const Symbol& function) const;
  SourceLine line_at(std::uint64_t address) const;
  /// Names (as in Symbol::name) of the functions that `address` lies in: the innermost inlined one
  /// first, the one that the symbol table knows last.
  std::vector<std::string> inline_chain(std::uint64_t address) const;
  /// The same, with more about each.
  std::vector<InlineLevel> inline_levels(std::uint64_t address) const;

  /// Whether the debug information shows a copy of it inside another function.
  bool is_inlined(const Symbol& function) const;
  /// Whether its declaration has TICKPROF_NO_INSTRUMENT. That needs debug information, and with
  /// some compilers the source.
  bool refuses_probes(const Symbol& function) const;
  /// For 32-bit Arm; see symbols/signature.h. Nothing without debug information.
  std::optional<Signature> signature(const Symbol& function) const;
  /// Whether the code at `address` is in RAM, by its section's flags, name or load address.
  bool runs_from_ram(std::uint64_t address) const;

  /// Any defined symbol, code or data, by its linkage name.
  std::optional<Range> find_symbol(std::string_view linkage_name) const;
  /// The variable or constant that holds `address`.
  std::optional<Range> object_at(std::uint64_t address) const;
  std::optional<Range> find_section(std::string_view name) const;
  /// The sections whose bytes the file holds for memory.
  std::vector<Range> loaded_sections() const;
  /// What the file holds for memory from `address` to the end of that section; empty if nothing.
  std::span<const std::uint8_t> bytes_at(std::uint64_t address) const;
  /// Whether what the file holds at `address` is still there while the firmware runs.
  bool is_constant(std::uint64_t address) const;
  /// The zero-terminated text at `address`, or nothing if the file does not hold it.
  std::optional<std::string> string_at(std::uint64_t address) const;

  /// The enumerators of the enum called `name` (a tag or a typedef), or of the type of the variable
  /// called `name`. Empty if the debug information has neither.
  std::map<std::int64_t, std::string> enumerators(std::string_view name) const;
  /// The handler in slot `exception` of the Cortex-M vector table that the file holds, or null.
  const Symbol* vector_handler(unsigned exception) const;
  /// Where that table lies; its size is 0 if there is none.
  Range vector_table() const;

  /// What `tickprof patch` did to it, if anything.
  const Patches& patches() const;

 private:
  struct Data;
  std::unique_ptr<Data> data_;
};

}  // namespace tickprof::symbols
