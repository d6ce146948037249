#include "symbols/image.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <tuple>

#include "base/error.h"
#include "symbols/debug_info.h"
#include "symbols/elf_file.h"
#include "symbols/interval_index.h"

namespace tickprof::symbols {
namespace {

using Type = ElfSymbol::Type;

/// Arm's and RISC-V's ELF specifications mark where code and data start with the symbols `$a`,
/// `$t`, `$x` and `$d`.
struct Mapping {
  std::uint64_t address;
  char kind;
};

bool is_mapping(const ElfSymbol& symbol) {
  return symbol.type == Type::kLabel && symbol.name.size() >= 2 && symbol.name[0] == '$';
}

bool lies_in_code(const ElfSymbol& symbol) {
  const ElfSection* section = symbol.section;
  return section != nullptr && section->executable &&
         symbol.address - section->address < section->size;
}

/// Among the names of one address, the lowest is the function's own.
auto preference(const ElfSymbol* symbol) {
  return std::tuple(symbol->name.find(".localalias") != std::string_view::npos, symbol->binding,
                    symbol->size == 0, symbol->name.starts_with('_'), symbol->name);
}

Symbol merge(std::vector<const ElfSymbol*>& names) {
  std::sort(names.begin(), names.end(),
            [](const ElfSymbol* a, const ElfSymbol* b) { return preference(a) < preference(b); });
  const ElfSymbol& own = *names.front();
  Symbol function{.address = own.address,
                  .name = source_name(own.name),
                  .linkage_name = std::string(own.name),
                  .thumb = own.thumb};
  for (const ElfSymbol* symbol : names) {
    function.size = std::max(function.size, symbol->size);
    if (symbol->name == own.name) continue;
    function.linkage_aliases.emplace_back(symbol->name);
    // The variants of one constructor demangle alike.
    std::string alias = source_name(symbol->name);
    if (alias != function.name && (function.aliases.empty() || alias != function.aliases.back())) {
      function.aliases.push_back(std::move(alias));
    }
  }
  return function;
}

}  // namespace

struct Image::Data {
  explicit Data(const std::string& file_path) : path(file_path), file(file_path) {
    for (const ElfSymbol& symbol : file.symbols()) {
      if (is_mapping(symbol) && lies_in_code(symbol)) {
        mappings.push_back({symbol.address, symbol.name[1]});
      }
    }
    collect_functions();
    for (const Symbol& function : functions) {
      by_address.add(function.address, function.address + function.size, &function);
    }
    by_address.seal();
  }

  std::vector<Mapping>::const_iterator mapping_after(std::uint64_t address) const {
    return std::partition_point(mappings.begin(), mappings.end(),
                                [&](const Mapping& m) { return m.address <= address; });
  }

  /// Assembly often has neither `.type` nor `.size`: an exported label on code counts too.
  bool is_entry_label(const ElfSymbol& symbol, char& kind) const {
    const auto next = mapping_after(symbol.address);
    kind = next == mappings.begin() ? 'x' : std::prev(next)->kind;
    return symbol.type == Type::kLabel && symbol.binding != ElfSymbol::Binding::kLocal &&
           lies_in_code(symbol) && kind != 'd';
  }

  void collect_functions() {
    const std::vector<ElfSymbol>& symbols = file.symbols();
    std::uint64_t covered = 0;  // The end of the last function or object with a stated size.
    bool open = false;          // Whether the last function's size is only an upper bound.
    for (auto next = symbols.begin(); next != symbols.end();) {
      const std::uint64_t address = next->address;
      std::vector<const ElfSymbol*> names;
      std::vector<const ElfSymbol*> labels;
      bool has_object = false;
      char kind = 0;
      for (; next != symbols.end() && next->address == address; ++next) {
        if (next->type == Type::kFunction) names.push_back(&*next);
        if (next->type == Type::kObject && lies_in_code(*next)) has_object = true;
        if (address >= covered && is_entry_label(*next, kind)) labels.push_back(&*next);
      }
      if (names.empty() && !has_object) names = std::move(labels);
      if (names.empty() && !has_object) continue;

      if (open) {
        Symbol& last = functions.back();
        last.size = std::min(last.size, address - last.address);
        open = false;
      }
      if (names.empty()) continue;
      Symbol function = merge(names);
      const ElfSymbol& own = *names.front();
      if (own.type == Type::kLabel) function.thumb = kind == 't';
      covered = std::max(covered, address + function.size);
      if (function.size == 0) {
        // A function in ROM is an absolute symbol: only its first byte is known to be its own.
        open = lies_in_code(own);
        function.size = open ? own.section->address + own.section->size - address : 1;
      }
      functions.push_back(std::move(function));
    }
  }

