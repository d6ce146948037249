#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "stacks/compensation.h"
#include "stacks/observer.h"

namespace tickprof {

/// The frames of one context, on a clock that runs only while the context does.
class CallStack {
 public:
  static constexpr std::size_t kMaxDepth = 1U << 22;

  explicit CallStack(ContextId context, Moment now) : context_(context), known_since_(now) {}

  ContextId context() const { return context_; }
  bool empty() const { return depth_ == 0; }
  std::size_t depth() const { return depth_; }
  FunctionId function_at(std::size_t depth) const { return frames_[depth].function; }
  FunctionId top() const { return frames_[depth_ - 1].function; }
  bool top_has_call_site() const { return frames_[depth_ - 1].site != 0; }
  bool has_run() const { return clock_ != 0 || !slots_.empty(); }
  bool holds(FunctionId function) { return slot(function).open > 0; }

  /// The debt of whatever runs now.
  Debt& debt() { return empty() ? outside_debt_ : debt_of(top()); }
  /// Of a function that has been pushed.
  Debt& debt_of(FunctionId function) { return slots_[function].debt; }
  void run(std::uint64_t net_ticks) { clock_ += net_ticks; }

  void set_call_site(std::uint64_t address) { next_site_ = address; }

  Entry push(FunctionId function, bool seen, Moment now) {
    if (depth_ == room_) [[unlikely]] {
      grow();
    }
    ++slot(function).open;
    const std::uint32_t depth = depth_++;
    frames_[depth] = {function,  seen ? CallStart::kSeen : CallStart::kBeforeWindow, now, clock_, 0,
                      next_site_};
    next_site_ = 0;
    return {function, context_, depth, seen, now};
  }

  Call pop(CallEnd how, Moment now) {
    const std::uint32_t depth = --depth_;
    const Frame& frame = frames_[depth];
    const std::uint64_t total = clock_ - frame.clock;
    Call call{frame.function,           context_, depth, frame.how_started, how, frame.start, now,
              total - frame.in_callees, total};
    call.site = frame.site;
    Slot& own = slots_[frame.function];
    if (--own.open == 0) {
      call.new_total = total;
      // A task may have moved to a core whose clock is a little behind.
      call.new_elapsed = std::max(now.net, frame.start.net + total) - frame.start.net;
      credit(own, call);
    }
    (depth == 0 ? in_root_calls_ : frames_[depth - 1].in_callees) += total;
    return call;
  }

  /// Closes a frame whose entry was never seen. The stack must be empty.
  Call pop_unknown(FunctionId function, Moment now);

  /// Forgets all that came before `now`. Frames that are open stay, as if entered now.
  void restart(Moment now);

  /// For setjmp and longjmp. A target that was never marked lies below all known frames.
  void mark_jump_target(std::uint64_t target);
  std::size_t depth_of_jump_target(std::uint64_t target) const;

  /// Whether observers hear of this context.
  bool chosen = true;

 private:
  struct Frame {
    FunctionId function;
    CallStart how_started;
    Moment start;
    std::uint64_t clock;
    std::uint64_t in_callees;
    std::uint64_t site;
  };

  /// One function in this context.
  struct Slot {
    std::uint32_t open = 0;
    std::uint32_t epoch = 0;  ///< The sums below count only if this is the current one.
    std::uint64_t total = 0;
    std::uint64_t elapsed = 0;
    Debt debt;
  };

  Slot& slot(FunctionId function) {
    if (function >= slots_.size()) [[unlikely]] {
      add_slots(function);
    }
    return slots_[function];
  }

  void credit(Slot& own, const Call& call) const {
    if (own.epoch != epoch_) {
      own.epoch = epoch_;
      own.total = 0;
      own.elapsed = 0;
    }
    own.total += call.new_total;
    own.elapsed += call.new_elapsed;
  }

  void add_slots(FunctionId up_to);
  /// Throws Error at kMaxDepth.
  void grow();

  ContextId context_;
  std::vector<Frame> frames_;  ///< Of which `depth_` are open.
  std::uint32_t depth_ = 0;
  std::uint32_t room_ = 0;  ///< frames_.size(), without its division.
  std::vector<Slot> slots_;
  std::uint64_t clock_ = 0;
  std::uint64_t next_site_ = 0;
  Debt outside_debt_;

  // Since the last restart:
  std::uint32_t epoch_ = 0;
  Moment known_since_;
  std::uint64_t clock_at_restart_ = 0;
  std::uint64_t in_root_calls_ = 0;
  std::map<std::uint64_t, std::size_t> jump_targets_;
};

}  // namespace tickprof
