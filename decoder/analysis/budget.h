#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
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
  std::optional<std::uint64_t> ticks;   ///< The worst that was measured,
  std::optional<double> share;          ///< or this,
  std::optional<std::uint64_t> amount;  ///< or these bytes or this count.
  std::string culprit;                  ///< The worst stack or function, of a limit on all of them.
  std::optional<std::uint64_t> at;      ///< When the worst case began.
  std::string reason;                   ///< For an error or a doubt; of a pass, a remark.
  Doubts doubts = 0;                    ///< About the measurement.
  /// Those of them that can only have moved it towards the bound.
  Doubts harmless = 0;
  /// The most ticks that the doubts leave possible, if they bound it, and why that may be more.
  std::uint64_t at_most = 0;
  std::string why_more;
  std::pair<double, double> share_range;
};

/// Measures what some limits name, and judges it.
class Budget {
 public:
  /// Whether a call of the function can put the core to sleep.
  using MaySleep = std::function<bool(const symbols::Symbol*)>;

  Budget(Model& model, std::vector<Limit> limits, MaySleep may_sleep);

  std::vector<Observer*> observers();
  /// Once the observers have finished.
  std::vector<Verdict> verdicts() const;

 private:
  /// Fills in the measurement. Throws Error if there is nothing to measure.
  void measure(const Observer* observer, Verdict& verdict) const;
  void measure_share(Verdict& verdict) const;
  bool is_breach(const Verdict& verdict) const;
  void judge(Verdict& verdict) const;
  void note_early_end(const Observer* observer, Verdict& verdict) const;
  std::string doubt() const;

  Model& model_;
  MaySleep may_sleep_;
  std::vector<Limit> limits_;
  /// By limit; null for those that share one of the following.
  std::vector<std::unique_ptr<Observer>> observers_;
  std::unique_ptr<Observer> stacks_;
  std::unique_ptr<Observer> heap_;
  Schedule schedule_;
};

}  // namespace tickprof
