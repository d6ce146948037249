#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "stacks/audience.h"
#include "stacks/calls/call_stack.h"
#include "stacks/calls/callers.h"
#include "stacks/calls/flat_calls.h"
#include "stacks/model.h"
#include "stacks/plain_calls.h"
#include "stacks/scope.h"
#include "stacks/waits/wait_book.h"

namespace tickprof {

/// Keeps a call stack for each context, and tells the audience of the calls in those chosen.
class Calls {
 public:
  Calls(Model& model, const Scope& scope, const Audience& audience)
      : model_(model), scope_(scope), audience_(audience) {}

  /// The stack of a context that is about to run, or was found running.
  CallStack& use(ContextId context, Moment now);
  const std::vector<CallStack*>& in_use() const { return in_use_; }

  bool takes_plain_calls(const CallStack& stack) const {
    return has_calls_ && !scope_.flat && stack.takes_plain_calls();
  }
  /// As PlainCalls::match, for as many as it can.
  std::size_t play(std::span<const Event> events, CallStack& stack, PlainCalls::Clock clock);

  // For the entries and exits that PlainCalls stops at.
  void enter(CallStack& stack, FunctionId function, bool seen, Moment now);
  void leave(CallStack& stack, FunctionId function, bool seen, Moment now, bool may_span_stretch);
  void announce_site(CallStack& stack, std::uint64_t address);
  void doubt(CallStack& stack, Doubts doubts);
  void unwind(CallStack& stack, std::size_t depth, CallEnd how, Moment now);

  /// Takes in kJumpTarget, kJump, kLanding or kCatch.
  void follow_jump(CallStack& stack, const Event& event, Moment now);

  /// Cuts the frames of the stacks that `is_lost`, and accounts for their time in no frame.
  void forget(const std::function<bool(const CallStack&)>& is_lost, Doubts doubts, Moment now);
  /// The same for a task that is gone.
  void forget_task(ContextId task, Moment now);
  FlatCalls& flat() { return flat_; }
  WaitBook& waits() { return waits_; }

  /// From `now` on, the observers hear of a stack that has been running.
  void take_up(CallStack& stack, Moment now);
  /// An input that cannot be read twice may name a task only after it has run.
  void choose_anew(std::uint64_t task, Moment now);

  /// The input has times from probes, as opposed to samples alone.
  void expect_probes();
  /// Tells the account what the probes of each context's calls leave in doubt.
  void doubt_contexts();
  /// Tells of the rests, and warns of broken nesting.
  void finish();
  /// Tells these two what they would learn if the input ended now, and changes nothing itself.
  void preview(Observer& observer, WaitBook& waits);

 private:
  void report(const CallStack& stack, const Call& call) const;
  void leave_out_of_order(CallStack& stack, FunctionId function, Moment now, bool may_span_stretch);
  void close_late_callers(CallStack& stack, Moment now);
  void land(CallStack& stack, std::uint64_t address, bool is_catch, Moment now);
  std::optional<std::size_t> depth_below(CallStack& stack, const symbols::Symbol& function);
  void close(CallStack& stack, CallEnd how, Doubts doubts, Moment now);
  const symbols::Symbol* open_all_along(const CallStack& stack);
  bool has_rest(const CallStack& stack) const;
  std::vector<Rest> named(const std::map<ContextId, Rest>& rests);
  void find_false_recursion(const CallStack& stack);
  Callers& callers();

  Model& model_;
  const Scope& scope_;
  const Audience& audience_;
  std::vector<std::unique_ptr<CallStack>> stacks_;  ///< By context.
  std::vector<CallStack*> in_use_;
  PlainCalls plain_{model_.functions, !scope_.raw};
  FlatCalls flat_;
  WaitBook waits_;
  std::optional<Callers> callers_;
  std::map<ContextId, Rest> rests_;
  std::map<ContextId, FunctionId> rest_rows_;
  /// For each place where an exception landed: the functions around it, the innermost first.
  std::map<std::uint64_t, std::vector<std::string>> landings_;
  bool has_calls_ = false;
  bool has_probes_ = false;  ///< Calls, or totals.
  FunctionId sampled_drain_ = kNoFunction;
  std::uint64_t unwound_ = 0;
  std::uint64_t out_of_order_ = 0;
  FunctionId first_out_of_order_ = kNoFunction;
};

}  // namespace tickprof
