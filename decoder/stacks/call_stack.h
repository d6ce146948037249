#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <unordered_map>
#include <vector>

#include "stacks/call_sites.h"
#include "stacks/compensation.h"
#include "stacks/observer.h"

namespace tickprof {

/// The frames of one context, on a clock that runs only while the context does.
class CallStack {
 public:
  static constexpr std::size_t kMaxDepth = 1U << 22;

  CallStack(ContextId context, Moment now);
  CallStack(const CallStack&) = delete;
  CallStack& operator=(const CallStack&) = delete;

  ContextId context() const { return context_; }
  bool empty() const { return depth() == 0; }
  std::size_t depth() const { return head_.top - frames_.data(); }
  FunctionId function_at(std::size_t depth) const { return frames_[depth + 1].slot->function; }
  FunctionId top() const { return head_.top->slot->function; }
  bool has_run() const { return head_.clock != 0 || !slots_.empty(); }
  bool holds(FunctionId function) { return slot(function).open > 0; }
  /// Whether the next entry may bypass push().
  bool takes_plain_calls() const { return sites.is_idle() && stray_exits == 0; }

  /// The debt of whatever runs now.
  Debt& debt() const { return head_.top->slot->debt; }
  void run(std::uint64_t net_ticks) { head_.clock += net_ticks; }

  /// For a callee's own probes inside those of its call site, which open no frame.
  bool takes_as_own_entry(FunctionId function);
  bool takes_as_own_exit();

  Entry push(FunctionId function, bool seen, Moment now);
  Call pop(CallEnd how, Moment now);

  /// Closes a frame whose entry was never seen. The stack must be empty.
  Call pop_unknown(FunctionId function, Moment now);

  /// Forgets all that came before `now`. Frames that are open stay, as if entered now.
  void restart(Moment now);

  /// For setjmp and longjmp. A target that was never marked lies below all known frames.
  void mark_jump_target(std::uint64_t target);
  std::size_t depth_of_jump_target(std::uint64_t target) const;

  /// Whether observers hear of this context.
  bool chosen = true;
  /// Exits that skipped frames since the last entry, as those on an exception's way to its catch.
  std::uint64_t stray_exits = 0;
  CallSites sites;

 private:
  friend struct PlainCalls;

  /// One function in this context.
  struct Slot {
    FunctionId function = kNoFunction;
    std::uint32_t open = 0;
    std::uint32_t epoch = 0;  ///< The sums below count only if this is the current one.
    std::uint64_t total = 0;
    std::uint64_t elapsed = 0;
    Debt debt;
  };

  static constexpr std::uint64_t kNotPlain = ~std::uint64_t{0};

  struct Frame {
    Slot* slot;
    /// The function's address if PlainCalls opened the frame, and so may close it.
    std::uint64_t plain_address;
    Moment start;
    std::uint64_t clock;
    std::uint64_t in_callees;
    // These hold only for kNotPlain.
    std::uint64_t site;
    CallStart how_started;
    bool inside_own_probes;
  };

  /// All that each event changes, so that PlainCalls can keep a copy in registers.
  struct Head {
    Frame* top;
    std::uint64_t clock;
  };

  Slot& slot(FunctionId function) {
    Slot* recent = recent_[function & recent_mask_];
    return recent->function == function ? *recent : look_up(function);
  }

  Entry open(Head& head, FunctionId function, std::uint64_t plain_address, Moment now) {
    if (head.top == last_frame_) [[unlikely]] {
      head.top = grow();
    }
    Slot& own = slot(function);
    ++own.open;
    const auto depth = static_cast<std::uint32_t>(head.top - frames_.data());
    Frame& frame = *++head.top;
    frame.slot = &own;
    frame.plain_address = plain_address;
    frame.start = now;
    frame.clock = head.clock;
    frame.in_callees = 0;
    return {function, context_, depth, true, now};
  }

  Call close(Head& head, Moment now) const {
    const Frame& frame = *head.top--;
    Slot& own = *frame.slot;
    const std::uint64_t total = head.clock - frame.clock;
    Call call{.function = own.function,
              .context = context_,
              .depth = static_cast<std::uint32_t>(head.top - frames_.data()),
              .start = frame.start,
              .end = now,
              .self = total - frame.in_callees,
              .total = total};
    if (--own.open == 0) {
      call.new_total = total;
      // A task may have moved to a core whose clock is a little behind.
      call.new_elapsed = std::max(now.net, call.start.net + total) - call.start.net;
      credit(own, call);
    }
    head.top->in_callees += total;
    return call;
  }

  void credit(Slot& own, const Call& call) const {
    if (own.epoch != epoch_) [[unlikely]] {
      own.epoch = epoch_;
      own.total = 0;
      own.elapsed = 0;
    }
    own.total += call.new_total;
    own.elapsed += call.new_elapsed;
  }

  [[gnu::cold]] Slot& look_up(FunctionId function);
  /// Makes room above a full stack, and returns its top. Throws Error at kMaxDepth.
  [[gnu::cold]] Frame* grow();

  ContextId context_;
  Slot outside_;  ///< For what runs in no known frame.
  /// The first stands for that: its `clock` is that of the last restart, and its `start` too.
  std::vector<Frame> frames_;
  Frame* last_frame_;
  Head head_;
  /// Few functions run in most contexts, so a slot for each would multiply the memory.
  std::unordered_map<FunctionId, Slot> slots_;
  std::vector<Slot*> recent_{&outside_};  ///< A cache of them, by the function's low bits.
  std::uint32_t recent_mask_ = 0;
  std::uint32_t epoch_ = 0;  ///< Counts the restarts.
  std::map<std::uint64_t, std::size_t> jump_targets_;
};

}  // namespace tickprof
