#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "analysis/arguments.h"
#include "analysis/distribution.h"
#include "analysis/periods.h"
#include "analysis/sample_watch.h"
#include "analysis/skipped_time.h"
#include "stacks/model.h"
#include "stacks/observer.h"

namespace tickprof {

class TotalsAccount;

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
  /// With kProbesDominate, the true `self` and `total` may be up to this much more.
  std::uint64_t removed = 0;
  Doubts doubts = 0;           ///< About any of its figures. Complete once the input has ended.
  Doubts self_doubts = 0;      ///< Those of them that touch its self time, and so its share.
  Doubts share_doubts = 0;     ///< Others, which touch only its share.
  double share = 0;            ///< Of the run without probes; see Account. Set at the end.
  std::uint64_t returned = 0;  ///< In totals: what it gets back of the probes' time.
  std::uint64_t idle_in_totals = 0;  ///< The part of `self` that they show to be idle time.
  Moment worst_start;                ///< Of the first whole call that took durations.max().
  ContextId worst_context = kNoContext;
  PayloadId worst_values = 0;  ///< Its arguments, if they were recorded; see CallTexts.
  Recurrence entries;
  Distribution durations;  ///< Totals of whole calls.

  bool seen() const {
    return calls != 0 || exits != 0 || total != 0 || samples != 0 ||
           (doubts & kCountIncomplete) != 0;
  }

  /// Its self time in each context that it ran in.
  std::map<ContextId, std::uint64_t> self_by_context() const;
  std::uint64_t self_in(ContextId context) const { return self_by_context()[context]; }
  void set_self_in(ContextId context, std::uint64_t ticks);

  /// Of the whole calls.
  double mean_self() const;

  /// Takes in another part of the same function's calls. The periods are not merged.
  void add(const FunctionStats& other);

 private:
  friend class Profile;

  /// Changes to `self` belong to this context from now on.
  [[gnu::cold]] void move_to(ContextId context);

  bool has_call_sites_ = false;
  ContextId context_ = kNoContext;  ///< kNoContext for totals that were kept on the target.
  std::uint64_t self_at_move_ = 0;
  std::map<ContextId, std::uint64_t> self_before_move_;
};

/// Figures per function. Its memory does not grow with the events.
class Profile final : public Observer {
 public:
  explicit Profile(Model& model) : model_(model) {}

  void on_enter(const Entry& entry) override;
  void on_exit(const Call& call) override;
  void on_calls(PlainCalls& calls) override;
  void on_switch(const Switch& change) override;
  void on_event(const Event& event, ContextId context, Moment at) override;
  void on_background(const Event& event, ContextId context, Moment at) override;
  void on_stand_in(const StandIn& call) override;
  void on_stack_reset(ContextId context) override {
    skipped_.reset_stack(context);
    values_.reset_stack(context);
  }
  void on_rest(const Rest& rest) override;
  void on_doubt(unsigned core, Doubts doubts, Moment at) override;
  void on_gap_ahead(unsigned core, Moment /*at*/) override { coverage_.stop(core); }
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

  /// The sum of all self times, or for pins the recording's length. For shares, see FunctionStats.
  std::uint64_t whole() const;
  /// False where functions ran side by side, as pins can, so that a sum of shares means nothing.
  bool shares_add_up() const { return !model_.pins_overlap; }
  std::uint64_t samples() const { return samples_; }

  /// Whether a call's own time is too short, beside the counter's resolution and the probes' cost,
  /// to be trusted.
  bool is_too_short(const FunctionStats& stats) const;

 private:
  void make_room(std::size_t functions);
  static void add_call(FunctionStats& stats, const Call& call, PayloadId values);
  void settle(FunctionId function, FunctionStats& stats, std::uint64_t sum) const;
  void spread_over_call_sites(FunctionId function);
  void add_to_call_site(FunctionStats& own, const Call& call, PayloadId values);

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
  /// The stand-ins among them. Site 0 has the latest, until its exit says where it was made.
  std::map<std::pair<FunctionId, std::uint64_t>, Estimates> stand_ins_;
  CallValues values_{model_};
  SkippedTime skipped_;
  Coverage coverage_;
  std::vector<std::uint8_t> cores_;  ///< By context: where it ran last.
  std::uint64_t samples_ = 0;
  FunctionId no_call_ = kNoFunction;  ///< The row of the time that totals have for no function.
  std::uint64_t on_target_ = 0;       ///< The length of runs of totals, which have no events.
  std::shared_ptr<TotalsAccount> totals_;  ///< A copy for a preview takes no more rows.
  SampleWatch sample_watch_;
};

}  // namespace tickprof
