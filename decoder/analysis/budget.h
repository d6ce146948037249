#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "analysis/limits.h"
#include "analysis/schedule.h"

namespace tickprof {

enum class Outcome { kPass, kInconclusive, kFail, kError };

const char* outcome_name(Outcome outcome);

/// How one bound fared.
struct Verdict {
  const Limit* limit = nullptr;
  const Bound* bound = nullptr;
  Outcome outcome = Outcome::kPass;
  std::optional<std::uint64_t> ticks;  ///< The worst that was measured,
  std::optional<double> share;         ///< or this.
  std::optional<std::uint64_t> at;     ///< When the worst case began.
  std::string reason;                  ///< For an error or a doubt; of a pass, a remark.
};

/// Measures what some limits name, and judges it.
class Budget {
 public:
  Budget(Model& model, std::vector<Limit> limits);

  std::vector<Observer*> observers();
  /// Once the observers have finished.
  std::vector<Verdict> verdicts() const;

 private:
  /// Fills in the measurement. Throws Error if there is nothing to measure.
  void measure(const Observer* observer, Verdict& verdict) const;
  void measure_share(Verdict& verdict) const;
  bool is_breach(const Verdict& verdict) const;
  void note_early_end(const Observer* observer, Verdict& verdict) const;
  std::string doubt() const;

  Model& model_;
  std::vector<Limit> limits_;
  std::vector<std::unique_ptr<Observer>> observers_;  ///< By limit; null for a CPU share.
  Schedule schedule_;
};

}  // namespace tickprof
