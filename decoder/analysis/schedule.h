#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "analysis/spread.h"
#include "stacks/model.h"
#include "stacks/observer.h"

namespace tickprof {

/// An interrupt's run lasts from its entry to its return. A task's lasts from when it is switched
/// in after a wait until it waits again, however often it is preempted. A pin's is a pulse.
struct ContextFigures {
  bool ran = false;
  /// An interrupt's first outermost function. It tells the handler where the vector table does not.
  FunctionId starts_in = kNoFunction;
  std::uint64_t ticks = 0;  ///< Net, and its own.
  std::uint64_t runs = 0;
  std::uint64_t preempted = 0;
  Spread run_time;  ///< Net, and its own; of the runs that were seen whole.
  Cadence starts;
  Spread latency;  ///< From ready to running.
};

/// How the tasks and interrupts shared the processor.
class Schedule : public Observer {
 public:
  /// The preempting context, then the preempted one.
  using Preemptions = std::map<std::pair<ContextId, ContextId>, std::uint64_t>;

  explicit Schedule(Model& model) : model_(model) {}

  /// Those that ran or were ready to, the busiest first.
  std::vector<ContextId> contexts() const;
  const ContextFigures& figures(ContextId context) const { return states_[context].figures; }
  /// As a fraction of all contexts' time, or of the capture's length.
  double share(ContextId context) const;
  const Preemptions& preemptions() const { return preemptions_; }
  /// A context that samples show but no other event does, or kNoContext.
  ContextId only_sampled() const;

  void on_enter(const Entry& entry) override;
  void on_exit(const Call& call) override;
  void on_switch(const Switch& change) override;
  void on_event(const Event& event, ContextId context, Moment at) override;

 private:
  enum class Phase { kUnknown, kWaiting, kWoken, kActive };

  struct State {
    ContextFigures figures;
    ContextFigures before_stretch;  ///< Of an interrupt.
    ContextId interrupted = kNoContext;
    bool sampled = false;
    Phase phase = Phase::kUnknown;
    bool about_to_wait = false;
    bool start_seen = false;
    std::uint64_t woken_at = 0;
    std::uint64_t started_at = 0;
    std::uint64_t run_ticks = 0;
  };

  struct Core {
    ContextId current = kNoContext;
    ContextId thread = kNoContext;
    std::uint64_t since = 0;  ///< Net.
    /// The log resumed after a loss, perhaps in the midst of the first interrupt that it shows.
    bool just_resumed = false;
  };

  State& state(ContextId context);
  void settle(Core& core, Moment at);
  void begin_run(State& context, bool start_seen, Moment at);
  void end_run(ContextId context, bool end_seen);
  void switch_task(Core& core, ContextId task, Moment at);
  void wait(ContextId task);
  void wake(ContextId task, Moment at);
  bool is_running(ContextId task) const;
  void join_runs(ContextId interrupt);
  void lose_track(unsigned core, Moment at);

  Model& model_;
  std::vector<State> states_;
  std::vector<Core> cores_;
  Preemptions preemptions_;
  std::uint64_t total_ticks_ = 0;
  Stretch stretch_ = 0;
  bool kernel_reports_waits_ = false;
};

}  // namespace tickprof
