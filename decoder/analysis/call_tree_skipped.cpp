// The calls of counted functions that were not timed, in the call tree.

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "analysis/call_tree.h"
#include "stacks/calls/callers.h"

namespace tickprof {
namespace {

std::uint64_t whole(double value) { return static_cast<std::uint64_t>(std::round(value)); }

}  // namespace

void CallTree::on_stand_in(const StandIn& call) {
  // Above its open callers lie its own frame and those that were put under it, if they are here.
  const PerContext& context = per_context(call.context);
  std::vector<NodeId> frames{context.current};
  while (frames.back() != context.recent) {
    frames.push_back(nodes_[frames.back()].parent);
  }
  NodeId node = frames[frames.size() - 1 - std::min(call.open, frames.size() - 1)];
  for (std::size_t depth = call.open; depth < call.callers.size(); ++depth) {
    node = child(node, call.callers[depth]);
  }
  const NodeId own = child(node, call.function);
  nodes_[own].skipped.add(call);
}

/// A call that the log gives no caller lies under the frame that was open, though a counted
/// function may have made it from a call that was not timed.
void CallTree::doubt_placement(NodeId caller, const Callers& code) {
  const auto name = [&](NodeId id) -> const std::string& {
    return model_.functions[nodes_[id].function].name;
  };
  std::multimap<std::string_view, NodeId> hidden_callers;  // By callee.
  for (std::vector<NodeId> work{caller}; !work.empty();) {
    const NodeId above = work.back();
    work.pop_back();
    for (NodeId id = nodes_[above].first_child; id != kNoNode; id = nodes_[id].next_sibling) {
      if (!nodes_[id].skipped.empty()) {
        work.push_back(id);
        for (const std::string_view callee : code.direct_callees(name(id))) {
          hidden_callers.emplace(callee, id);
        }
      }
    }
  }
  const auto mark = [&](NodeId id) {
    nodes_[id].doubts |= kEstimated;
    nodes_[id].self_doubts |= kEstimated;
  };
  for (NodeId id = nodes_[caller].first_child; id != kNoNode; id = nodes_[id].next_sibling) {
    for (auto [each, end] = hidden_callers.equal_range(name(id)); each != end; ++each) {
      mark(id);
      if (const auto twin = children_.find(key_of(each->second, nodes_[id].function));
          twin != children_.end()) {
        mark(twin->second);
      }
    }
  }
}

/// From the top down, since what a counted function can give its callees depends on what it gets.
void CallTree::estimate_skipped(NodeId top, const Callers* code,
                                std::map<FunctionId, double>& calls_so_far) {
  std::vector<NodeId> parents_first{top};
  for (std::size_t i = 0; i < parents_first.size(); ++i) {
    Node& caller = nodes_[parents_first[i]];
    // After linking, each call has its site.
    if (code != nullptr && model_.recording.patches == nullptr) {
      doubt_placement(parents_first[i], *code);
    }
    double asked = 0;
    Node* rest = nullptr;
    for (NodeId id = caller.first_child; id != kNoNode; id = nodes_[id].next_sibling) {
      Node& callee = nodes_[id];
      parents_first.push_back(id);
      const Estimate skipped = model_.skipped.estimate(callee.function, callee.skipped);
      asked += skipped.self + skipped.cost;
      rest = i == 0 && rests_.contains(callee.function) ? &callee : rest;
    }
    // The time in no call is a child of the root, beside the calls that were made in it.
    Node& payer = rest != nullptr ? *rest : caller;
    const auto self = static_cast<double>(payer.self);
    const double part = asked > self ? self / asked : 1;
    for (NodeId id = caller.first_child; id != kNoNode; id = nodes_[id].next_sibling) {
      Node& callee = nodes_[id];
      const Estimate skipped = model_.skipped.estimate(callee.function, callee.skipped);
      if (skipped.calls == 0) {
        continue;
      }
      // Rounded so that the function's calls add up.
      double& so_far = calls_so_far[callee.function];
      const std::uint64_t calls = whole(so_far + skipped.calls) - whole(so_far);
      so_far += skipped.calls;
      const std::uint64_t gain = std::min(whole(skipped.self * part), payer.self);
      payer.self -= std::min(gain + whole(skipped.cost * part), payer.self);
      callee.calls += calls;
      callee.self += gain;
      callee.whole.add({calls, gain, gain});
    }
    if (asked > kLeastEstimatedChange * self) {
      payer.doubts |= kEstimated;
      payer.self_doubts |= kEstimated;
    }
  }
  for (auto id = parents_first.rbegin(); *id != top; ++id) {
    Node& node = nodes_[*id];
    const auto before = static_cast<double>(std::exchange(node.total, node.self));
    for (NodeId each = node.first_child; each != kNoNode; each = nodes_[each].next_sibling) {
      node.total += nodes_[each].total;
    }
    if (std::abs(before - static_cast<double>(node.total)) > kLeastEstimatedChange * before) {
      node.doubts |= kEstimated;
    }
    if (const auto count = model_.skipped.counts().find(node.function);
        count != model_.skipped.counts().end()) {
      node.doubts |= count->second.doubts;
      node.self_doubts |= count->second.doubts;
    }
    node.whole.self = node.partial_calls == 0 ? node.self : std::min(node.whole.self, node.self);
    node.whole.total =
        node.partial_calls == 0 ? node.total : std::min(node.whole.total, node.total);
  }
}

}  // namespace tickprof
