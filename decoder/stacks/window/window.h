#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "stacks/contexts/lanes.h"

namespace tickprof {

/// Which part of the input the observers hear of: from --from or the trigger, up to --to.
class Window {
 public:
  Window(Model& model, Scope scope, Audience& audience, Calls& calls, Lanes& lanes);

  /// Begins a run on a lane that has none. Returns false if it lies past the window.
  bool begin_run(Lane& lane, const Event& event);

  /// Lets the time up to `event` pass. Returns false if the window has closed on the way.
  bool reach(Lane& lane, const Event& event);

  /// The first event from `next` on that is no call on the same lane before the window's edge.
  const Event* end_of_stretch(const Event* next, const Event* end) const;

  /// Takes note of events that have been reached, and that belong to one context.
  void count(std::span<const Event> events, bool is_chosen) {
    if (is_narrowed_ && is_chosen && audience_.is_listening()) add_to_count(events);
  }

  bool awaits_function() const { return awaits_function_; }
  /// Takes in an entry while it awaits a function, or the log's own trigger.
  void watch_entry(Lane& lane, FunctionId function, ContextId context);
  void take_trigger(Lane& lane);

  /// Keeps a state from before the window, for when it opens.
  void hold_state(const Event& event);
  void forget_states() { held_states_.clear(); }

  /// Ends all runs. Throws Error if nothing was selected, which must not pass for an empty profile.
  void close();

 private:
  static constexpr std::uint64_t kNever = ~std::uint64_t{0};

  void plan(std::uint64_t now);
  void open(std::uint64_t at);
  void add_to_count(std::span<const Event> events);
  void skip_gap(Lane& lane, const Event& gap);
  void take_up_states();
  void trigger(Lane& lane, ContextId context);

  Model& model_;
  Scope scope_;  ///< `from` goes once it is reached.
  Audience& audience_;
  Calls& calls_;
  Lanes& lanes_;
  const Lane* opening_lane_ = nullptr;  ///< It may be in a gap, whose time belongs to nothing.
  bool begun_ = false;
  bool opens_late_;
  bool is_narrowed_;
  bool awaits_function_;
  std::uint64_t edge_ = kNever;  ///< The raw moment at which it next changes.
  std::uint64_t opened_at_ = 0;
  std::vector<bool> not_trigger_;
  std::unordered_map<std::uint64_t, Event> held_states_;  ///< The latest of each name.
};

}  // namespace tickprof
