#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "stacks/calls/call_sites.h"
#include "stacks/calls/compensation.h"
#include "stacks/observer.h"
#include "stacks/thresholds.h"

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
  std::size_t depth() const { return top_ - frames_.data(); }
  FunctionId function_at(std::size_t depth) const { return frames_[depth + 1].slot->function; }
  FunctionId top() const { return top_->slot->function; }
  /// Of the top frame so far.
  std::uint64_t top_total() const { return clock_ - top_->clock; }
  std::uint64_t top_self() const { return top_total() - top_->in_callees; }
  bool top_is_whole() const {
    return top_->plain_address != kNotPlain || top_->notes.how_started == CallStart::kSeen;
  }
  bool has_run() const { return clock_ != 0 || !slots_.empty(); }
  bool holds(FunctionId function) { return slot(function).open > 0; }
  /// Whether the next entry may bypass push().
  bool takes_plain_calls() const { return sites.is_idle() && stray.exits == 0; }

  /// The debt of whatever runs now.
  Debt& debt() const { return top_->slot->debt; }
  /// `removed` more ticks have passed, which compensation takes out.
  void run(std::uint64_t ticks, std::uint64_t removed) {
    clock_ += ticks;
    removed_ += removed;
  }
  /// About the self time of whatever runs now, and so the totals of all open frames.
  void doubt(Doubts doubts);

  /// For a callee's own probes inside those of its call site, which open no frame.
  bool takes_as_own_entry(FunctionId function);
  bool takes_as_own_exit();

  Entry push(FunctionId function, bool seen, Moment now);
  Call pop(CallEnd how, Moment now);
  /// Closes a frame whose entry was never seen. The stack must be empty.
  Call pop_unknown(FunctionId function, CallEnd how, Moment now);

  /// A task goes on running on this core.
  void move_to(unsigned core);

  /// Forgets all that came before `now`. Frames that are open stay, as if entered now.
  void restart(Moment now);

  /// Since the last restart: the time in no frame, and the functions that have
  /// run, or those of them that were called from no frame.
  Rest rest() const;
  std::vector<FunctionId> returned(bool only_outermost) const;
  /// Of each function's calls that have ended since then.
  struct Ended {
    FunctionId function;
    std::uint64_t self;
    std::uint64_t calls;
  };
  std::vector<Ended> ended() const;
  /// What the open frames would be if they were cut now, the innermost first. They have no end.
  std::vector<Call> open_calls() const;
  /// The functions that were ever entered while they were open.
  std::vector<FunctionId> reentered() const;
  /// Those that dense probes have raised about any of its calls.
  Doubts doubts_of_probes() const { return doubts_of_probes_; }

  /// An exception has landed in this frame to clean up, and has not been caught there.
  bool& is_cleaning_up(std::size_t depth) { return notes(frames_[depth + 1]).is_cleaning_up; }

  /// Whether observers hear of this context.
  bool chosen = true;
  /// Whether it has run since it was last forgotten.
  bool in_use = false;
  /// The probes of a call must take more than this before they can be those of a polling loop.
  std::uint64_t least_polling = 0;
  bool probes_change_code = false;
  CallSites sites;
  /// Its lane's figures as it was last preempted in a frame.
  struct Preempted {
    unsigned core;
    double probes;
    std::uint64_t task_switches;
  };
  std::optional<Preempted> preempted;

  /// What tells frames that are left by a jump or an exception from those of another task.
  struct Stray {
    /// Exits that skipped frames, with no call since but of destructors: a catch may explain them.
    std::uint64_t exits = 0;
    std::size_t depth = 0;  ///< After the last of them.
    bool is_unwinding = false;
    std::map<FunctionId, std::uint64_t> skipped;
    /// By jmp_buf, the stack pointer in it and the depth; by stack pointer, the depth.
    std::map<std::uint64_t, std::pair<std::uint64_t, std::size_t>> jump_buffers;
    std::map<std::uint64_t, std::size_t> jump_depths;
  } stray;

 private:
  friend class PlainCalls;

  static constexpr std::uint64_t kNotPlain = ~std::uint64_t{0};

  /// One function in this context.
  struct Slot {
    FunctionId function = kNoFunction;
    std::uint32_t open = 0;
    Debt debt;
    std::uint64_t self = 0;  ///< These four are sums since the last restart.
    std::uint64_t calls = 0;
    std::uint64_t total = 0;
    std::uint64_t elapsed = 0;
    std::uint64_t address = kNotPlain;  ///< As the events name it, once it is in `have_run_`.
    bool was_reentered = false;
    bool has_run = false;       ///< It is in `have_run_`.
    bool is_outermost = false;  ///< It is in `outermost_`.
  };

  /// What few frames have.
  struct Notes {
    std::uint64_t site = 0;
    Doubts doubts = 0;
    Doubts self_doubts = 0;
    CallStart how_started = CallStart::kSeen;
    bool inside_own_probes = false;
    bool is_cleaning_up = false;
  };

  struct Frame {
    Slot* slot;
    /// The function's address if PlainCalls may close the frame. Only otherwise has it `notes`.
    std::uint64_t plain_address;
    Moment start;
    std::uint64_t clock;
    std::uint64_t removed;
    std::uint64_t in_callees;
    Notes notes;
  };

  Slot& slot(FunctionId function) {
    Slot* recent = recent_[function & recent_mask_];
    return recent->function == function ? *recent : look_up(function);
  }

  /// It may be another function's.
  Slot& slot_at(std::uint64_t address) const { return *by_address_[address >> 1 & address_mask_]; }
  /// After this, PlainCalls can enter that function.
  void get_ready(std::uint64_t address, FunctionTable& functions);

  /// A loop that polls ends by the clock, probes or not, and the log cannot tell it from work.
  /// Returns whether a call may have held one.
  bool weigh_probes(std::uint64_t removed, std::uint64_t total) {
    if (removed <= least_polling || !is_dense(removed, total)) [[likely]] {
      return false;
    }
    doubts_of_probes_ |= kProbesDominate;
    return true;
  }
  void weigh_probes(Call& call, std::uint64_t removed);

  static Notes& notes(Frame& frame);
  Slot& running(FunctionId function);
  /// For a call that is about to begin: lists its function, and makes room for its frame. Throws
  /// Error at kMaxDepth.
  Slot& admit(FunctionId function);
  void forget_outermost();
  [[gnu::cold]] Slot& look_up(FunctionId function);

  ContextId context_;
  unsigned core_ = 0;
  Slot outside_;  ///< For what runs in no known frame.
  /// The first stands for that: its `clock` is that of the last restart, and its `start` too.
  std::vector<Frame> frames_;
  Frame* last_frame_;
  Frame* top_;
  std::uint64_t clock_ = 0;
  std::uint64_t removed_ = 0;
  /// Few functions run in most contexts, so a slot for each would multiply the memory.
  std::unordered_map<FunctionId, Slot> slots_;
  std::vector<Slot*> recent_{&outside_};  ///< A cache of them, by the function's low bits.
  std::uint32_t recent_mask_ = 0;
  /// Another, which saves PlainCalls the FunctionTable.
  std::vector<Slot*> by_address_{&outside_};
  std::uint64_t address_mask_ = 0;
  std::vector<Slot*> have_run_;   ///< Since the last restart.
  std::vector<Slot*> outermost_;  ///< Those of them that no frame, known or unknown, was below.
  Doubts doubts_of_probes_ = 0;
};

}  // namespace tickprof
