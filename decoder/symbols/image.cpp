#include "symbols/image.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>
#include <tuple>

#include "base/error.h"
#include "rules/policy.h"
#include "symbols/debug_info.h"
#include "symbols/elf_file.h"
#include "symbols/interval_index.h"
#include "symbols/patches.h"
#include "symbols/signature.h"
#include "symbols/source_marks.h"

namespace tickprof::symbols {
namespace {

using Type = ElfSymbol::Type;

/// Arm's and RISC-V's ELF specifications mark where code and data start with the symbols `$a`,
/// `$t`, `$x` and `$d`.
struct Mapping {
  std::uint64_t address;
  char kind;
};

/// A label inside its scheduler. As a function of its own, it shows the time without a thread.
constexpr std::string_view kThreadXIdleLoop = "__tx_ts_wait";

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
                  .thumb = own.thumb,
                  .is_local = own.binding == ElfSymbol::Binding::kLocal};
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
    if (const ElfSection* table = section(Patches::kSection)) patches = Patches::read(table->bytes);
  }

  std::vector<Mapping>::const_iterator mapping_after(std::uint64_t address) const {
    return std::partition_point(mappings.begin(), mappings.end(),
                                [&](const Mapping& m) { return m.address <= address; });
  }

  /// Assembly often has neither `.type` nor `.size`: an exported label on code counts too.
  bool is_entry_label(const ElfSymbol& symbol, char& kind) const {
    const auto next = mapping_after(symbol.address);
    kind = next == mappings.begin() ? 'x' : std::prev(next)->kind;
    const bool is_entry =
        symbol.binding != ElfSymbol::Binding::kLocal || symbol.name == kThreadXIdleLoop;
    return symbol.type == Type::kLabel && is_entry && lies_in_code(symbol) && kind != 'd';
  }

  /// A handler in assembly that states no size gets that of the weak default which it replaces, and
  /// GNU ld keeps that. It shows in the code that follows, which no symbol claims.
  bool has_size_of_default(const ElfSymbol& own, std::uint64_t size) const {
    constexpr std::uint64_t kMostPadding = 14;
    const std::vector<ElfSymbol>& symbols = file.symbols();
    const std::uint64_t end = own.address + size;
    if (!default_sizes.contains(size) || own.binding != ElfSymbol::Binding::kGlobal ||
        !lies_in_code(own) || mappings.empty() || mappings.front().address > end ||
        std::prev(mapping_after(end))->kind == 'd') {
      return false;
    }
    const auto next = std::find_if(&own, symbols.data() + symbols.size(), [&](const auto& each) {
      return each.address > own.address && each.type != Type::kLabel;
    });
    const std::uint64_t last = own.section->address + own.section->size;
    return (next != symbols.data() + symbols.size() ? std::min(next->address, last) : last) >
           end + kMostPadding;
  }

  void collect_functions() {
    const std::vector<ElfSymbol>& symbols = file.symbols();
    for (std::size_t i = 2; i < symbols.size(); ++i) {
      const auto is_alias = [&](const ElfSymbol& each) {
        return each.address == symbols[i].address && each.type == Type::kFunction &&
               each.binding == ElfSymbol::Binding::kWeak;
      };
      if (std::all_of(&symbols[i - 2], &symbols[i] + 1, is_alias)) {
        default_sizes.insert(symbols[i].size);
      }
    }
    std::uint64_t covered = 0;  // The end of the last function or object with a stated size.
    bool open = false;          // Whether the last function's size is only an upper bound.
    for (auto next = symbols.begin(); next != symbols.end();) {
      const std::uint64_t address = next->address;
      std::vector<const ElfSymbol*> names;
      std::vector<const ElfSymbol*> labels;
      bool has_object = false;
      char kind = 0;
      for (; next != symbols.end() && next->address == address; ++next) {
        // IAR gives its local labels, such as `??main_0`, the type of a function.
        if (next->name.starts_with("??")) continue;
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
      if (has_size_of_default(own, function.size)) function.size = 0;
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
  std::set<std::uint64_t> default_sizes;  ///< Of functions with many weak names.
  IntervalIndex<const Symbol*> by_address;
  std::unique_ptr<DebugInfo> debug;
  SourceMarks source_marks;
  std::optional<Range> vector_table;
  Patches patches;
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
  std::vector<std::string> names;
  for (InlineLevel& level : inline_levels(address)) names.push_back(std::move(level.name));
  return names;
}

std::vector<InlineLevel> Image::inline_levels(std::uint64_t address) const {
  const Symbol* function = function_at(address);
  if (function == nullptr) return {};
  return data_->debug_info().levels_at(*function, address);
}

bool Image::is_inlined(const Symbol& function) const {
  return data_->debug_info().is_inlined(function);
}

bool Image::refuses_probes(const Symbol& function) const {
  DebugInfo& debug = data_->debug_info();
  return debug.has_no_probes_mark(function) ||
         std::ranges::any_of(debug.declarations(function), [&](const SourceLine& declaration) {
           return data_->source_marks.is_marked(declaration);
         });
}

std::optional<Signature> Image::signature(const Symbol& function) const {
  std::optional<Signature> signature = data_->debug_info().signature(function);
  if (signature) signature->uses_float_registers = data_->file.uses_float_registers();
  return signature;
}

bool Image::runs_from_ram(std::uint64_t address) const {
  return std::ranges::any_of(data_->file.sections(), [&](const ElfSection& section) {
    return section.loaded && address - section.address < section.size &&
           (section.in_ram || rules::is_ram_section(std::string(section.name)));
  });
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

std::optional<Range> Image::object_at(std::uint64_t address) const {
  for (const ElfSymbol& each : data_->file.symbols()) {
    if (each.type == Type::kObject && address - each.address < each.size) {
      return Range{each.address, each.size};
    }
  }
  return std::nullopt;
}

std::optional<Range> Image::find_section(std::string_view name) const {
  const ElfSection* section = data_->section(name);
  if (section == nullptr) return std::nullopt;
  return Range{section->address, section->size};
}

std::vector<Range> Image::loaded_sections() const {
  std::vector<Range> all;
  for (const ElfSection& section : data_->file.sections()) {
    if (section.loaded) all.push_back({section.address, section.bytes.size()});
  }
  return all;
}

std::span<const std::uint8_t> Image::bytes_at(std::uint64_t address) const {
  for (const ElfSection& section : data_->file.sections()) {
    if (section.loaded && address - section.address < section.bytes.size()) {
      return section.bytes.subspan(address - section.address);
    }
  }
  return {};
}

bool Image::is_constant(std::uint64_t address) const {
  const auto holds = [&](const auto& each) { return address - each.address < each.size; };
  const auto is_variable = [&](const ElfSymbol& each) {
    return each.type == Type::kObject && holds(each);
  };
  return std::ranges::any_of(data_->file.sections(), [&](const ElfSection& section) {
    if (!section.loaded || !holds(section)) return false;
    // Literals may share a writable section with code, or be copied to RAM. They have no symbol.
    return !section.in_ram ||
           ((section.executable || section.name.find("rodata") != std::string_view::npos) &&
            std::ranges::none_of(data_->file.symbols(), is_variable));
  });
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

/// As it was linked. Nothing if the table has no such slot.
std::optional<std::uint32_t> vector_slot(const Image& image, Range table, std::size_t slot) {
  if (slot >= table.size / 4) return std::nullopt;
  std::array<std::uint8_t, 4> bytes{};
  std::copy_n(image.bytes_at(table.address).subspan(slot * 4).begin(), 4, bytes.begin());
  image.patches().restore(table.address + slot * 4, bytes);
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | std::uint32_t{bytes[3]} << 24;
}

const Symbol* handler_in(const Image& image, Range table, std::size_t slot) {
  const std::uint32_t vector = vector_slot(image, table, slot).value_or(0);
  const Symbol* function = image.function_at(vector);
  return function != nullptr && vector == function->address + 1 ? function : nullptr;
}

/// Every vendor names the table differently, so it is known by its shape: an aligned stack pointer
/// and then the reset handler, at the start of a section or symbol. A table ends with its object,
/// or else before the first word that is no vector.
Range find_vector_table(const Image& image, const ElfFile& file) {
  std::vector<Range> places;
  for (const ElfSymbol& symbol : file.symbols()) {
    if (symbol.type == Type::kObject) places.push_back({symbol.address, symbol.size});
  }
  for (const ElfSection& section : file.sections()) {
    if (section.loaded) places.push_back({section.address, 0});
  }
  Range best;
  for (const Range& place : places) {
    if (place.address % 128 != 0) continue;  // The least alignment that VTOR can hold.
    Range table{place.address, image.bytes_at(place.address).size()};
    if (place.size != 0) table.size = std::min(table.size, place.size);
    const Symbol* reset = handler_in(image, table, 1);
    const std::uint32_t stack = vector_slot(image, table, 0).value_or(0);
    if (reset == nullptr || stack == 0 || stack % 4 != 0) continue;

    std::size_t slots = 16;  // Vendors keep checksums and flags in the reserved slots below 16.
    while (vector_slot(image, table, slots) == 0U || handler_in(image, table, slots) != nullptr)
      ++slots;
    if (place.size == 0) table.size = std::min<std::uint64_t>(table.size, slots * 4);
    if (reset->address == image.entry_point()) return table;
    if (best.size == 0) best = table;
  }
  return best;
}

}  // namespace

const Symbol* Image::vector_handler(unsigned exception) const {
  if (architecture() != Architecture::kArmM || exception == 0) return nullptr;
  return handler_in(*this, vector_table(), exception);
}

Range Image::vector_table() const {
  if (!data_->vector_table) data_->vector_table = find_vector_table(*this, data_->file);
  return *data_->vector_table;
}

const Patches& Image::patches() const { return data_->patches; }

}  // namespace tickprof::symbols
