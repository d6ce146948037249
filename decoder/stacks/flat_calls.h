#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "stacks/call_sites.h"
#include "stacks/observer.h"

namespace tickprof {

/// For --mode flat: pairs each exit with its function's latest entry, in whatever context.
class FlatCalls {
 public:
  CallSites& sites(ContextId context) { return contexts_[context].sites; }

  /// Returns false for a callee's own entry inside the probes of its call site, which is no new
  /// call. Throws Error past CallStack::kMaxDepth open calls of one function.
  bool enter(ContextId context, FunctionId function, Moment now, const FunctionTable& functions);

  /// Returns the start of the call that this ends, if there is one.
  std::optional<Moment> leave(ContextId context, FunctionId function);

  /// The calls that are open get no end, but their probes are still told apart.
  void forget_starts() { starts_.clear(); }

 private:
  struct Probes {
    CallSites sites;
    /// For each open entry from the first that is a callee's own on: whether it is one.
    std::unordered_map<FunctionId, std::vector<bool>> own_entries;
  };

  std::unordered_map<FunctionId, std::vector<Moment>> starts_;
  std::unordered_map<ContextId, Probes> contexts_;
};

}  // namespace tickprof
