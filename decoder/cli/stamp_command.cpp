// The target cannot find all of its code, and may not be allowed to read it. So the firmware's
// identity is worked out here, and written into a word that the runtime copies to each log.
// Before that, the firmware loses the probes that would fault, and is checked.

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/error.h"
#include "check/shims.h"
#include "check/unsafe_probes.h"
#include "cli/command.h"
#include "cli/link_checks.h"
#include "format/log.h"
#include "output/terminal.h"
#include "platform/process.h"
#include "symbols/elf_file.h"

namespace tickprof {
namespace {

using symbols::ElfSection;
using symbols::ElfSymbol;

struct Stamp {
  std::uint64_t offset;  ///< In the file.
  std::uint32_t value;
  unsigned size = 4;
};

/// Covers each byte and the address of every section with code, also of one that is mostly data.
Stamp stamp_for(const std::string& path) {
  const symbols::ElfFile file(path);
  const auto word = std::ranges::find(file.symbols(), "tickprof_build_id", &ElfSymbol::name);
  if (word == file.symbols().end() || word->section == nullptr || word->section->bytes.size() < 4 ||
      word->address - word->section->address > word->section->bytes.size() - 4) {
    throw Error(fmt::format(
        "{} has no word to stamp\nGive a firmware that calls tickprof_start(), before `strip`.",
        path));
  }
  std::set<const ElfSection*> with_functions;
  for (const ElfSymbol& symbol : file.symbols()) {
    if (symbol.type == ElfSymbol::Type::kFunction) with_functions.insert(symbol.section);
  }
  const std::uint64_t offset = word->section->offset + (word->address - word->section->address);
  std::uint32_t hash = 0;
  for (const ElfSection& section : file.sections()) {
    if (section.loaded && (section.executable || with_functions.contains(&section))) {
      hash = format::mix(hash + 1, static_cast<std::uint32_t>(section.address));
      for (std::size_t i = 0; i < section.bytes.size(); ++i) {
        hash = format::mix(hash, section.offset + i - offset < 4 ? 0 : section.bytes[i]);
      }
    }
  }
  return {offset, std::max(hash, 1U)};
}

void write(const std::string& path, const Stamp& stamp) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  file.seekp(static_cast<std::streamoff>(stamp.offset));
  if (!file.write(reinterpret_cast<const char*>(&stamp.value), stamp.size).flush()) {
    throw Error(fmt::format("cannot write to {}\nCheck its permissions.", path));
  }
}

std::uint64_t offset_of(const symbols::ElfFile& file, std::uint64_t address) {
  const auto section = std::ranges::find_if(file.sections(), [&](const ElfSection& one) {
    return one.loaded && address - one.address < one.bytes.size();
  });
  return section->offset + (address - section->address);
}

void tell(std::string_view what, const std::vector<std::string>& names) {
  if (!names.empty()) {
    fmt::print("tickprof: {}: {}\n", what, printable(fmt::format("{}", fmt::join(names, ", "))));
  }
}

/// A build that had no plugin to spare naked functions says so by a symbol.
std::vector<Stamp> without_unsafe_probes(const std::string& path) {
  const symbols::ElfFile file(path);
  std::vector<Stamp> changes;
  const bool lacks_plugin =
      std::ranges::count(file.symbols(), "tickprof_without_plugin", &ElfSymbol::name) != 0;
  const check::Removal removal = check::remove_unsafe_probes(symbols::Image(path), lacks_plugin);
  for (const check::Removal::Instruction& each : removal.instructions) {
    changes.push_back({offset_of(file, each.address), each.code, each.size});
  }
  tell("took the probes out of naked functions", removal.naked);
  tell("took the probes out of functions in RAM, since TICKPROF_HOOK_SECTION is not there",
       removal.in_ram);
  return changes;
}

std::vector<Stamp> with_shims_rerouted(const std::string& path) {
  const symbols::ElfFile file(path);
  const check::Rerouting rerouting = check::reroute_shimmed_calls(symbols::Image(path));
  std::vector<Stamp> changes;
  changes.reserve(rerouting.calls.size());
  for (const check::Rerouting::Call& call : rerouting.calls) {
    changes.push_back({offset_of(file, call.address), call.code});
  }
  tell("CALL_SITES leaves out the calls from functions in RAM", rerouting.unmeasured);
  return changes;
}

void make_safe(const std::string& path) {
  for (const Stamp& change : without_unsafe_probes(path)) write(path, change);
  for (const Stamp& change : with_shims_rerouted(path)) write(path, change);
}

bool can_be_read(const std::string& path) {
  try {
    return !symbols::Image(path).functions().empty();
  } catch (const Error&) {
    return false;
  }
}

class StampCommand : public Command {
 public:
  void declare(Options& options) override {
    options.value("target", words_, "FILE", "The ELF file, or after -- the command that links it",
                  true);
  }

  int run() override {
    if (words_.size() == 1) {
      make_safe(words_[0]);
      check_linked(words_[0]);
      write(words_[0], stamp_for(words_[0]));
      return kExitDone;
    }
    const int status =
        run_program(words_, {}, {}, 0, "Give one ELF file, or a whole link command.").value_or(1);
    const LinkCommand link{words_};
    const std::string output = link.output();
    if (status != 0 || !symbols::Image::is_elf(output)) {
      return status;
    }
    try {
      refuse_lost_vectors(link);
      if (!can_be_read(output)) {
        return status;
      }
      make_safe(output);
      check_linked(output);
    } catch (const Error&) {
      std::filesystem::remove(output);  // Or Make would take it as up to date.
      throw;
    }
    Stamp stamp{};
    try {
      stamp = stamp_for(output);
    } catch (const Error&) {
      return status;  // A link is no worse for making something that never records.
    }
    write(output, stamp);
    return status;
  }

 private:
  std::vector<std::string> words_;
};

const Registration<StampCommand> kRegistration(
    "stamp", "Write a hash of all its code into a firmware, to tie its logs to it",
    "tickprof stamp firmware.elf");

}  // namespace
}  // namespace tickprof
