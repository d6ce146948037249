#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "events/doubt.h"
#include "stacks/context_table.h"
#include "stacks/function_table.h"

namespace tickprof {

/// The one source of shares: those that the firmware would have without probes.
///
/// Interrupts and tasks come at the world's pace, so a context's share is its compensated time over
/// the real clock. What the probes took goes back to whatever would have filled that time on the
/// core: a wait that they interrupted, its idle tasks, its sleep, or else its background, the least
/// urgent code that keeps running.
class Account {
 public:
  explicit Account(const ContextTable& contexts) : contexts_(&contexts) {}

  /// A context ran for `ticks`, and for `removed` more that compensation took out.
  void book(unsigned core, ContextId context, std::uint64_t ticks, std::uint64_t removed);
  /// Some of the `ticks` that were booked prove to have been the probes'. Returns how many could
  /// be.
  std::uint64_t remove(unsigned core, ContextId context, std::uint64_t ticks);
  /// Probes took `ticks` from a loop that polls, or unless `is_sure` from code that has one.
  void poll(unsigned core, ContextId context, double ticks, bool is_sure);
  /// A function's self time of `ticks` was sleep, or unless `is_sure` sleep and work.
  void sleep(ContextId context, FunctionId function, std::uint64_t ticks, bool is_sure);
  void doubt(ContextId context, Doubts doubts) { entry(context).doubts |= doubts; }
  /// What the core runs next does not follow from what it ran last.
  void lose_track(unsigned core) { core_at(core).ran_task = false; }

  /// Works out the figures below, as parts of `whole` ticks by the clock. Only once.
  void settle(std::uint64_t whole, Doubts of_all);

  std::uint64_t whole() const { return whole_; }
  /// The share that `ticks` of a context's compensated time stand for, if it was awake.
  double share(ContextId context, std::uint64_t ticks) const {
    return part(ticks, at(context).stretch);
  }
  /// The same for a function's self time, which may be sleep.
  double share(ContextId context, FunctionId function, std::uint64_t ticks) const {
    const Entry own = at(context);
    return part(ticks, own.stretch + (sleeps(context, function) ? own.sleep_stretch : 0));
  }
  std::uint64_t ticks(ContextId context) const { return at(context).ticks; }
  /// With its sleep.
  double share(ContextId context) const {
    const Entry own = at(context);
    return part(own.ticks, own.stretch) + part(own.asleep, own.sleep_stretch);
  }
  /// Whether it gets back what the probes took.
  bool fills(ContextId context) const { return at(context).fills; }

  // Sleep outside idle tasks.
  bool sleeps(ContextId context, FunctionId function) const {
    return sleepers_.contains({context, function});
  }
  /// Whether it was found to work as well as sleep, in any context.
  bool works_too(FunctionId function) const { return workers_.contains(function); }
  std::uint64_t sleep_ticks(ContextId context) const { return at(context).asleep; }
  double sleep_share(ContextId context) const {
    const Entry own = at(context);
    return part(own.asleep, own.stretch + own.sleep_stretch);
  }
  /// Of functions that both work and sleep.
  double may_sleep_share(ContextId context) const {
    return part(at(context).maybe_asleep, at(context).stretch);
  }

  /// The least and the most that it can be. They differ where it has kProbesDominate.
  std::pair<double, double> share_range(ContextId context) const;
  /// By what part of itself a share within the context may be too low, because code that probes
  /// have changed took the time that it would have filled.
  double crowding(ContextId context) const { return at(context).crowding; }
  /// Why the context's time and share are not exact.
  Doubts doubts(ContextId context) const { return at(context).settled_doubts; }

 private:
  struct Entry {
    std::uint64_t ticks = 0;
    std::uint64_t removed = 0;
    std::uint64_t asleep = 0;  ///< These two are parts of `ticks`.
    std::uint64_t maybe_asleep = 0;
    bool fills = false;
    Doubts doubts = 0;
    Doubts settled_doubts = 0;
    double stretch = 1;        ///< More for one that gets the probes' time back.
    double sleep_stretch = 0;  ///< What its sleep gets besides.
    double slack = 0;          ///< What the share may be off by: too low if positive.
    double shift = 0;          ///< How far changed code is likely to have moved its time.
    double crowding = 0;
  };

  /// One context's time on one core.
  struct Turns {
    std::uint64_t ticks = 0;
    std::uint64_t removed = 0;
    std::uint64_t first = 0;  ///< By the core's clock.
    std::uint64_t last = 0;
    double polled = 0;
    double maybe_polled = 0;
    bool follows_task = false;
  };

  struct Core {
    std::vector<Turns> turns;  ///< By context.
    std::uint64_t clock = 0;
    bool ran_task = false;
  };

  Entry& entry(ContextId context);
  Entry at(ContextId context) const {
    return context < entries_.size() ? entries_[context] : Entry{};
  }
  Core& core_at(unsigned core);
  Turns& turns_of(unsigned core, ContextId context);
  double part(std::uint64_t ticks, double stretch) const {
    return whole_ != 0 ? static_cast<double>(ticks) * stretch / static_cast<double>(whole_) : 0;
  }
  void give_back(const Core& core);
  void weigh_changed_code(const Core& core);
  std::vector<ContextId> fillers(const Core& core) const;

  const ContextTable* contexts_;
  std::vector<Entry> entries_;
  std::vector<Core> cores_;
  std::set<std::pair<ContextId, FunctionId>> sleepers_;
  std::set<FunctionId> workers_;
  std::uint64_t whole_ = 0;
};

}  // namespace tickprof
