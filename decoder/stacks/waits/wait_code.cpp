#include "stacks/waits/wait_code.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "stacks/runtime_names.h"
#include "stacks/waits/instruction_text.h"
#include "stacks/waits/loop_end.h"
#include "symbols/falls_through.h"

namespace tickprof {
namespace {

using Kind = symbols::Instruction::Kind;
using Indices = std::vector<std::size_t>;

constexpr int kDeepestCall = 8;
constexpr std::size_t kLongestPoll = 64;

/// The sets of `nodes` in which each leads to every other (Kosaraju), each in rising order.
std::vector<Indices> loops_of(const Indices& nodes, const std::vector<Indices>& edges) {
  enum State : char { kOutside, kNew, kVisited };
  std::vector<State> states(edges.size(), kOutside);
  std::vector<Indices> back(edges.size());
  for (const std::size_t node : nodes) {
    states[node] = kNew;
    for (const std::size_t to : edges[node]) back[to].push_back(node);
  }
  Indices finished;
  for (const std::size_t root : nodes) {
    std::vector<std::pair<std::size_t, std::size_t>> path;
    for (std::size_t to = root; states[to] == kNew || !path.empty();) {
      if (states[to] == kNew) {
        states[to] = kVisited;
        path.emplace_back(to, 0);
      } else if (auto& [node, taken] = path.back(); taken < edges[node].size()) {
        to = edges[node][taken++];
      } else {
        finished.push_back(node);
        path.pop_back();
      }
    }
  }
  std::vector<Indices> loops;
  for (auto root = finished.rbegin(); root != finished.rend(); ++root) {
    Indices loop;
    if (std::exchange(states[*root], kOutside) == kVisited) loop.push_back(*root);
    for (std::size_t i = 0; i < loop.size(); ++i) {
      for (const std::size_t from : back[loop[i]]) {
        if (std::exchange(states[from], kOutside) == kVisited) loop.push_back(from);
      }
    }
    // A branch to itself is where a failed check ends, and runs in no sound firmware.
    if (loop.size() > 1) {
      std::ranges::sort(loops.emplace_back(std::move(loop)));
    }
  }
  return loops;
}

}  // namespace

struct WaitCode::Step {
  symbols::Instruction instruction;
  Indices next;
  std::optional<unsigned> getter;  ///< Of its callee, as in Body.
  /// It sleeps, waits or calls a function that has a row, beside which a loop's time is little.
  bool outweighs_loop = false;
  const symbols::Symbol* callee_with_row = nullptr;
  double size = 1;
};

/// The register that a prologue points into the stack, as each does without optimisation.
std::string WaitCode::frame_of(const std::vector<Step>& steps) {
  constexpr std::size_t kLongestPrologue = 5;
  for (const Step& step : std::span(steps).first(std::min(kLongestPrologue, steps.size()))) {
    const InstructionText text(step.instruction.text);
    if (!text.loads() && !text.is_intricate() && !text.results().empty() &&
        text.results()[0] != "sp" && std::ranges::count(text.sources(), "sp") != 0) {
      return text.results()[0];
    }
  }
  return "sp";
}

std::optional<unsigned> WaitCode::getter_of(const std::vector<Step>& steps, Indices nodes) {
  const std::string frame = frame_of(steps);
  unsigned read = 0;
  unsigned written = 0;
  std::ranges::sort(nodes);
  for (const std::size_t at : nodes) {
    const Step& step = steps[at];
    const InstructionText text(step.instruction.text);
    if (text.pushes_or_pops()) continue;
    const bool is_of_stack = std::ranges::any_of(
        text.words(), [&](const std::string& word) { return word == "sp" || word == frame; });
    if (step.outweighs_loop || (step.instruction.kind == Kind::kCall && !step.getter) ||
        ((text.stores() || text.writes_the_core() || text.is_intricate()) && !is_of_stack)) {
      return std::nullopt;
    }
    const bool is_plain = step.instruction.kind == Kind::kOther;
    read |= step.getter.value_or(0) & ~written;
    for (const std::string& word : is_plain ? text.sources() : text.words()) {
      read |= argument_bit(word) & ~written;
    }
    for (const std::string& word : text.results()) written |= is_plain ? argument_bit(word) : 0;
    written = step.getter ? ~0U : written;
  }
  return read;
}

void WaitCode::weigh(const std::vector<Step>& steps, const Indices& loop, Body& body) {
  double size = 0;
  double calls = 0;
  for (const std::size_t at : loop) {
    size += steps[at].size;
    calls += steps[at].callee_with_row != nullptr ? 1 : 0;
  }
  for (const std::size_t at : loop) {
    if (const symbols::Symbol* callee = steps[at].callee_with_row)
      body.work_per_call[callee] = size / calls;
  }
}

void WaitCode::judge(const symbols::Symbol& function, const std::vector<Step>& steps,
                     const Indices& loop, Pastime& pastime) const {
  const auto end = [&](const Indices& part) {
    if (part.size() > kLongestPoll) return LoopEnd::kItself;
    std::vector<LoopStep> turn;
    for (const std::size_t at : part) {
      const Step& step = steps[at];
      const auto stays = std::ranges::count_if(
          step.next, [&](std::size_t to) { return std::ranges::binary_search(part, to); });
      turn.push_back({symbols::interpret(step.instruction, image_, function.thumb), stays < 2,
                      step.getter.has_value(), step.getter.value_or(0)});
      // interpret() sees one instruction, and so takes a call through a constant for indirect.
      turn.back().operation.instruction = step.instruction;
    }
    return end_of(turn, frame_of(steps), image_.architecture());
  };
  const LoopEnd whole = end(loop);
  pastime.works = pastime.works || whole != LoopEnd::kWorld;
  pastime.polls = pastime.polls || whole != LoopEnd::kItself;
  // A loop that works may hold one that polls.
  for (const std::size_t at : loop) {
    const std::size_t to = steps[at].next.front();
    if (!pastime.polls && to < at && at - to < kLongestPoll) {
      const Indices inner(std::ranges::lower_bound(loop, to), std::ranges::upper_bound(loop, at));
      pastime.polls = inner.size() == at - to + 1 && end(inner) != LoopEnd::kItself;
    }
  }
}

Indices WaitCode::follow(const symbols::Symbol& function, std::vector<Step>& steps, Body& body,
                         int depth) {
  const auto callee_of = [&](const symbols::Instruction& each) {
    const bool leaves =
        each.kind == Kind::kCall ||
        (each.kind == Kind::kBranch && each.target - function.address >= function.size);
    return std::pair(leaves, leaves ? image_.function_at(each.destination) : nullptr);
  };
  Indices reached;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (const symbols::Symbol* callee = callee_of(steps[at].instruction).second) {
      if (callee->name.starts_with("tickprof_start")) reached.push_back(at);
      body.has_row = body.has_row || callee->name.starts_with("__cyg_profile") ||
                     callee->name.starts_with("tickprof_count");
    }
  }
  if (body.has_row && depth != 0) {
    return {};
  }
  body.may_return = body.has_row || steps.empty();
  std::vector<bool> is_reached(steps.size());
  reached = reached.empty() && !steps.empty() ? Indices{0} : reached;
  for (const std::size_t at : reached) is_reached[at] = true;
  for (std::size_t i = 0; i < reached.size(); ++i) {
    const std::size_t at = reached[i];
    Step& step = steps[at];
    const symbols::Instruction& each = step.instruction;
    bool goes_on = falls_through(each);
    if (const auto [leaves, callee] = callee_of(each); leaves) {
      // Probes that are added after linking lie in thunks, which come back.
      const bool is_probe = callee == nullptr || is_runtime(callee->name);
      const Body called = is_probe ? Body{.has_row = true} : read(*callee, depth + 1);
      // What neither returns nor sleeps is where an error ends.
      const bool counts = !called.has_row && (called.may_return || called.pastime.sleeps);
      const Pastime own = counts ? called.pastime : Pastime{};
      goes_on = goes_on && (called.may_return || each.conditional);
      body.may_return = body.may_return || (each.kind == Kind::kBranch && called.may_return);
      body.pastime = {body.pastime.works || own.works, body.pastime.polls || own.polls,
                      body.pastime.sleeps || own.sleeps};
      step.getter = called.getter;
      step.callee_with_row = called.has_row && !is_probe ? callee : nullptr;
      if (counts) {
        step.size += called.size;
        body.work_per_call.insert(called.work_per_call.begin(), called.work_per_call.end());
      }
      step.outweighs_loop = called.has_row || own.polls || own.sleeps;
      const std::string_view name = callee != nullptr ? callee->name : std::string_view();
      goes_on = name != "tickprof_stop" && (goes_on || (is_probe && !name.starts_with("__cyg")));
    } else if (each.kind == Kind::kBranch) {
      const auto to = std::ranges::lower_bound(
          steps, each.target, {}, [](const Step& other) { return other.instruction.address; });
      if (to != steps.end()) step.next.push_back(to - steps.begin());
    } else if (each.kind == Kind::kIndirectCall || each.kind == Kind::kIndirectBranch) {
      body.pastime.works = true;
    } else if (InstructionText(each.text).sleeps()) {
      body.pastime.sleeps = step.outweighs_loop = true;
    }
    body.may_return =
        body.may_return || each.kind == Kind::kReturn || each.kind == Kind::kIndirectBranch;
    if (goes_on && at + 1 < steps.size()) step.next.push_back(at + 1);
    for (const std::size_t to : step.next) {
      if (!is_reached[to]) reached.push_back(to);
      is_reached[to] = true;
    }
  }
  return reached;
}

