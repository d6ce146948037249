#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rules/choice.h"
#include "rules/hooks.h"
#include "rules/patterns.h"

namespace tickprof::rules {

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

/// What a compiler knows of a function as it is written.
struct Function {
  std::string symbol;
  std::string file;         ///< Of its definition.
  std::string section;      ///< Empty unless the source names one.
  bool is_handler = false;  ///< By an attribute.
  std::string shown_file;   ///< As the debug information has it, after -ffile-prefix-map.
};

/// Whether code in a section of that name runs from RAM.
bool is_ram_section(const std::string& name);

/// Which functions get probes. Both plugins ask this class, so they agree.
class Policy {
 public:
  Policy();

  /// Takes one plugin argument (docs/instrumenting.md). Returns what is wrong with it, or "".
  std::string set(const std::string& key, const std::string& encoded);

  /// Takes the text of an exclusion file. Returns "LINE: what is wrong", or "".
  std::string add_rules(const std::string& text);

  /// The compiler's side leaves out naked functions and those marked no_instrument_function.
  Verdict judge(const Function& function);

  [[nodiscard]] bool after_inlining() const { return after_inlining_ && !every_call_; }
  /// Unless 0, counted functions call the runtime to count, which knows how the firmware masks
  /// interrupts and which core runs, and have a countdown for each of this many cores.
  [[nodiscard]] unsigned count_by_calls() const { return count_by_calls_; }
  [[nodiscard]] unsigned min_size() const { return min_size_; }
  [[nodiscard]] const CallSites& call_sites() const { return call_sites_; }

 private:
  struct Rule {
    Verdict verdict = Verdict::kExcluded;
    std::optional<NamePattern> name;
    std::string file;   ///< Empty: any file.
    std::string signs;  ///< Texts with | between them, one of which the file must hold.
  };
  struct File {
    bool runtime = false;
    std::vector<bool> fits_rule;
  };

  std::string add_rule(std::string line);
  const File& look_at(const std::string& file);

  bool after_inlining_ = false;
  bool every_call_ = false;
  bool hooks_in_ram_ = false;
  unsigned count_by_calls_ = 0;
  unsigned min_size_ = kDefaultMinSize;
  std::string project_;
  std::string runtime_;
  CallSites call_sites_;
  std::vector<Rule> rules_;
  std::map<std::string, File> files_;
};

}  // namespace tickprof::rules
