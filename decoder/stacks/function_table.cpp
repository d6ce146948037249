#include "stacks/function_table.h"

#include <algorithm>

#include <fmt/core.h>
#include <tickprof/log_format.h>

#include "base/error.h"
#include "events/event.h"

namespace tickprof {

bool Function::is_called(std::string_view text) const {
  return symbol != nullptr ? symbol->is_called(text) : name == text;
}

FunctionTable::FunctionTable(const symbols::Image* image, Recording& recording)
    : image_(image), recording_(recording) {}

FunctionId FunctionTable::containing(std::uint64_t pc) {
  if (pc == kIdleAddress) {
    return intern(kIdleAddress);
  }
  const symbols::Symbol* symbol = image_ != nullptr ? image_->function_at(pc) : nullptr;
  return intern(symbol != nullptr ? symbol->address : kOutsideFunctions);
}

symbols::SourceLine FunctionTable::definition(FunctionId id) const {
  const symbols::Symbol* symbol = functions_[id].symbol;
  return symbol != nullptr ? image_->definition(*symbol) : symbols::SourceLine{};
}

FunctionId FunctionTable::look_up(std::uint64_t address) {
  if (const auto found = ids_.find(address); found != ids_.end()) {
    return found->second;
  }
  if (ids_.size() >= kMaxFunctions) {
    throw Error(
        fmt::format("the input names more than {} different functions, which is tickprof's limit\n"
                    "It is probably damaged, or from another firmware.",
                    kMaxFunctions));
  }
  Function function = resolve(address);
  const auto [entry, is_new] = ids_.emplace(function.address, functions_.size());
  const FunctionId id = entry->second;
  if (is_new) {
    functions_.push_back(std::move(function));
  }
  ids_.emplace(address, id);
  return id;
}

Function FunctionTable::resolve(std::uint64_t address) {
  if (address == kOutsideFunctions || address == kIdleAddress) {
    return {address, address == kIdleAddress ? "(idle)" : "(unknown)", nullptr, false, false};
  }
  if (const auto named = recording_.function_names.find(address);
      named != recording_.function_names.end()) {
    return {address, named->second, nullptr, false, false};
  }
  if (image_ != nullptr) {
    // The log has no bit 0, and on some cores a function can start at an odd address.
    const symbols::Symbol* symbol = image_->function_at(address | 1);
    if (symbol != nullptr && (symbol->address | 1) == (address | 1)) {
      return {symbol->address, symbol->name, symbol};
    }
    const std::string_view prefix = format::kRegionPrefix;
    if (const auto text = image_->string_at(address); text && text->starts_with(prefix)) {
      // Each use of a region's name may have its own copy of the string.
      const std::string name = text->substr(prefix.size());
      const auto twin = std::find_if(functions_.begin(), functions_.end(), [&](const Function& f) {
        return f.is_region && f.name == name;
      });
      return {twin != functions_.end() ? twin->address : address, name, nullptr, true};
    }
    recording_.warnings.add(
        "unknown-address",
        fmt::format("{} address(es) in the log, such as {:#x}, start no function of {}\n"
                    "They are shown as numbers. Give the ELF file that the target was running.",
                    ++unknown_, address, image_->path()));
  }
  return {address, fmt::format("{:#010x}", address)};
}

}  // namespace tickprof
