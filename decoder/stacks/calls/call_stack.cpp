#include "stacks/calls/call_stack.h"

#include <bit>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "base/error.h"

namespace tickprof {

CallStack::CallStack(ContextId context, Moment now)
    : context_(context),
      frames_{{&outside_, kNotPlain, now}},
      last_frame_(frames_.data()),
      top_(frames_.data()) {}

CallStack::Notes& CallStack::notes(Frame& frame) {
  if (std::exchange(frame.plain_address, kNotPlain) != kNotPlain) {
    frame.notes = {};
  }
  return frame.notes;
}

void CallStack::doubt(Doubts doubts) {
  notes(*top_).doubts |= doubts;
  notes(*top_).self_doubts |= doubts;
}

bool CallStack::takes_as_own_entry(FunctionId function) {
  if (!sites.is_own_entry(function)) {
    return false;
  }
  sites.enter(function);
  notes(*top_).inside_own_probes = true;
  return true;
}

bool CallStack::takes_as_own_exit() { return std::exchange(notes(*top_).inside_own_probes, false); }

Entry CallStack::push(FunctionId function, bool seen, Moment now) {
  const Entry entry{function, context_, static_cast<std::uint32_t>(depth()), seen, now};
  Slot& own = admit(function);
  ++own.open;
  const Notes noted{.site = sites.enter(function),
                    .how_started = seen ? CallStart::kSeen : CallStart::kBeforeWindow};
  *++top_ = {&own, kNotPlain, now, clock_, removed_, 0, noted};
  return entry;
}

Call CallStack::pop(CallEnd how, Moment now) {
  sites.leave();
  const Notes noted = notes(*top_);
  const Frame& frame = *top_--;
  Slot& own = *frame.slot;
  const std::uint64_t total = clock_ - frame.clock;
  Call call{.function = own.function,
            .context = context_,
            .depth = static_cast<std::uint32_t>(depth()),
            .how_started = noted.how_started,
            .how_ended = how,
            .start = frame.start,
            .end = now,
            .self = total - frame.in_callees,
            .total = total,
            .site = noted.site,
            .doubts = noted.doubts,
            .self_doubts = noted.self_doubts};
  weigh_probes(call, removed_ - frame.removed);
  if (--own.open == 0) {
    call.new_total = total;
    // A task may have moved to a core whose clock is a little behind.
    call.new_elapsed = std::max(now.raw, call.start.raw + total) - call.start.raw;
    own.total += call.new_total;
    own.elapsed += call.new_elapsed;
  } else {
    own.was_reentered = true;
  }
  own.self += call.self;
  ++own.calls;
  top_->in_callees += total;
  if (noted.doubts != 0) {
    notes(*top_).doubts |= noted.doubts;
  }
  return call;
}

void CallStack::weigh_probes(Call& call, std::uint64_t removed) {
  Doubts doubts = probes_change_code && is_dense(removed, call.total) ? kCodeChanged : 0U;
  if (weigh_probes(removed, call.total)) {
    call.removed = removed;
    doubts |= kProbesDominate;
  }
  call.doubts |= doubts;
  call.self_doubts |= doubts;
  doubts_of_probes_ |= doubts;
}

void CallStack::move_to(unsigned core) {
  // PlainCalls closes only frames that were opened by the same clock.
  if (std::exchange(core_, core) != core) {
    for (Frame& frame : std::span(frames_).first(depth() + 1)) {
      notes(frame);
    }
  }
}

Call CallStack::pop_unknown(FunctionId function, CallEnd how, Moment now) {
  Frame& outside = frames_.front();
  const std::uint64_t total = clock_ - outside.clock;
  Call call{function, context_,      0,   CallStart::kUnknown,
            how,      outside.start, now, total - std::exchange(outside.in_callees, total),
            total};
  weigh_probes(call, removed_ - outside.removed);
  call.doubts |= outside.notes.doubts;
  call.self_doubts |= std::exchange(outside.notes.self_doubts, 0);
  // Earlier calls of the same function were inside this one, and are counted already.
  Slot& own = running(function);
  call.new_total = total - own.total;
  call.new_elapsed = std::max(now.raw, outside.start.raw + own.elapsed + call.new_total) -
                     outside.start.raw - own.elapsed;
  own.total += call.new_total;
  own.elapsed += call.new_elapsed;
  forget_outermost();
  outermost_.emplace_back(&own)->is_outermost = true;
  stray.jump_buffers.clear();
  stray.jump_depths.clear();
  return call;
}

void CallStack::restart(Moment now) {
  for (Slot* each : have_run_) {
    each->has_run = false;
    each->self = each->calls = each->total = each->elapsed = 0;
    each->address = kNotPlain;
  }
  have_run_.clear();
  forget_outermost();
  stray.exits = 0;
  preempted.reset();
  for (Frame& frame : std::span(frames_).first(depth() + 1)) {
    Notes kept = notes(frame);
    kept.doubts = kept.self_doubts = 0;
    kept.how_started = CallStart::kBeforeWindow;
    frame = {frame.slot, kNotPlain, now, clock_, removed_, 0, kept};
  }
  for (std::size_t at = 0; at < depth(); ++at) {
    running(function_at(at));
  }
  if (!empty()) {
    outermost_.emplace_back(frames_[1].slot)->is_outermost = true;
  }
}

Rest CallStack::rest() const {
  const Frame& outside = frames_.front();
  const std::uint64_t until = empty() ? clock_ : frames_[1].clock;
  return {kNoFunction, context_, until - outside.clock - outside.in_callees,
          outside.notes.self_doubts};
}

std::vector<FunctionId> CallStack::returned(bool only_outermost) const {
  std::vector<FunctionId> functions;
  for (const Slot* each : only_outermost ? outermost_ : have_run_) {
    functions.push_back(each->function);
  }
  return functions;
}

std::vector<CallStack::Ended> CallStack::ended() const {
  std::vector<Ended> all;
  all.reserve(have_run_.size());
  for (const Slot* each : have_run_) {
    all.push_back({each->function, each->self, each->calls});
  }
  return all;
}

std::vector<Call> CallStack::open_calls() const {
  std::vector<Call> calls;
  std::uint64_t until = clock_;
  for (const Frame* frame = top_; frame != frames_.data(); --frame) {
    calls.push_back({.function = frame->slot->function,
                     .context = context_,
                     .depth = static_cast<std::uint32_t>(frame - frames_.data() - 1),
                     .how_ended = CallEnd::kCut,
                     .self = until - frame->clock - frame->in_callees,
                     .total = clock_ - frame->clock,
                     .new_total = clock_ - frame->clock});
    until = frame->clock;
  }
  return calls;
}

std::vector<FunctionId> CallStack::reentered() const {
  std::vector<FunctionId> functions;
  for (const auto& [function, own] : slots_) {
    if (own.was_reentered) {
      functions.push_back(function);
    }
  }
  return functions;
}

CallStack::Slot& CallStack::running(FunctionId function) {
  Slot& own = slot(function);
  if (!std::exchange(own.has_run, true)) {
    have_run_.push_back(&own);
  }
  return own;
}

CallStack::Slot& CallStack::admit(FunctionId function) {
  Slot& own = running(function);
  if (empty() && !std::exchange(own.is_outermost, true)) {
    outermost_.push_back(&own);
  }
  if (top_ == last_frame_) {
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
    top_ = &frames_[depth];
  }
  return own;
}

void CallStack::forget_outermost() {
  for (Slot* each : outermost_) {
    each->is_outermost = false;
  }
  outermost_.clear();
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

void CallStack::get_ready(std::uint64_t address, FunctionTable& functions) {
  Slot& own = admit(functions.intern(address));
  // Addresses are not dense as ids are, so they need more room to stay apart.
  constexpr std::size_t kMostLines = 16384;
  if (const std::size_t size = std::min(8 * recent_.size(), kMostLines);
      size > by_address_.size()) {
    by_address_.assign(size, &outside_);
    address_mask_ = size - 1;
  }
  own.address = address;
  by_address_[address >> 1 & address_mask_] = &own;
}

}  // namespace tickprof
