#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "events/event.h"
#include "stacks/calls/call_stack.h"

namespace tickprof {

/// Matches entries with their exits, for as long as they stay in one context and need no other
/// care: nearly all of any log. It only lists them, since the compiler can keep a few short loops
/// in registers, but not one long one.
class PlainCalls {
 public:
  /// Of one match, so that its lists stay in the first level of the cache.
  static constexpr std::size_t kMostEvents = 256;

  struct Entered {
    FunctionId function;
    Moment at;
  };

  /// A whole call.
  struct Left {
    FunctionId function;
    std::uint16_t is_inner;  ///< The function is still open further out.
    std::uint16_t probes_dominate;
    std::uint64_t self;
    std::uint64_t total;
    std::uint64_t elapsed;
    Moment start;
    std::uint64_t end_net;
    std::uint64_t removed;
  };

  /// A lane's clocks, as of its last event.
  struct Clock {
    std::uint64_t& time;  ///< As the reader gave it.
    Moment& now;
    std::uint64_t& probes;
  };

  PlainCalls(FunctionTable& functions, bool compensates)
      : functions_(functions), compensates_(compensates) {}

  /// Takes some of `events`, whose first is of the stack's lane and context. Returns how many.
  std::size_t match(std::span<const Event> events, CallStack& stack, Clock clock);

  // Of the last match.
  ContextId context() const { return context_; }
  unsigned core() const { return events_.front().core; }
  std::span<const Entered> entries() const { return {entries_.data(), entries_end_}; }
  std::span<const Left> exits() const { return {exits_.data(), exits_end_}; }
  /// If so, those of the exits that are dense have kCodeChanged.
  bool probes_change_code() const { return probes_change_code_; }
  /// With no depth.
  Call call(const Left& left) const;

  /// Gives them all in their order, to on_enter and on_exit.
  template <typename Listener>
  void play(Listener& listener) const {
    const Entered* entered = entries_.data();
    const Left* left = exits_.data();
    std::uint32_t depth = depth_;
    for (const Event& event : events_) {
      if (event.kind == EventKind::kEntry) {
        listener.on_enter(Entry{entered->function, context_, depth++, true, entered->at});
        ++entered;
      } else {
        Call whole = call(*left++);
        whole.depth = --depth;
        listener.on_exit(whole);
      }
    }
  }

 private:
  template <bool kCompensates>
  const Event* match_while_ready(const Event* event, const Event* end, CallStack& stack,
                                 Clock clock);

  FunctionTable& functions_;
  bool compensates_;
  std::span<const Event> events_;
  ContextId context_ = 0;
  bool probes_change_code_ = false;
  std::uint32_t depth_ = 0;  ///< Before the first of them.
  std::uint32_t entry_here_ = 0;
  Entered* entries_end_ = nullptr;
  Left* exits_end_ = nullptr;
  std::array<Entered, kMostEvents> entries_{};
  std::array<Left, kMostEvents> exits_{};
};

inline Call PlainCalls::call(const Left& left) const {
  const Doubts doubts =
      (left.probes_dominate != 0 ? kProbesDominate : 0U) |
      (probes_change_code_ && is_dense(left.removed, left.total) ? kCodeChanged : 0U);
  return {.function = left.function,
          .context = context_,
          .start = left.start,
          .end = {left.start.raw + left.elapsed, left.end_net},
          .self = left.self,
          .total = left.total,
          .new_total = left.is_inner != 0 ? 0 : left.total,
          .new_elapsed = left.is_inner != 0 ? 0 : left.elapsed,
          .removed = left.probes_dominate != 0 ? left.removed : 0,
          .doubts = doubts,
          .self_doubts = doubts};
}

}  // namespace tickprof
