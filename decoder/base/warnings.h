#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tickprof {

struct Warning {
  std::string code;     ///< Stable, for programs: `counter-stuck`.
  std::string message;  ///< The first line says what is wrong, the others what to do.

  std::string headline() const { return message.substr(0, message.find('\n')); }
  /// A new kind of warning casts doubt on the times of calls until it is listed here.
  bool is_harmless() const { return code == "unknown-records" || code.starts_with("samples-"); }
};

/// At most one warning per code, so that a fault that repeats cannot flood the output.
class Warnings {
 public:
  /// Replaces an earlier warning of the same code.
  void add(std::string_view code, std::string message) {
    const auto found = std::find_if(all_.begin(), all_.end(),
                                    [&](const Warning& each) { return each.code == code; });
    if (found == all_.end()) {
      all_.push_back({std::string(code), std::move(message)});
    } else {
      found->message = std::move(message);
    }
  }

  bool has(std::string_view code) const {
    return std::any_of(all_.begin(), all_.end(),
                       [&](const Warning& each) { return each.code == code; });
  }

  const std::vector<Warning>& all() const { return all_; }

 private:
  std::vector<Warning> all_;
};

}  // namespace tickprof
