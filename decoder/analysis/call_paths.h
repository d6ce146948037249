#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/call_tree.h"

namespace tickprof {

/// A node of the call tree, with what outputs need to know of its surroundings.
struct CallPath {
  static constexpr std::uint32_t kNoParent = 0xFFFFFFFF;

  std::uint32_t parent = kNoParent;
  std::uint32_t depth = 0;  ///< 0 for a context's root, which has no function.
  ContextId context = 0;
  FunctionId function = kNoFunction;
  bool recursive = false;  ///< The same function is further up the path.
  std::uint64_t calls = 0;
  std::uint64_t self = 0;
  std::uint64_t total = 0;
  std::uint64_t samples = 0;
  std::uint64_t total_samples = 0;
  CallTree::Whole whole;
  std::uint64_t partial_calls = 0;

  /// Its function's, or in a root its context's.
  const std::string& name(const Model& model) const {
    return depth == 0 ? model.contexts[context].name : model.functions[function].name;
  }
};

/// The whole tree as a list, depth first.
struct CallPaths {
  CallPaths(const Model& model, const CallTree& tree);

  /// Ticks, or samples where there is nothing else, as in the report.
  std::uint64_t self_weight(const CallPath& path) const {
    return only_samples ? path.samples : path.self;
  }
  std::uint64_t total_weight(const CallPath& path) const {
    return only_samples ? path.total_samples : path.total;
  }

  std::vector<CallPath> all;
  std::uint64_t whole = 0;  ///< What the weights are shares of.
  std::size_t roots = 0;
  bool has_samples = false;
  bool only_samples = false;
};

}  // namespace tickprof