  DebugInfo& debug_info() {
    if (!debug) debug = std::make_unique<DebugInfo>(file);
    return *debug;
  }

  const ElfSection* section(std::string_view name) const {
    for (const ElfSection& candidate : file.sections()) {
      if (candidate.name == name) return &candidate;
    }
    return nullptr;
  }

  std::string path;
  ElfFile file;
  std::vector<Mapping> mappings;
  std::vector<Symbol> functions;
  IntervalIndex<const Symbol*> by_address;
  std::unique_ptr<DebugInfo> debug;
  std::optional<std::span<const std::uint8_t>> vector_table;
};

Image::Image(const std::string& path) : data_(std::make_unique<Data>(path)) {
  if (data_->functions.empty()) {
    throw Error(fmt::format(
        "{} has no function symbols: it was stripped\nPass the ELF file as it was before `strip`, "
        "and link without -s. Symbols take no flash.",
        path));
  }
}

Image::~Image() = default;

bool Image::is_elf(const std::string& path) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable)) return false;
  std::array<char, 4> magic{};
  std::ifstream(path, std::ios::binary).read(magic.data(), magic.size());
  return magic == std::array<char, 4>{'\x7f', 'E', 'L', 'F'};
}

const std::string& Image::path() const { return data_->path; }
Architecture Image::architecture() const { return data_->file.architecture(); }
unsigned Image::pointer_size() const { return data_->file.pointer_size(); }
std::uint64_t Image::entry_point() const { return data_->file.entry_point(); }
const std::vector<Symbol>& Image::functions() const { return data_->functions; }

const Symbol* Image::function_at(std::uint64_t address) const {
  const Symbol* found = nullptr;
  data_->by_address.find(address, [&](const Symbol* function) {
    found = function;
    return true;
  });
  return found;
}

std::vector<CodeRange> Image::code_ranges(const Symbol& function) const {
  std::vector<CodeRange> ranges;
  const std::uint64_t end = function.address + function.size;
  Mapping current{function.address, function.thumb ? 't' : 'x'};
  const auto close = [&](std::uint64_t at) {
    if (current.kind != 'd' && at > current.address) {
      ranges.push_back({current.address, at - current.address, current.kind == 't'});
    }
  };
  for (auto next = data_->mapping_after(function.address);
       next != data_->mappings.end() && next->address < end; ++next) {
    close(next->address);
    current = *next;
  }
  close(end);
  return ranges;
}

SourceLine Image::definition(const Symbol& function) const {
  return data_->debug_info().definition(function);
}

SourceLine Image::line_at(std::uint64_t address) const {
  const Symbol* function = function_at(address);
  return function == nullptr ? SourceLine{} : data_->debug_info().line_at(*function, address);
}

std::vector<std::string> Image::inline_chain(std::uint64_t address) const {
  const Symbol* function = function_at(address);
  if (function == nullptr) return {};
  std::vector<std::string> names = data_->debug_info().inlined_at(*function, address);
  names.push_back(function->name);
  return names;
}

