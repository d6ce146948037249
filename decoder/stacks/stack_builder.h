#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "events/event.h"
#include "stacks/call_stack.h"
#include "stacks/flat_calls.h"
#include "stacks/model.h"
#include "stacks/observer.h"
#include "stacks/scope.h"

namespace tickprof {

/// Turns events into calls and switches for the observers: it follows which context runs on each
/// core, gives each interval to that context, and keeps a call stack for each.
class StackBuilder : public EventSink {
 public:
  StackBuilder(Model& model, Scope scope, std::vector<Observer*> observers);

  void consume(std::span<const Event> events) override;
  void describe(unsigned core, format::RecordKind kind,
                std::span<const std::uint32_t> payload) override;
  void finish() override;

 private:
  /// An interrupt that was taken and has not returned.
  struct Level {
    CallStack* stack;
    std::uint16_t exception;
    /// By an explicit call. Otherwise it is held to return when its last frame closes.
    bool announced;
  };

  struct Core {
    unsigned number = 0;
    bool running = false;
    bool is_past_window = false;
    bool thread_was_seen = false;  ///< Since the start or the last gap.
    std::uint64_t time = 0;        ///< Of the last event, as the reader gave it.
    Moment now;
    CallStack* thread = nullptr;
    std::vector<Level> levels;
    CallStack* current = nullptr;  ///< The last level's stack, or the thread's.
    std::uint16_t exception = 0;   ///< The last level's number, or 0.
    std::uint64_t raw_ticks = 0;   ///< Analysed so far.
    std::uint64_t overhead = 0;

    /// What `now.raw` will be at a time of the reader.
    std::uint64_t raw_at(std::uint64_t later) const { return now.raw + (later - time); }
    /// Lets time pass that belongs to nothing.
    void skip(std::uint64_t ticks) { now = {now.raw + ticks, now.net + ticks}; }
  };

  /// The first event since the counter last started from zero.
  struct Origin {
    std::uint64_t counter_starts = 0;
    std::uint64_t time = 0;
    std::uint64_t raw = 0;
  };

  static constexpr std::uint64_t kNever = ~std::uint64_t{0};

  enum class Window { kAhead, kOpen };

  // stack_builder.cpp: calls.
  void pass_time(Core& core, std::uint64_t time, std::uint32_t cost);
  const Event* offer_plain_calls(Core& core, const Event* next, const Event* end);
  void enter(Core& core, FunctionId function, bool seen);
  void leave(Core& core, FunctionId function, bool seen);
  void leave_out_of_order(Core& core, FunctionId function);
  void report(const CallStack& stack, const Call& call);
  void unwind(CallStack& stack, std::size_t depth, CallEnd how, Moment now);
  void catch_exception(Core& core, std::uint64_t address);
  void pass_on(Core& core, const Event& event);
  void handle_other(Core& core, const Event& event);
  void pair_flat(Core& core, FunctionId function, EventKind kind);

  // context_tracking.cpp: which context runs.
  CallStack& stack_of(ContextId context, Moment now);
  void change_level(Core& core, std::uint16_t exception);
  void return_if_done(Core& core);
  void pop_level(Core& core);
  void switch_task(Core& core, std::uint64_t task);
  void run(Core& core, CallStack* stack, bool from_finished, bool to_started);
  bool begin_run(Core& core, const Event& event);
  std::uint64_t start_of_run(const Core& core, const Event& event);
  void forget_stacks(Core& core);
  void forget(CallStack& stack, CallEnd how, Moment now);
  void skip_gap(Core& core, const Event& event);
  void end_run(Core& core);
  ContextId sampled_context(Core& core, const Event& event);
  void take_sample(Core& core, Event sample);

  // window.cpp: which part is analysed.
  bool wait_for_run(Core& core, std::uint64_t start);
  bool cross_window(Core& core, const Event& event);
  const Event* end_of_stretch(const Event* next, const Event* end) const;
  void check_shared_clock(const Core& core) const;
  static void pass_to_edge(Core& core, std::uint64_t ticks);
  void plan_window(const Core& core, std::uint64_t now);
  void open_window(const Core& cause, std::uint64_t at);
  void close_window();
  void hold_state(const Event& event);
  void take_up_states();
  void take_up(CallStack& stack, Moment now);
  void choose_named_tasks(const Core& core);
  void trigger(Core& core);
  bool is_trigger(FunctionId function);
  void check_scope() const;

  Model& model_;
  Scope scope_;
  std::vector<Observer*> all_observers_;
  std::vector<Observer*> observers_;  ///< Empty outside the window.
  std::array<Core, 256> cores_;
  std::vector<std::unique_ptr<CallStack>> stacks_;  ///< By context.
  FlatCalls flat_calls_;

  bool begun_ = false;
  Origin origin_;
  Window window_ = Window::kAhead;
  std::uint64_t window_edge_ = kNever;  ///< The raw moment at which it next changes.
  std::uint64_t opened_at_ = 0;
  bool opens_late_ = false;
  bool triggered_ = false;
  bool awaits_function_ = false;
  std::vector<bool> not_trigger_;
  std::unordered_map<std::uint64_t, Event> held_states_;  ///< The latest before the window.

  std::uint64_t unwound_ = 0;
  std::uint64_t out_of_order_ = 0;
  FunctionId first_out_of_order_ = kNoFunction;
};

}  // namespace tickprof
