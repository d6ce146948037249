#include "stacks/calls/hidden_callers.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "symbols/patches.h"

namespace tickprof {
namespace {

/// Events that are searched at a time.
constexpr std::ptrdiff_t kMostAhead = 64;

bool has_probes(const symbols::Image& image, const Callers& code, std::string_view function) {
  return code.is_timed(function) ||
         std::ranges::any_of(
             code.direct_callees(function),
             [](std::string_view callee) { return callee.starts_with("tickprof_counted_"); }) ||
         std::ranges::any_of(code.parts(function), [&](const symbols::Symbol* part) {
           return (image.patches().traits_of(part->address) & symbols::Patches::kReached) != 0;
         });
}

}  // namespace

FunctionId HiddenCallers::caller_at(std::uint64_t return_address) {
  // It may lie just past the code that made the call.
  const auto call = static_cast<std::uint32_t>((return_address & ~std::uint64_t{1}) - 1);
  return model_.functions.containing(model_.recording.address_high | call);
}

void HiddenCallers::learn(const CallStack& stack, const Event& stand_in) {
  if (model_.image == nullptr) {
    return;
  }
  const FunctionId function = stack.top();
  FunctionId caller = caller_at(stand_in.subject >> 32);
  if (!known_.contains(caller) || caller == function) {
    caller = stack.depth() > 1 ? stack.function_at(stack.depth() - 2) : kNoFunction;
  }
  if (below_[caller].insert(function).second) {
    paths_.clear();
  }
  if (!known_.insert(function).second) {
    return;
  }
  if (!code_) {
    code_.emplace(*model_.image);
  }
  for (const std::string_view callee : code_->direct_callees(model_.functions[function].name)) {
    if (has_probes(*model_.image, *code_, callee)) {
      for (const symbols::Symbol* part : code_->parts(callee)) {
        watched_.insert(part->address);
      }
    }
  }
}

std::size_t HiddenCallers::depth_below_top(const CallStack& stack) const {
  const auto open = open_.find(stack.context());
  const bool is_put = open != open_.end() && !open->second.empty() &&
                      open->second.back().callee == stack.top() &&
                      open->second.back().to_depth == stack.depth() - 1;
  return is_put ? open->second.back().from_depth : stack.depth() - 1;
}

const Event* HiddenCallers::find_watched(const Event* next, const Event* end) const {
  // The caller may take fewer, and ask again.
  return std::find_if(next, next + std::min(end - next, kMostAhead), [&](const Event& each) {
    return !is_call(each.kind) || watched_.contains(each.subject);
  });
}

/// The function that makes the call, if a record just before or after it says; or kNoFunction.
FunctionId HiddenCallers::stated_caller(const CallStack& stack, std::span<const Event> events) {
  if (const std::uint64_t site = CallSites(stack.sites).enter(kNoFunction); site != 0) {
    return caller_at(site);
  }
  const Event& entry = events.front();
  events = events.first(std::min(std::ssize(events), kMostAhead));
  const auto end = std::ranges::find_if(events, [&](const Event& each) {
    return (each.kind == EventKind::kStandIn || each.kind == EventKind::kExit) &&
           static_cast<std::uint32_t>(each.subject ^ entry.subject) == 0 &&
           each.core == entry.core && each.exception == entry.exception;
  });
  return end != events.end() && end->kind == EventKind::kStandIn ? caller_at(end->subject >> 32)
                                                                 : kNoFunction;
}

/// Whether the call can have come from `top` with no counted function between.
bool HiddenCallers::may_call_directly(FunctionId top, FunctionId callee) {
  return std::ranges::any_of(
      code_->direct_callers(model_.functions[callee].name), [&](std::string_view caller) {
        return !has_probes(*model_.image, *code_, caller) ||
               (top != kNoFunction ? caller == model_.functions[top].name : code_->lasts(caller));
      });
}

/// It leads to `caller`. If that is not known, it is empty unless only counted functions below
/// `top` can have made the call; and where that leaves a choice, unless the callee's figures are
/// estimates anyway.
HiddenCallers::Path HiddenCallers::path_to(FunctionId top, FunctionId callee, FunctionId caller) {
  const bool is_stated = caller != kNoFunction;
  if (is_stated ? caller == top : may_call_directly(top, callee)) {
    return {};
  }
  const auto& callers = code_->direct_callers(model_.functions[callee].name);
  Path found;
  std::set<FunctionId> visited;
  for (std::vector<Path> work(1); !work.empty();) {
    const Path path = std::move(work.back());
    work.pop_back();
    if (!path.empty() &&
        (is_stated ? path.back() == caller
                   : std::ranges::count(callers, model_.functions[path.back()].name) != 0)) {
      if (!found.empty()) {
        return known_.contains(callee) ? found : Path();
      }
      found = path;
    }
    for (const FunctionId next : below_[path.empty() ? top : path.back()]) {
      if (visited.insert(next).second) {
        work.emplace_back(path).push_back(next);
      }
    }
  }
  // `top` may be new among the callers of a function that is hot already.
  return found.empty() && known_.contains(caller) ? Path{caller} : found;
}

void HiddenCallers::before_entry(CallStack& stack, FunctionId function,
                                 std::span<const Event> events, Moment now) {
  if (watched_.empty() || !watched_.contains(model_.functions[function].address)) {
    return;
  }
  std::vector<Put>& open = open_[stack.context()];
  // A jump or a gap may have closed them.
  std::erase_if(open, [&](const Put& each) { return each.to_depth >= stack.depth(); });
  if (!model_.nested || stack.sites.is_own_entry(function)) {
    return;
  }
  const FunctionId top = stack.empty() ? kNoFunction : stack.top();
  const FunctionId caller = stated_caller(stack, events);
  const auto [known, is_new] = paths_.try_emplace({top, function, caller});
  if (is_new) {
    known->second = path_to(top, function, caller);
  }
  const Path& path = known->second;
  if (path.empty()) {
    return;
  }
  open.push_back({function, stack.depth(), stack.depth() + path.size()});
  const CallSites sites = std::exchange(stack.sites, {});  // They are the callee's.
  for (const FunctionId each : path) {
    calls_.enter(stack, each, false, now);
  }
  stack.sites = sites;
}

void HiddenCallers::after_exit(CallStack& stack, FunctionId function, Moment now) {
  const auto open = open_.find(stack.context());
  if (open != open_.end() && !open->second.empty() && open->second.back().callee == function &&
      open->second.back().to_depth == stack.depth()) {
    calls_.unwind(stack, open->second.back().from_depth, CallEnd::kSeen, now);
    open->second.pop_back();
  }
}

}  // namespace tickprof