std::optional<Range> Image::find_symbol(std::string_view linkage_name) const {
  const ElfSymbol* found = nullptr;
  for (const ElfSymbol& symbol : data_->file.symbols()) {
    if (symbol.name != linkage_name) continue;
    found = &symbol;
    if (symbol.binding != ElfSymbol::Binding::kLocal) break;
  }
  if (found == nullptr) return std::nullopt;
  // A linker script's alias of a Thumb function has the Thumb bit but, with some linkers, no type.
  const Symbol* function = found->type == Type::kLabel ? function_at(found->address) : nullptr;
  if (function != nullptr && function->thumb && found->address == function->address + 1) {
    return Range{function->address, function->size};
  }
  return Range{found->address, found->size};
}

std::optional<Range> Image::find_section(std::string_view name) const {
  const ElfSection* section = data_->section(name);
  if (section == nullptr) return std::nullopt;
  return Range{section->address, section->size};
}

std::span<const std::uint8_t> Image::bytes_at(std::uint64_t address) const {
  for (const ElfSection& section : data_->file.sections()) {
    if (section.loaded && address - section.address < section.bytes.size()) {
      return section.bytes.subspan(address - section.address);
    }
  }
  return {};
}

std::optional<std::string> Image::string_at(std::uint64_t address) const {
  const auto bytes = bytes_at(address);
  const auto end = std::find(bytes.begin(), bytes.end(), 0);
  if (end == bytes.end()) return std::nullopt;
  return std::string(bytes.begin(), end);
}

std::map<std::int64_t, std::string> Image::enumerators(std::string_view name) const {
  return data_->debug_info().enumerators(name);
}

namespace {

/// Nothing if the table has no such slot.
std::optional<std::uint32_t> vector_slot(std::span<const std::uint8_t> table, std::size_t slot) {
  if (slot >= table.size() / 4) return std::nullopt;
  const auto bytes = table.subspan(slot * 4, 4);
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | std::uint32_t{bytes[3]} << 24;
}

const Symbol* handler_in(const Image& image, std::span<const std::uint8_t> table,
                         std::size_t slot) {
  const std::uint32_t vector = vector_slot(table, slot).value_or(0);
  const Symbol* function = image.function_at(vector);
  return function != nullptr && vector == function->address + 1 ? function : nullptr;
}

/// Every vendor names the table differently, so it is known by its shape: an aligned stack pointer
/// and then the reset handler, at the start of a section or symbol. A table ends with its object,
/// or else before the first word that is no vector.
std::span<const std::uint8_t> find_vector_table(const Image& image, const ElfFile& file) {
  std::vector<Range> places;
  for (const ElfSymbol& symbol : file.symbols()) {
    if (symbol.type == Type::kObject) places.push_back({symbol.address, symbol.size});
  }
  for (const ElfSection& section : file.sections()) {
    if (section.loaded) places.push_back({section.address, 0});
  }
  std::span<const std::uint8_t> best;
  for (const Range& place : places) {
    if (place.address % 128 != 0) continue;  // The least alignment that VTOR can hold.
    auto table = image.bytes_at(place.address);
    if (place.size != 0) table = table.first(std::min<std::size_t>(table.size(), place.size));
    const Symbol* reset = handler_in(image, table, 1);
    const std::uint32_t stack = vector_slot(table, 0).value_or(0);
    if (reset == nullptr || stack == 0 || stack % 4 != 0) continue;

    std::size_t slots = 16;  // Vendors keep checksums and flags in the reserved slots below 16.
    while (vector_slot(table, slots) == 0U || handler_in(image, table, slots) != nullptr) ++slots;
    if (place.size == 0) table = table.first(std::min(table.size(), slots * 4));
    if (reset->address == image.entry_point()) return table;
    if (best.empty()) best = table;
  }
  return best;
}

}  // namespace

const Symbol* Image::vector_handler(unsigned exception) const {
  if (architecture() != Architecture::kArmM || exception == 0) return nullptr;
  if (!data_->vector_table) data_->vector_table = find_vector_table(*this, data_->file);
  return handler_in(*this, *data_->vector_table, exception);
}

}  // namespace tickprof::symbols
