// The spellings of a function's name.

#include <llvm/Demangle/Demangle.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "symbols/image.h"

namespace tickprof::symbols {
namespace {

/// Takes over a text of LLVM's demangler, and drops from it what nobody types.
std::string tidy(char* demangled) {
  const std::unique_ptr<char, decltype(&std::free)> owner(demangled, &std::free);
  std::string name = demangled != nullptr ? demangled : "";
  for (const auto& [open, close] : {std::pair("(anonymous namespace)", "::"), {"[abi:", "]"}}) {
    for (std::size_t at = name.find(open); at != name.npos; at = name.find(open, at)) {
      const std::size_t end = name.find(close, at);
      name.erase(at, end == name.npos ? end : end + std::string_view(close).size() - at);
    }
  }
  return name;
}

std::string without_template_arguments(std::string_view scope) {
  std::string plain;
  int depth = 0;
  for (const char letter : scope) {
    depth += letter == '<' ? 1 : 0;
    if (depth == 0) plain += letter;
    depth -= letter == '>' ? 1 : 0;
  }
  return plain;
}

/// For `dsp::Fir<float>::run(int)`: that, `dsp::Fir<float>::run` and `dsp::Fir::run`.
bool spells(std::string_view linkage_name, std::string_view text) {
  const std::string stem(strip_clone_suffix(linkage_name));
  if (text == linkage_name || text == stem) return true;
  llvm::ItaniumPartialDemangler parts;
  if (parts.partialDemangle(stem.c_str()) || !parts.isFunction()) return false;
  const std::string name = tidy(parts.getFunctionName(nullptr, nullptr));
  std::string scope = tidy(parts.getFunctionDeclContextName(nullptr, nullptr));
  if (!scope.empty() && !scope.ends_with("::")) scope += "::";
  const std::string base = tidy(parts.getFunctionBaseName(nullptr, nullptr));
  const std::string whole = source_name(stem);
  return text == name || text == name + tidy(parts.getFunctionParameters(nullptr, nullptr)) ||
         text == without_template_arguments(scope) + base || text == whole ||
         (whole.starts_with(text) && whole[text.size()] == '(');
}

}  // namespace

std::string_view strip_clone_suffix(std::string_view linkage_name) {
  return linkage_name.substr(0, linkage_name.find('.', 1));
}

std::string source_name(std::string_view linkage_name) {
  const std::string name(strip_clone_suffix(linkage_name));
  return name.starts_with("_Z") ? llvm::demangle(name) : name;
}

bool Symbol::is_called(std::string_view text) const {
  return spells(linkage_name, text) ||
         std::any_of(linkage_aliases.begin(), linkage_aliases.end(),
                     [&](const std::string& alias) { return spells(alias, text); });
}

}  // namespace tickprof::symbols
