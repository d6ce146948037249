#include "stacks/call_stack.h"

#include <bit>
#include <utility>

#include <fmt/core.h>

#include "base/error.h"

namespace tickprof {

CallStack::CallStack(ContextId context, Moment now)
    : context_(context),
      frames_{{&outside_, kNotPlain, now}},
      last_frame_(frames_.data()),
      head_{frames_.data(), 0} {}

bool CallStack::takes_as_own_entry(FunctionId function) {
  if (!sites.is_own_entry(function)) {
    return false;
  }
  sites.enter(function);
  head_.top->inside_own_probes = true;
  return true;
}

bool CallStack::takes_as_own_exit() {
  return head_.top->plain_address == kNotPlain &&
         std::exchange(head_.top->inside_own_probes, false);
}

Entry CallStack::push(FunctionId function, bool seen, Moment now) {
  Entry entry = open(head_, function, kNotPlain, now);
  entry.seen = seen;
  stray_exits = 0;
  head_.top->site = sites.enter(function);
  head_.top->inside_own_probes = false;
  head_.top->how_started = seen ? CallStart::kSeen : CallStart::kBeforeWindow;
  return entry;
}

Call CallStack::pop(CallEnd how, Moment now) {
  sites.leave();
  const Frame& frame = *head_.top;
  Call call = close(head_, now);
  call.how_ended = how;
  if (frame.plain_address == kNotPlain) {
    call.how_started = frame.how_started;
    call.site = frame.site;
  }
  return call;
}

Call CallStack::pop_unknown(FunctionId function, Moment now) {
  Frame& outside = frames_.front();
  const std::uint64_t total = head_.clock - outside.clock;
  Call call{function,       context_,      0,   CallStart::kUnknown,
            CallEnd::kSeen, outside.start, now, total - outside.in_callees,
            total};
  outside.in_callees = total;
  // Earlier calls of the same function were inside this one, and are counted already.
  Slot& own = slot(function);
  credit(own, call);
  call.new_total = total - own.total;
  call.new_elapsed = std::max(now.net, outside.start.net + own.elapsed + call.new_total) -
                     outside.start.net - own.elapsed;
  credit(own, call);
  jump_targets_.clear();
  return call;
}

void CallStack::restart(Moment now) {
  ++epoch_;
  stray_exits = 0;
  for (Frame& frame : std::span(frames_).first(depth() + 1)) {
    const bool is_plain = frame.plain_address != kNotPlain;
    frame = {frame.slot,
             kNotPlain,
             now,
             head_.clock,
             0,
             is_plain ? 0 : frame.site,
             CallStart::kBeforeWindow,
             !is_plain && frame.inside_own_probes};
  }
  if (empty()) {
    jump_targets_.clear();
  }
}

void CallStack::mark_jump_target(std::uint64_t target) { jump_targets_[target] = depth(); }

std::size_t CallStack::depth_of_jump_target(std::uint64_t target) const {
  const auto found = jump_targets_.find(target);
  return found != jump_targets_.end() ? found->second : 0;
}

CallStack::Slot& CallStack::look_up(FunctionId function) {
  Slot& own = slots_[function];
  own.function = function;
  if (const std::size_t size = std::bit_ceil(8 * slots_.size()); size > recent_.size()) {
    recent_.assign(size, &outside_);
    recent_mask_ = static_cast<std::uint32_t>(size - 1);
  }
  recent_[function & recent_mask_] = &own;
  return own;
}

CallStack::Frame* CallStack::grow() {
  const std::size_t depth = frames_.size() - 1;
  if (depth == kMaxDepth) {
    throw Error(fmt::format(
        "calls nest more than {} deep, which is tickprof's limit\n"
        "Exits are probably missing, as after longjmp without the link options that record it: "
        "see docs/troubleshooting.md.",
        kMaxDepth));
  }
  frames_.resize(std::max<std::size_t>(2 * depth, 8) + 1);
  last_frame_ = &frames_.back();
  return &frames_[depth];
}

}  // namespace tickprof
