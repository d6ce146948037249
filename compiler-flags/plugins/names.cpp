#include "names.h"

#include <cxxabi.h>
#include <fnmatch.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <string_view>

namespace tickprof::plugin {
namespace {

constexpr size_t kNone = std::string::npos;
constexpr std::string_view kOperator = "operator";

bool is_mangled(const std::string& name) { return name.rfind("_Z", 0) == 0; }

bool is_identifier(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

/// Erases each stretch from `open` to the next `close`.
void erase_all(std::string& text, std::string_view open, std::string_view close) {
  for (size_t at = text.find(open); at != kNone; at = text.find(open, at)) {
    const size_t end = text.find(close, at);
    text.erase(at, end == kNone ? kNone : end + close.size() - at);
  }
}

/// Drops what nobody types.
std::string tidy(std::string name) {
  erase_all(name, "(anonymous namespace)", "::");
  erase_all(name, "[abi:", "]");
  return name;
}

size_t find_operator(const std::string& name) {
  for (size_t at = name.find(kOperator); at != kNone; at = name.find(kOperator, at + 1)) {
    const size_t end = at + kOperator.size();
    if ((at == 0 || !is_identifier(name[at - 1])) && end < name.size() &&
        !is_identifier(name[end])) {
      return at;
    }
  }
  return kNone;
}

size_t find_parameters(const std::string& signature) {
  int depth = 0;
  for (size_t at = signature.rfind(')'); at != kNone; --at) {
    depth += static_cast<int>(signature[at] == ')') - static_cast<int>(signature[at] == '(');
    if (depth == 0) return at;
  }
  return signature.size();
}

std::string demangle(const std::string& name) {
  char* text = abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr);
  const std::string result = text != nullptr ? text : name;
  std::free(text);  // NOLINT(*-no-malloc, *-owning-memory): the demangler's contract
  return tidy(result);
}

Names split_signature(const std::string& linkage, const std::string& full) {
  const size_t parameters = find_parameters(full);
  const size_t name_end = std::min(parameters, find_operator(full));
  size_t start = 0;  // past the return type, which only templates have
  std::string plain;
  int depth = 0;
  for (size_t at = 0; at < name_end; ++at) {
    const char c = full[at];
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) plain += c;
    if (c == '>' || c == ')') --depth;
    if (c == ' ' && depth == 0) {
      start = at + 1;
      plain.clear();
    }
  }
  return {linkage, full.substr(start), full.substr(start, parameters - start),
          plain + full.substr(name_end, parameters - name_end)};
}

/// The length of the folders at the start of `path` that `project` lies in too.
size_t shared_folders(const std::string& path, const std::string& project) {
  const std::string folder = project + '/';
  const auto end = std::mismatch(path.begin(), path.end(), folder.begin(), folder.end()).first;
  const size_t slash = std::string_view(path).substr(0, end - path.begin()).rfind('/');
  return slash == kNone ? 0 : slash;
}

bool fits_a_part(const std::string& glob, const std::string& path, size_t least) {
  const int flags = glob.find("**") == kNone ? FNM_PATHNAME : 0;
  const bool absolute = glob.front() == '/';
  for (size_t end = path.size(); end != kNone && end > least; end = path.rfind('/', end - 1)) {
    const std::string head = path.substr(0, end);
    if (absolute && (head == glob || fnmatch(glob.c_str(), head.c_str(), flags) == 0)) return true;
    for (size_t slash = 0; !absolute && slash != kNone; slash = head.find('/', slash + 1)) {
      if (fnmatch(glob.c_str(), &head[slash + 1], flags) == 0) return true;
    }
  }
  return false;
}

}  // namespace

Names names_of(const std::string& symbol) {
  const std::string linkage = symbol.substr(0, symbol.find('.'));
  if (!is_mangled(linkage)) return {linkage, linkage, linkage, linkage};
  return split_signature(linkage, demangle(linkage));
}

NamePattern::NamePattern(const std::string& text) {
  std::string name = tidy(text);
  if (name.find(">(") != kNone) name = split_signature("", name).signature;  // as reports print it
  size_t literal = std::min(name.find('('), find_operator(name));
  if (literal == kNone && name.find_first_of("*?[") == kNone) {
    // By signature, since a constructor has several linkage names and the ELF shows any of them.
    name = names_of(name).signature;
    literal = 0;
  }
  mangled_ = is_mangled(name);
  has_parameters_ = name.find('(') != kNone;
  for (size_t at = 0; at < name.size(); ++at) {
    if (at >= literal && !is_identifier(name[at])) glob_ += '\\';
    glob_ += name[at];
  }
}

bool NamePattern::matches(const Names& names) const {
  const auto fits = [&](const std::string& name) {
    return fnmatch(glob_.c_str(), name.c_str(), 0) == 0;
  };
  if (mangled_) return fits(names.linkage);
  return (has_parameters_ && fits(names.signature)) || fits(names.qualified) || fits(names.plain);
}

std::string normal_path(const std::string& path) {
  std::error_code error;
  std::string result = std::filesystem::absolute(path, error).lexically_normal().string();
  if (!result.empty() && result.back() == '/') result.pop_back();
  return result;
}

bool path_matches(const std::string& glob, const std::string& path, const std::string& project) {
  // A glob fits any part of a path, and a folder all below it, so ** at either end adds nothing.
  std::string core = glob;
  while (core.size() > 3 && core.rfind("**/", 0) == 0) core.erase(0, 3);
  while (core.size() > 3 && core.rfind("/**") == core.size() - 3) core.resize(core.size() - 3);
  const size_t least = core.front() == '/' ? 0 : shared_folders(path, project);
  if (fits_a_part(core, path, least)) return true;
  // In the middle, it may stand for no folder at all.
  const size_t stars = core.find("/**/");
  return stars != kNone && fits_a_part(core.erase(stars, 3), path, least);
}

}  // namespace tickprof::plugin
