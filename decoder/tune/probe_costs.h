#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "stacks/observer.h"

namespace tickprof::tune {

struct ProbeCost {
  std::uint64_t calls = 0;
  std::uint64_t self_ticks = 0;
  std::uint64_t probe_ticks = 0;
  bool at_call_sites = false;  ///< Measured from its callers, so no rule takes its probes away.
};

/// One event of the log.
struct Step {
  FunctionId function;  ///< kNoFunction for an event that is no entry or exit.
  std::uint32_t ticks;  ///< Net, since the last event on its core; it saturates.
  std::uint8_t core;
};

/// Stretches of events from all through a log of any length, in bounded memory.
class StepSample {
 public:
  void add(Step step) {
    if (seen_++ / kStretch % stride_ != 0) return;
    steps_.push_back(step);
    if (steps_.size() < kStretch * kStretches) return;
    for (std::size_t kept = 1; kept < kStretches / 2; ++kept) {
      std::copy_n(&steps_[2 * kept * kStretch], kStretch, &steps_[kept * kStretch]);
    }
    steps_.resize(steps_.size() / 2);
    stride_ *= 2;
  }

  const std::vector<Step>& steps() const { return steps_; }
  std::uint64_t seen() const { return seen_; }

 private:
  static constexpr std::size_t kStretch = 2048;
  static constexpr std::size_t kStretches = 256;

  std::vector<Step> steps_;
  std::uint64_t seen_ = 0;
  std::uint64_t stride_ = 1;
};

/// Shares out the ticks that compensation took, by the function whose probe spent them.
class ProbeCosts : public Observer {
 public:
  void on_switch(const Switch& change) override {
    if (change.to != kNoContext) cores_[change.to] = static_cast<std::uint8_t>(change.core);
  }

  void on_enter(const Entry& entry) override {
    if (entry.seen) ++cost(entry.function).calls;
    pass(cores_[entry.context], entry.at, entry.function);
  }

  void on_exit(const Call& call) override {
    ProbeCost& own = cost(call.function);
    own.self_ticks += call.self;
    own.at_call_sites = own.at_call_sites || call.site != 0;
    pass(cores_[call.context], call.end, call.function);
  }

  void on_event(const Event& event, ContextId /*context*/, Moment at) override {
    pass(event.core, at, kNoFunction);
  }

  /// By FunctionId.
  const std::vector<ProbeCost>& all() const { return costs_; }
  const StepSample& sample() const { return sample_; }

 private:
  struct Last {
    FunctionId function = kNoFunction;
    std::uint64_t overhead = 0;
    std::uint64_t net = 0;
  };

  ProbeCost& cost(FunctionId function) {
    if (function >= costs_.size()) costs_.resize(function + 1);
    return costs_[function];
  }

  /// A probe does its costly work after it has read the counter, so what an interval lost belongs
  /// to the event that began it.
  void pass(unsigned core, Moment now, FunctionId next) {
    Last& last = last_[core];
    const std::uint64_t overhead = now.raw - now.net;
    if (last.function != kNoFunction && overhead > last.overhead) {
      cost(last.function).probe_ticks += overhead - last.overhead;
    }
    sample_.add(
        {next, static_cast<std::uint32_t>(std::min<std::uint64_t>(now.net - last.net, UINT32_MAX)),
         static_cast<std::uint8_t>(core)});
    last = {next, overhead, now.net};
  }

  std::array<std::uint8_t, ContextTable::kMaxContexts> cores_{};  ///< Where each ran last.
  std::vector<ProbeCost> costs_;
  std::array<Last, 256> last_;
  StepSample sample_;
};

}  // namespace tickprof::tune
