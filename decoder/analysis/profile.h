#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "analysis/distribution.h"
#include "analysis/sample_watch.h"
#include "analysis/spread.h"
#include "stacks/model.h"
#include "stacks/observer.h"

namespace tickprof {

/// The figures of one function; the report's JSON fields say what each means.
struct FunctionStats {
  std::uint64_t calls = 0;
  std::uint64_t exits = 0;
  std::uint64_t self = 0;
  std::uint64_t total = 0;
  std::uint64_t elapsed = 0;
  std::uint64_t unwound = 0;
  std::uint64_t samples = 0;
  std::uint64_t partial_calls = 0;
  std::uint64_t partial_self = 0;  ///< The part of `self` in calls that were not seen whole.
  std::uint64_t last = 0;          ///< The total of the latest whole call.
  Moment worst_start;              ///< Of the first whole call that took durations.max().
  ContextId worst_context = kNoContext;
  Cadence entries;
  Distribution durations;  ///< Totals of whole calls.

  bool seen() const { return calls != 0 || exits != 0 || total != 0 || samples != 0; }

  /// Of the whole calls.
  double mean_self() const;

  /// Takes in another part of the same function's calls. The periods are not merged.
  void add(const FunctionStats& other);

 private:
  friend class Profile;
  bool has_call_sites_ = false;
};

/// Figures per function. Its memory does not grow with the events.
class Profile final : public Observer {
 public:
  explicit Profile(Model& model) : model_(model) {}

  void on_enter(const Entry& entry) override;
  void on_exit(const Call& call) override;
  void on_calls(PlainCalls& calls) override;
  void on_event(const Event& event, ContextId context, Moment at) override;
  void on_gap(const Gap& gap) override;
  void on_end(unsigned core, Moment at) override;
  void on_record(unsigned core, format::RecordKind kind,
                 std::span<const std::uint32_t> payload) override;
  void on_finish() override;
  bool needs_nesting() const override { return false; }
  bool takes_totals() const override { return true; }

  /// By FunctionId; as long as the FunctionTable once the input has ended.
  const std::vector<FunctionStats>& functions() const { return functions_; }

  /// Calls measured at their call sites, by callee and return address.
  const std::map<std::pair<FunctionId, std::uint64_t>, FunctionStats>& call_sites() const {
    return call_sites_;
  }

  /// For a callee in call_sites(): its calls that came with no call site, or null.
  const FunctionStats* without_call_site(FunctionId function) const;

  /// What shares are shares of: the sum of all self times, or for pins the recording's length.
  std::uint64_t whole() const;
  std::uint64_t samples() const { return samples_; }

  /// Whether a call's own time is too short, beside the counter's resolution and the probes' cost,
  /// to be trusted.
  bool is_too_short(const FunctionStats& stats) const;

 private:
  [[gnu::cold]] void make_room(std::size_t functions);
  void add_to_call_site(FunctionStats& own, const Call& call);

  FunctionStats& stats(FunctionId function) {
    if (function >= known_) [[unlikely]] {
      make_room(function + 1);
    }
    return functions_[function];
  }

  Model& model_;
  std::vector<FunctionStats> functions_;
  std::size_t known_ = 0;  ///< functions_.size(), without its division.
  std::map<std::pair<FunctionId, std::uint64_t>, FunctionStats> call_sites_;
  std::map<FunctionId, FunctionStats> without_call_site_;
  Stretch stretch_ = 0;
  std::uint64_t samples_ = 0;
  SampleWatch sample_watch_;
};

}  // namespace tickprof
