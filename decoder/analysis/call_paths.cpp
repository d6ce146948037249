#include "analysis/call_paths.h"

#include "analysis/shares.h"

namespace tickprof {

CallPaths::CallPaths(const Model& model, const CallTree& tree) {
  std::vector<std::uint32_t> stack;
  std::vector<std::uint32_t> times_open(model.functions.size());
  const auto pop_to = [&](std::size_t depth) {
    for (; stack.size() > depth; stack.pop_back()) {
      if (const CallPath& path = all[stack.back()]; path.depth != 0) {
        --times_open[path.function];
      }
    }
  };

  std::uint64_t ticks = 0;
  std::uint64_t samples = 0;
  for (ContextId context = 0; context < model.contexts.size(); ++context) {
    const CallTree::NodeId root = tree.root(context);
    if (root == CallTree::kNoNode) {
      continue;
    }
    ++roots;
    ticks += tree[root].total;
    samples += tree[root].samples_below;
    tree.walk(root, [&](CallTree::NodeId id, std::size_t depth) {
      pop_to(depth);
      const CallTree::Node& node = tree[id];
      all.push_back({depth == 0 ? CallPath::kNoParent : stack.back(),
                     static_cast<std::uint32_t>(depth), context, node.function,
                     depth != 0 && times_open[node.function]++ != 0, node.calls, node.self,
                     node.total, node.samples, node.samples_below, node.whole, node.partial_calls});
      stack.push_back(static_cast<std::uint32_t>(all.size() - 1));
      return true;
    });
  }
  has_samples = samples != 0;
  only_samples = has_only_samples(ticks, samples);
  whole = only_samples ? samples : model.whole(ticks);
}

}  // namespace tickprof