bool WaitCode::only_waits(const symbols::Symbol& function) {
  const auto [known, is_new] = only_waits_.try_emplace(&function);
  if (is_new) {
    const Pastime own = of(function);
    known->second = (own.polls || own.sleeps) && !own.works;
  }
  return known->second;
}

const WaitCode::Body& WaitCode::read(const symbols::Symbol& function, int depth) {
  static const Body kWork{{.works = true}};
  using symbols::Architecture;
  if (const auto known = bodies_.find(&function);
      known != bodies_.end() && (depth != 0 || !known->second.has_row)) {
    return known->second;
  }
  if (depth > kDeepestCall || image_.architecture() == Architecture::kOther ||
      image_.architecture() == Architecture::kX86_64) {
    return kWork;
  }
  // Nordic's SoftDevice sleeps in code that the file lacks.
  if (function.name == "sd_app_evt_wait") {
    return bodies_[&function] = {{.sleeps = true}};
  }
  bodies_.emplace(&function, kWork);  // What a recursion finds.
  std::vector<Step> steps;
  for (auto& each :
       (disassembler_ ? *disassembler_ : disassembler_.emplace(image_)).instructions(function)) {
    steps.push_back({std::move(each)});
  }
  Body body;
  Indices nodes = follow(function, steps, body, depth);
  if (!body.has_row && !body.pastime.works) body.getter = getter_of(steps, nodes);
  std::vector<Indices> edges(steps.size());
  std::ranges::transform(steps, edges.begin(), &Step::next);
  for (const std::size_t at : nodes) body.size += steps[at].size;
  // The loops that wait, and then those within them that do not.
  for (const Indices& loop : loops_of(nodes, edges)) weigh(steps, loop, body);
  std::erase_if(nodes, [&](std::size_t at) {
    return steps[at].outweighs_loop && steps[at].callee_with_row == nullptr;
  });
  for (const Indices& loop : loops_of(nodes, edges)) weigh(steps, loop, body);
  std::erase_if(nodes, [&](std::size_t at) { return steps[at].outweighs_loop; });
  for (const Indices& loop : loops_of(nodes, edges)) {
    body.getter.reset();
    judge(function, steps, loop, body.pastime);
  }
  return bodies_[&function] = body;
}

}  // namespace tickprof
