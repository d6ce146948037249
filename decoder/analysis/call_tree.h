#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "stacks/model.h"
#include "stacks/observer.h"

namespace tickprof {

class Callers;

/// Figures per call path, with a root for each context. It is complete once the input has ended.
class CallTree : public Observer {
 public:
  using NodeId = std::uint32_t;
  static constexpr NodeId kNoNode = 0xFFFFFFFF;
  static constexpr std::size_t kMaxPaths = 1U << 21;

  /// The sums of the calls that were seen whole.
  struct Whole {
    std::uint64_t calls = 0;
    std::uint64_t self = 0;
    std::uint64_t total = 0;

    void add(const Whole& other) {
      calls += other.calls;
      self += other.self;
      total += other.total;
    }
  };

  struct Node {
    FunctionId function = kNoFunction;  ///< kNoFunction in a context's root.
    NodeId parent = kNoNode;
    NodeId first_child = kNoNode;
    NodeId next_sibling = kNoNode;
    std::uint64_t calls = 0;
    std::uint64_t self = 0;
    std::uint64_t total = 0;          ///< In a root: the sum of its children's.
    std::uint64_t samples = 0;        ///< Taken right here, not in a child.
    std::uint64_t samples_below = 0;  ///< With those of its children.
    Whole whole;
    std::uint64_t partial_calls = 0;
    Doubts doubts = 0;  ///< Of its calls; CallPath adds those of the whole input.
    Doubts self_doubts = 0;
    Estimates skipped;  ///< Part of the figures above once the input has ended.
  };

  /// For tools that take shares from the times alone, `fills_idle` adds what the probes took to the
  /// idle tasks and to contexts that sleep, as "(probes)".
  explicit CallTree(Model& model, bool fills_idle = false)
      : model_(model), fills_idle_(fills_idle) {}

  void on_enter(const Entry& entry) override;
  void on_exit(const Call& call) override;
  void on_event(const Event& event, ContextId context, Moment at) override;
  void on_stand_in(const StandIn& call) override;
  void on_rest(const Rest& rest) override;
  void on_stack_reset(ContextId context) override;
  void on_finish() override;

  /// kNoNode if nothing happened in that context.
  NodeId root(ContextId context) const {
    return context < contexts_.size() ? contexts_[context].root : kNoNode;
  }
  const Node& operator[](NodeId id) const { return nodes_[id]; }

  /// By falling total, or samples.
  std::vector<NodeId> children(NodeId id, bool by_samples = false) const;

  /// Visits `from` (at depth 0) and all below it, parents first and as children() has them, without
  /// recursion. Where `visit` returns false, it skips that node's children.
  void walk(NodeId from, const std::function<bool(NodeId, std::size_t depth)>& visit,
            bool by_samples = false) const;

 private:
  /// Calls since the stack was last reset hang under `recent`, apart from the rest, because an exit
  /// may yet show that they had a caller.
  struct PerContext {
    NodeId root = kNoNode;
    NodeId recent = kNoNode;
    NodeId current = kNoNode;
  };

  static std::uint64_t key_of(NodeId parent, FunctionId function) {
    return std::uint64_t{parent} << 32 | function;
  }
  PerContext& per_context(ContextId context);
  NodeId make_node();
  NodeId child(NodeId parent, FunctionId function);
  void attach(NodeId node, NodeId parent);
  void merge(NodeId from, NodeId into);
  void take_own_samples(NodeId node);
  void doubt_placement(NodeId caller, const Callers& code);
  /// `code` is null if there is no ELF file.
  void estimate_skipped(NodeId top, const Callers* code,
                        std::map<FunctionId, double>& calls_so_far);
  void sum_samples(NodeId top);

  Model& model_;
  bool fills_idle_;
  std::vector<Node> nodes_;
  std::vector<NodeId> free_;
  std::unordered_map<std::uint64_t, NodeId> children_;  ///< By parent and function.
  std::vector<PerContext> contexts_;
  std::set<FunctionId> rests_;
};

}  // namespace tickprof
