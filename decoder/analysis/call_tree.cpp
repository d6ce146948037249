#include "analysis/call_tree.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "base/error.h"
#include "stacks/calls/callers.h"

namespace tickprof {

CallTree::NodeId CallTree::make_node() {
  if (!free_.empty()) {
    const NodeId id = free_.back();
    free_.pop_back();
    nodes_[id] = {};
    return id;
  }
  if (nodes_.size() >= kMaxPaths) {
    throw Error(fmt::format(
        "the input has more than {} different call paths, which is tickprof's limit for a tree\n"
        "Narrow it with --from, --to or --context. `tickprof report` has no such limit.",
        kMaxPaths));
  }
  nodes_.emplace_back();
  return static_cast<NodeId>(nodes_.size() - 1);
}

void CallTree::attach(NodeId node, NodeId parent) {
  nodes_[node].parent = parent;
  nodes_[node].next_sibling = std::exchange(nodes_[parent].first_child, node);
  children_.emplace(key_of(parent, nodes_[node].function), node);
}

CallTree::NodeId CallTree::child(NodeId parent, FunctionId function) {
  if (const NodeId first = nodes_[parent].first_child;
      first != kNoNode && nodes_[first].function == function) {
    return first;
  }
  if (const auto found = children_.find(key_of(parent, function)); found != children_.end()) {
    return found->second;
  }
  const NodeId node = make_node();
  nodes_[node].function = function;
  attach(node, parent);
  return node;
}

CallTree::PerContext& CallTree::per_context(ContextId context) {
  if (context >= contexts_.size()) {
    contexts_.resize(context + 1);
  }
  PerContext& own = contexts_[context];
  if (own.recent == kNoNode) {
    own.recent = make_node();
    own.current = own.recent;
  }
  return own;
}

void CallTree::on_enter(const Entry& entry) {
  PerContext& own = per_context(entry.context);
  own.current = child(own.current, entry.function);
  nodes_[own.current].calls += entry.seen ? 1 : 0;
}

/// Until its exit showed that the function was running, its samples went to a child of that name.
void CallTree::take_own_samples(NodeId node) {
  const auto found = children_.find(key_of(node, nodes_[node].function));
  if (found == children_.end() || nodes_[found->second].calls != 0 ||
      nodes_[found->second].total != 0 || nodes_[found->second].first_child != kNoNode) {
    return;
  }
  const NodeId twin = found->second;
  children_.erase(found);
  NodeId* link = &nodes_[node].first_child;
  while (*link != twin) {
    link = &nodes_[*link].next_sibling;
  }
  *link = nodes_[twin].next_sibling;
  merge(twin, node);
}

void CallTree::on_exit(const Call& call) {
  PerContext& own = per_context(call.context);
  if (call.how_started == CallStart::kUnknown) {
    nodes_[own.recent].function = call.function;
    take_own_samples(own.recent);
    own.recent = make_node();
    attach(own.current, own.recent);
  }
  Node& node = nodes_[own.current];
  node.self += call.self;
  node.total += call.total;
  node.doubts |= call.doubts;
  node.self_doubts |= call.self_doubts;
  if (call.whole()) {
    node.whole.add({1, call.self, call.total});
  } else {
    ++node.partial_calls;
  }
  own.current = node.parent;
}

void CallTree::on_rest(const Rest& rest) {
  rests_.insert(rest.function);
  const NodeId id = child(per_context(rest.context).current, rest.function);
  Node& node = nodes_[id];
  node.self += rest.ticks;
  node.total += rest.ticks;
  node.doubts |= rest.doubts;
  node.self_doubts |= rest.doubts;
}

void CallTree::on_event(const Event& event, ContextId context, Moment /*at*/) {
  if (event.kind == EventKind::kSample) {
    const NodeId top = per_context(context).current;
    const FunctionId function = model_.functions.containing(event.subject);
    const NodeId node = nodes_[top].function == function ? top : child(top, function);
    nodes_[node].samples += event.value;
  }
}

void CallTree::merge(NodeId from, NodeId into) {
  std::vector<std::pair<NodeId, NodeId>> work{{from, into}};
  while (!work.empty()) {
    const auto [source, target] = work.back();
    work.pop_back();
    const Node old = nodes_[source];
    nodes_[target].calls += old.calls;
    nodes_[target].self += old.self;
    nodes_[target].total += old.total;
    nodes_[target].samples += old.samples;
    nodes_[target].whole.add(old.whole);
    nodes_[target].skipped.add(old.skipped);
    nodes_[target].partial_calls += old.partial_calls;
    nodes_[target].doubts |= old.doubts;
    nodes_[target].self_doubts |= old.self_doubts;
    for (NodeId next = old.first_child; next != kNoNode;) {
      const NodeId moved = std::exchange(next, nodes_[next].next_sibling);
      children_.erase(key_of(source, nodes_[moved].function));
      const auto twin = children_.find(key_of(target, nodes_[moved].function));
      if (twin != children_.end()) {
        work.emplace_back(moved, twin->second);
      } else {
        attach(moved, target);
      }
    }
    free_.push_back(source);
  }
}

void CallTree::on_stack_reset(ContextId context) {
  if (context >= contexts_.size() || contexts_[context].recent == kNoNode) {
    return;
  }
  PerContext& own = contexts_[context];
  if (own.root == kNoNode) {
    own.root = own.recent;
  } else {
    merge(own.recent, own.root);
  }
  own.recent = kNoNode;
}

void CallTree::sum_samples(NodeId top) {
  std::vector<NodeId> parents_first{top};
  for (std::size_t i = 0; i < parents_first.size(); ++i) {
    for (NodeId each = nodes_[parents_first[i]].first_child; each != kNoNode;
         each = nodes_[each].next_sibling) {
      parents_first.push_back(each);
    }
  }
  for (auto each = parents_first.rbegin(); each != parents_first.rend(); ++each) {
    Node& node = nodes_[*each];
    node.samples_below += node.samples;
    if (*each != top) {
      nodes_[node.parent].samples_below += node.samples_below;
    }
  }
}

void CallTree::on_finish() {
  std::map<FunctionId, double> skipped_calls;
  std::optional<Callers> code;
  if (model_.image != nullptr && !model_.skipped.counts().empty()) {
    code.emplace(*model_.image);
  }
  for (ContextId context = 0; context < contexts_.size(); ++context) {
    on_stack_reset(context);
    const Account& account = model_.account;
    if (fills_idle_ && (model_.contexts[context].idle || account.sleep_ticks(context) != 0) &&
        account.fills(context) && root(context) != kNoNode && model_.sampled.count() == 0) {
      const auto all = static_cast<std::uint64_t>(
          std::llround(account.share(context) * static_cast<double>(account.whole())));
      on_rest({model_.functions.intern(kProbeAddress), context, all - account.ticks(context)});
      on_stack_reset(context);
    }
    if (const NodeId top = contexts_[context].root; top != kNoNode) {
      if (!model_.skipped.counts().empty()) {
        estimate_skipped(top, code ? &*code : nullptr, skipped_calls);
      }
      for (const NodeId each : children(top)) {
        nodes_[top].total += nodes_[each].total;
      }
      sum_samples(top);
    }
  }
}

std::vector<CallTree::NodeId> CallTree::children(NodeId id, bool by_samples) const {
  std::vector<NodeId> all;
  for (NodeId each = nodes_[id].first_child; each != kNoNode; each = nodes_[each].next_sibling) {
    all.push_back(each);
  }
  std::sort(all.begin(), all.end(), [&](NodeId a, NodeId b) {
    if (by_samples && nodes_[a].samples_below != nodes_[b].samples_below) {
      return nodes_[a].samples_below > nodes_[b].samples_below;
    }
    return std::tie(nodes_[b].total, nodes_[b].samples_below, nodes_[a].function) <
           std::tie(nodes_[a].total, nodes_[a].samples_below, nodes_[b].function);
  });
  return all;
}

void CallTree::walk(NodeId from, const std::function<bool(NodeId, std::size_t)>& visit,
                    bool by_samples) const {
  std::vector<std::pair<NodeId, std::size_t>> work{{from, 0}};
  while (!work.empty()) {
    const auto [node, depth] = work.back();
    work.pop_back();
    if (visit(node, depth)) {
      const std::vector<NodeId> below = children(node, by_samples);
      for (auto each = below.rbegin(); each != below.rend(); ++each) {
        work.emplace_back(*each, depth + 1);
      }
    }
  }
}

}  // namespace tickprof
