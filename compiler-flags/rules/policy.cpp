#include "rules/policy.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string_view>

#include "rules/lines.h"

namespace tickprof::rules {
namespace {

constexpr size_t kNone = std::string::npos;
constexpr size_t kMaxLine = 16 << 10;

constexpr const char* kDefaultRules =
#include "rules/defaults.inc"
    ;

/// The sections into which vendors' linker scripts and SDKs put code that runs from RAM.
constexpr std::array kRamSections = {
    "*[._][Rr]am*",    "[Rr]am*",        "*RAM*",      "*[._][is]ram*",  "*itcm*",
    "*ITCM*",          "*ccm*",          ".data*",     ".fast*",         ".relocate*",
    ".time_critical*", ".scratch_[xy]*", ".highcode*", "CodeQuickAccess"};

/// How CMSIS, libopencm3, the Pico SDK and others name interrupt handlers.
constexpr std::array kHandlers = {"*_Handler", "*IRQHandler", "*_isr",
                                  "*_ISR",     "isr_*",       "*_irq_handler"};

template <typename Globs>
bool fits_any(const Globs& globs, const std::string& text) {
  return std::any_of(globs.begin(), globs.end(),
                     [&](const char* glob) { return glob_matches(glob, text); });
}

std::string trim(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t");
  return first == kNone ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// The first place at which `word` starts the line or follows a blank, in any letter case.
size_t find_word(const std::string& line, std::string_view word) {
  const auto is_same = [](char lower, unsigned char any) { return lower == std::tolower(any); };
  for (size_t at = 0; at + word.size() <= line.size(); ++at) {
    if ((at == 0 || line[at - 1] == ' ' || line[at - 1] == '\t') &&
        std::equal(word.begin(), word.end(), &line[at], is_same)) {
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

/// GCC cuts a value short that has an = in it, so an argument may spell that %3D, and % as %25.
std::string decode(std::string value) {
  for (size_t at = value.find('%'); at != kNone; at = value.find('%', at + 1)) {
    if (value.compare(at, 3, "%3D") == 0) {
      value.replace(at, 3, "=");
    } else if (value.compare(at, 3, "%25") == 0) {
      value.erase(at + 1, 2);
    }
  }
  return value;
}

/// Cuts `keyword` and what follows it off the line, and returns the latter.
std::optional<std::string> take_clause(std::string& line, std::string_view keyword) {
  const size_t at = find_word(line, keyword);
  if (at == kNone || line.compare(at + keyword.size(), 1, ":") == 0) return {};  // File::open
  std::string value = trim(line.substr(at + keyword.size()));
  line = trim(line.substr(0, at));
  return value;
}

/// `signs` are texts with | between them.
bool contains_any(const std::string& path, const std::string& signs) {
  const std::string text = read_text(path).value_or("");
  std::istringstream each(signs);
  for (std::string sign; std::getline(each, sign, '|');) {
    if (text.find(sign) != kNone) return true;
  }
  return false;
}

bool is_shown_in(const Function& function, const std::string& glob) {
  const std::string shown = normal_path('/' + function.shown_file);
  return shown != normal_path(function.file) && path_matches(glob, shown, "");
}

bool is_called_by_probes(const std::string& name) {
  return name == "QueryAndResetPerformanceCounter" || is_function_hook(name);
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

std::string Policy::set(const std::string& key, const std::string& encoded) {
  const std::string value = decode(encoded);
  if (key == "after-inlining") {
    after_inlining_ = true;
  } else if (key == "every-call") {
    every_call_ = true;
  } else if (key == "hooks-in-ram") {
    hooks_in_ram_ = true;
  } else if (key == "min-size" || key == "count-by-calls") {
    const char* end = &value[value.size()];
    const auto parsed =
        std::from_chars(value.c_str(), end, key == "min-size" ? min_size_ : count_by_calls_);
    if (parsed.ec != std::errc() || parsed.ptr != end) {
      return key + " takes a whole number, not '" + value + "'";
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

std::string Policy::add_rules(const std::string& text) {
  if (text.find('\0') != kNone) return "1: this is UTF-16 or no text at all; save it as UTF-8";
  int number = 0;
  for (const Line& line : lines_of(text)) {
    ++number;
    const std::string fault = add_rule(std::string(line.text));
    if (!fault.empty()) return std::to_string(number) + ": " + fault;
  }
  return "";
}

std::string Policy::add_rule(std::string line) {
  if (line.size() > kMaxLine) return "the line passes the limit of 16 KiB; shorten it with *";
  line = trim(line.substr(0, find_word(line, "#")));
  if (line.empty()) return "";
  Rule rule;
  const char sign = line.front();
  if (sign == '+' || sign == '~') {
    rule.verdict = sign == '+' ? Verdict::kProbed : Verdict::kCounted;
    line = trim(line.substr(1));
  }
  rule.signs = take_clause(line, "containing:").value_or("");
  if (auto file = take_clause(line, "file:")) {
    std::replace(file->begin(), file->end(), '\\', '/');
    rule.file = std::filesystem::path(*file).lexically_normal().generic_string();
    while (rule.file.rfind("../", 0) == 0) rule.file.erase(0, 3);
    if (!rule.file.empty() && rule.file.back() == '/') rule.file.pop_back();
    if (rule.file.empty()) return "file: needs a path or glob after it";
  } else if (!rule.signs.empty()) {
    return "containing: needs file: and a path or glob before it";
  } else if (line.empty()) {
    return std::string(1, sign) + " needs a function or file after it";
  }
  if (!line.empty()) {
    if (std::string fault = check_name(line); !fault.empty()) return fault;
    rule.name.emplace(line);
    if (sign == '+') rule.verdict = rule.name->is_exact() ? Verdict::kWhole : Verdict::kTimed;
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
  for (const Rule& rule : rules_) {
    facts.fits_rule.push_back((rule.file.empty() || path_matches(rule.file, path, project_)) &&
                              (rule.signs.empty() || contains_any(path, rule.signs)));
  }
  return facts;
}

Verdict Policy::judge(const Function& function) {
  const Names names = names_of(function.symbol);
  const File& facts = look_at(function.file);
  if (facts.runtime || is_called_by_probes(names.plain)) return Verdict::kUntouchable;

  Verdict verdict = Verdict::kProbed;
  for (size_t index = rules_.size(); index-- > 0;) {  // the last rule that fits decides
    const Rule& rule = rules_[index];
    if (rule.name && !rule.name->matches(names)) continue;
    // `tune` tells namesakes apart by the only path that it knows.
    if (!facts.fits_rule[index] &&
        !(rule.name && rule.signs.empty() && is_shown_in(function, rule.file)))
      continue;
    verdict = rule.verdict;
    break;
  }
  // A glob that happens to fit must not bring a fault back.
  if (!hooks_in_ram_ && verdict != Verdict::kWhole && is_ram_section(function.section)) {
    return Verdict::kInRam;
  }
  if (call_sites_.has(function.symbol))
    return Verdict::kExcluded;  // or each call would count twice
  const bool is_handler = function.is_handler || fits_any(kHandlers, names.plain);
  return verdict == Verdict::kProbed && is_handler ? Verdict::kTimed : verdict;
}

bool is_ram_section(const std::string& name) {
  return name.rfind(".text.", 0) != 0 && fits_any(kRamSections, name);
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

}  // namespace tickprof::rules
