#include "stacks/flat_calls.h"

#include <fmt/core.h>

#include "base/error.h"
#include "stacks/call_stack.h"

namespace tickprof {

bool FlatCalls::enter(ContextId context, FunctionId function, Moment now,
                      const FunctionTable& functions) {
  Probes& probes = contexts_[context];
  const bool is_own = probes.sites.is_own_entry(function);
  probes.sites.enter(function);
  if (is_own || probes.own_entries.contains(function)) {
    probes.own_entries[function].push_back(is_own);
  }
  if (is_own) {
    return false;
  }
  std::vector<Moment>& starts = starts_[function];
  if (starts.size() >= CallStack::kMaxDepth) {
    throw Error(
        fmt::format("{} is entered more than {} times without an exit\n"
                    "That is tickprof's limit. Exclude it from the probes.",
                    functions[function].name, CallStack::kMaxDepth));
  }
  starts.push_back(now);
  return true;
}

std::optional<Moment> FlatCalls::leave(ContextId context, FunctionId function) {
  Probes& probes = contexts_[context];
  probes.sites.leave();
  bool is_own = false;
  if (const auto entries = probes.own_entries.find(function); entries != probes.own_entries.end()) {
    is_own = entries->second.back();
    entries->second.pop_back();
    if (entries->second.empty()) {
      probes.own_entries.erase(entries);
    }
  }
  std::vector<Moment>& starts = starts_[function];
  if (is_own || starts.empty()) {
    return std::nullopt;
  }
  const Moment start = starts.back();
  starts.pop_back();
  return start;
}

}  // namespace tickprof
