#include "policy.h"

#include <strings.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string_view>

namespace tickprof::plugin {
namespace {

constexpr size_t kNone = std::string::npos;
constexpr size_t kMaxLine = 16 << 10;
constexpr std::string_view kFilePrefix = "file:";

constexpr const char* kDefaultRules = R"(
# The C and C++ libraries' headers, and the compiler's own
file:include/c++
file:include/newlib
file:*-none-*/include
file:*-unknown-elf/include
file:picolibc
file:lib/gcc
file:lib/clang

file:CMSIS
file:cmsis_*.h
file:core_c[amr].h
file:core_c[amr][0-9]*.h
file:core_cm[FIS][a-z]*.h
file:core_armv8*.h
file:[mp][pm]u_armv[78].h
file:cachel1_armv7.h
file:[amr]-profile/armv*.h

file:startup.c*
file:crt0.c
Reset_Handler
SystemInit
)";

std::string trim(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t");
  return first == kNone ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// The first place at which `word` starts the line or follows a blank, in any letter case.
size_t find_word(const std::string& line, std::string_view word) {
  for (size_t at = 0; at < line.size(); ++at) {
    if ((at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t') &&
        strncasecmp(&line[at], word.data(), word.size()) == 0) {
      return at;
    }
  }
  return kNone;
}

std::optional<std::string> read_text(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  std::error_code error;
  if (!file || std::filesystem::is_directory(path, error)) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

/// The name alone would also catch an application's system_monitor.c or startup_screen.c.
bool is_start_up_file(const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  if (name.rfind("startup_", 0) != 0 && name.rfind("system_", 0) != 0) return false;
  const std::string text = read_text(path).value_or("");
  constexpr std::array kSigns = {"SystemInit",   "SystemCoreClockUpdate", "Reset_Handler",
                                 "ResetHandler", "reset_handler",         "ResetISR"};
  return std::any_of(kSigns.begin(), kSigns.end(),
                     [&](const char* sign) { return text.find(sign) != kNone; });
}

bool is_called_by_probes(const std::string& name) {
  return name == "QueryAndResetPerformanceCounter" || name == kEnterHook || name == kExitHook;
}

/// What is wrong with a function's name or glob, or "".
std::string check_name(const std::string& name) {
  if (std::count(name.begin(), name.end(), '(') != std::count(name.begin(), name.end(), ')')) {
    return "'" + name + "' lacks a parenthesis; put a name with blanks into the exclusion file";
  }
  if (name.find_first_of("(<") != kNone || name.find("operator") != kNone) return "";
  const std::string extension = std::filesystem::path(name).extension().string();
  constexpr std::array kSources = {".c", ".cc", ".cpp", ".cxx", ".h", ".hpp"};
  if (name.find_first_of("/\\") != kNone ||
      std::find(kSources.begin(), kSources.end(), extension) != kSources.end()) {
    return "'" + name + "' is no function name; for a file, write file:" + name;
  }
  if (name.find_first_of(" \t,;\"") != kNone) {
    return "'" + name + "' is no function name; write one name a line, without quotes";
  }
  return "";
}

}  // namespace

Policy::Policy() : project_(normal_path(".")) { add_rules(kDefaultRules); }

std::string Policy::set(const std::string& key, const std::string& value) {
  if (key == "after-inlining") {
    after_inlining_ = true;
  } else if (key == "min-size") {
    const char* end = &value[value.size()];
    const auto parsed = std::from_chars(value.c_str(), end, min_size_);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      return "min-size takes a whole number, not '" + value + "'";
    }
  } else if (key == "exclude-file") {
    const auto text = read_text(value);
    if (!text) return "cannot read the exclusion file " + value;
    const std::string fault = add_rules(*text);
    if (!fault.empty()) return value + ":" + fault;
  } else if (key == "rule") {
    return add_rule(value);
  } else if (key == "call-site") {
    call_sites_ = CallSites(call_sites_.text() + value + '\n');
  } else if (key == "project") {
    project_ = normal_path(value);
  } else if (key == "runtime") {
    runtime_ = normal_path(value);
  } else if (key != "stamp") {  // which only makes the command line change with the exclusions
    return "unknown plugin argument '" + key + "': see docs/instrumenting.md";
  }
  return "";
}

std::string Policy::add_rules(std::string text) {
  if (text.find('\0') != kNone) return "1: this is UTF-16 or no text at all; save it as UTF-8";
  if (text.rfind("\xEF\xBB\xBF", 0) == 0) text.erase(0, 3);
  const char line_end = text.find('\n') == kNone ? '\r' : '\n';
  std::istringstream lines(text);
  std::string line;
  for (int number = 1; std::getline(lines, line, line_end); ++number) {
    const std::string fault = add_rule(line.substr(0, line.find('\r')));
    if (!fault.empty()) return std::to_string(number) + ": " + fault;
  }
  return "";
}

std::string Policy::add_rule(std::string line) {
  if (line.size() > kMaxLine) return "the line passes the limit of 16 KiB; shorten it with *";
  line = trim(line.substr(0, find_word(line, "#")));
  if (line.empty()) return "";
  Rule rule;
  rule.include = line.front() == '+';
  if (rule.include) line = trim(line.substr(1));

  const size_t file = find_word(line, kFilePrefix);
  if (file != kNone && line.compare(file + kFilePrefix.size(), 1, ":") != 0) {  // not File::open
    rule.file = trim(line.substr(file + kFilePrefix.size()));
    std::replace(rule.file.begin(), rule.file.end(), '\\', '/');
    rule.file = std::filesystem::path(rule.file).lexically_normal().string();
    while (rule.file.rfind("../", 0) == 0) rule.file.erase(0, 3);
    if (!rule.file.empty() && rule.file.back() == '/') rule.file.pop_back();
    if (rule.file.empty()) return "file: needs a path or glob after it";
    line = trim(line.substr(0, file));
  } else if (line.empty()) {
    return "+ needs a function or file after it";
  }
  if (!line.empty()) {
    if (std::string fault = check_name(line); !fault.empty()) return fault;
    rule.name.emplace(line);
  }
  rules_.push_back(std::move(rule));
  files_.clear();
  return "";
}

const Policy::File& Policy::look_at(const std::string& file) {
  const auto [entry, is_new] = files_.try_emplace(file);
  File& facts = entry->second;
  if (!is_new) return facts;
  const std::string path = normal_path(file);
  facts.runtime = !runtime_.empty() && (path.rfind(runtime_ + "/runtime/", 0) == 0 ||
                                        path.rfind(runtime_ + "/hal/", 0) == 0);
  facts.start_up = is_start_up_file(path);
  for (const Rule& rule : rules_) {
    facts.fits_rule.push_back(rule.file.empty() || path_matches(rule.file, path, project_));
  }
  return facts;
}

Verdict Policy::judge(const std::string& symbol, const std::string& file) {
  const Names names = names_of(symbol);
  const File& facts = look_at(file);
  if (facts.runtime || is_called_by_probes(names.plain)) return Verdict::kUntouchable;
  if (call_sites_.has(symbol)) return Verdict::kExcluded;  // or each call would count twice

  for (size_t index = rules_.size(); index-- > 0;) {  // the last rule that fits decides
    const Rule& rule = rules_[index];
    if (!facts.fits_rule[index] || (rule.name && !rule.name->matches(names))) continue;
    if (!rule.include) return Verdict::kExcluded;
    return rule.name ? Verdict::kForced : Verdict::kProbed;
  }
  return facts.start_up ? Verdict::kExcluded : Verdict::kProbed;
}

CallSites::CallSites(const std::string& text) : text_(text) {
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) names_.emplace_back(line);
}

bool CallSites::has(const std::string& symbol) const {
  if (names_.empty() || is_called_by_probes(symbol) || symbol.rfind("tickprof_call_", 0) == 0) {
    return false;
  }
  const Names names = names_of(symbol);
  return std::any_of(names_.begin(), names_.end(),
                     [&](const NamePattern& name) { return name.matches(names); });
}

}  // namespace tickprof::plugin
