#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/quantity.h"
#include "stacks/context_table.h"

namespace tickprof {

/// Which part of the input to analyse, and how.
struct Scope {
  bool raw = false;   ///< Leave the probes' cost in.
  bool flat = false;  ///< Pair entries with exits and ignore nesting.
  std::optional<Span> from;
  std::optional<Span> to;
  std::string trigger;  ///< A function whose first entry is the trigger, in place of the log's own.
  bool after_trigger = false;
  std::vector<std::string> contexts;  ///< By name; empty for all.

  bool chooses(const std::string& context) const {
    return contexts.empty() ||
           std::find(contexts.begin(), contexts.end(), context) != contexts.end();
  }
};

/// Throws Error if one of `names` is no context of `table`.
void check_contexts(const std::vector<std::string>& names, const ContextTable& table);

}  // namespace tickprof
