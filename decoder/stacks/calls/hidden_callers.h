#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <unordered_set>
#include <vector>

#include "events/event.h"
#include "stacks/calls/callers.h"
#include "stacks/calls/calls.h"
#include "stacks/model.h"

namespace tickprof {

/// A counted function leaves no event in a call that is not timed, so a timed call that it makes
/// would seem its caller's. Where the return address shows it, or the firmware's code leaves no
/// other way, this puts the counted function's frame between them, for as long as the callee runs.
class HiddenCallers {
 public:
  HiddenCallers(Model& model, Calls& calls) : model_(model), calls_(calls) {}

  /// Takes in the kStandIn event of the call on top.
  void learn(const CallStack& stack, const Event& stand_in);
  /// How many frames lie below the top one, without those that were put there for it.
  std::size_t depth_below_top(const CallStack& stack) const;

  /// The events from `next` up to the result are none of its business.
  const Event* end_of_plain(const Event* next, const Event* end) const {
    return watched_.empty() ? end : find_watched(next, end);
  }

  /// `events` starts with the entry, and has those that follow it as far as they are known.
  void before_entry(CallStack& stack, FunctionId function, std::span<const Event> events,
                    Moment now);
  void after_exit(CallStack& stack, FunctionId function, Moment now);

 private:
  using Path = std::vector<FunctionId>;  ///< Of counted functions, the outermost first.

  /// Frames that were put under a call of `callee`.
  struct Put {
    FunctionId callee;
    std::size_t from_depth;
    std::size_t to_depth;
  };

  const Event* find_watched(const Event* next, const Event* end) const;
  FunctionId caller_at(std::uint64_t return_address);
  FunctionId stated_caller(const CallStack& stack, std::span<const Event> events);
  bool may_call_directly(FunctionId top, FunctionId callee);
  Path path_to(FunctionId top, FunctionId callee, FunctionId caller);

  Model& model_;
  Calls& calls_;
  std::optional<Callers> code_;
  /// The counted functions that each function has been seen to call.
  std::map<FunctionId, std::set<FunctionId>> below_;
  std::set<FunctionId> known_;
  std::unordered_set<std::uint64_t> watched_;        ///< The addresses of their callees.
  std::map<std::array<FunctionId, 3>, Path> paths_;  ///< By the arguments of path_to().
  std::map<ContextId, std::vector<Put>> open_;
};

}  // namespace tickprof
