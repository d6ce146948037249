#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "names.h"

namespace tickprof::plugin {

constexpr std::string_view kEnterHook = "__cyg_profile_func_enter";
constexpr std::string_view kExitHook = "__cyg_profile_func_exit";
constexpr std::string_view kCallEnterHook = "tickprof_call_enter";
constexpr std::string_view kCallExitHook = "tickprof_call_exit";

/// The CALL_SITES functions. Their text, one name a line, goes with each caller to the late pass.
class CallSites {
 public:
  explicit CallSites(const std::string& text = "");
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool has(const std::string& symbol) const;

 private:
  std::string text_;
  std::vector<NamePattern> names_;
};

enum class Verdict {
  kUntouchable,  ///< The runtime or the counter: no probe of any kind.
  kExcluded,     ///< No probes of its own, but its calls to CALL_SITES functions are measured.
  kProbed,       ///< After inlining, only if it is big enough or has a loop.
  kForced,       ///< Included by name, so probed whatever its size.
};

/// Which functions get probes. Both plugins ask this class, so they agree.
class Policy {
 public:
  Policy();

  /// Takes one plugin argument (docs/instrumenting.md). Returns what is wrong with it, or "".
  std::string set(const std::string& key, const std::string& value);

  /// Takes the text of an exclusion file. Returns "LINE: what is wrong", or "".
  std::string add_rules(std::string text);

  /// `file` holds the function's definition. The compiler's side leaves out naked functions and
  /// those marked no_instrument_function before it asks.
  Verdict judge(const std::string& symbol, const std::string& file);

  [[nodiscard]] bool after_inlining() const { return after_inlining_; }

  /// A function without a loop is probed if a path through it has about this many instructions.
  [[nodiscard]] unsigned min_size(Verdict verdict) const {
    return verdict == Verdict::kForced ? 0 : min_size_;
  }

  [[nodiscard]] const CallSites& call_sites() const { return call_sites_; }

 private:
  struct Rule {
    bool include = false;
    std::optional<NamePattern> name;
    std::string file;  ///< Empty: any file.
  };
  struct File {
    bool runtime = false;
    bool start_up = false;
    std::vector<bool> fits_rule;
  };

  std::string add_rule(std::string line);
  const File& look_at(const std::string& file);

  bool after_inlining_ = false;
  unsigned min_size_ = 150;  ///< About three times what a function's two probes cost.
  std::string project_;
  std::string runtime_;
  CallSites call_sites_;
  std::vector<Rule> rules_;
  std::map<std::string, File> files_;
};

}  // namespace tickprof::plugin
