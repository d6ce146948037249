#include "analysis/memory/stack_use.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace tickprof {
namespace {

/// What a Cortex-M stores as it takes an exception, without the FPU's registers.
constexpr std::uint64_t kExceptionFrame = 32;
/// With the other registers that a kernel saves.
constexpr std::uint64_t kSwitchFrame = 64;
/// A switch or a probe may explain this much of a peak, so a path within it is near.
constexpr std::uint64_t kNearBytes = 160;

bool is_near(std::uint64_t bytes, std::uint64_t peak) {
  return bytes != 0 && bytes + std::max(kNearBytes, peak / 4) >= peak;
}

}  // namespace

StackUse::StackUse(Model& model, bool finds_paths) : model_(model) {
  if (finds_paths && model.image != nullptr && model.image->find_symbol("tickprof_stack_add")) {
    routines_.emplace(*model.image);
    interrupts_share_main_ = model.image->architecture() == symbols::Architecture::kArmM;
  }
}

StackUse::Thread& StackUse::thread(ContextId context) {
  for (auto next = static_cast<ContextId>(threads_.size()); next <= context; ++next) {
    threads_.emplace_back().owner = next;
  }
  return threads_[context];
}

void StackUse::consider(Path& best, ContextId context, std::uint64_t bytes, std::uint64_t at) {
  best = {bytes, at, {}, nullptr, true};
  for (std::size_t levels = 0; context != kNoContext && levels < kMaxPath; ++levels) {
    const std::vector<Frame>& frames = threads_[context].frames;
    for (auto frame = frames.rbegin(); frame != frames.rend() && best.functions.size() < kMaxPath;
         ++frame) {
      best.functions.push_back(frame->function);
    }
    context = threads_[context].below;
  }
}

void StackUse::on_enter(const Entry& entry) {
  if (!routines_) {
    return;
  }
  Thread& own = thread(entry.context);
  own.frames.resize(std::min<std::size_t>(own.frames.size(), entry.depth));
  Frame frame = own.frames.empty() ? Frame{} : own.frames.back();
  frame.function = entry.function;
  const symbols::Symbol* code = model_.functions[entry.function].symbol;
  const auto is_inlined = [&] {
    const std::vector<const symbols::Symbol*>& inlined = (*routines_)[*frame.code].inlined;
    return std::ranges::find(inlined, code) != inlined.end();
  };
  Routines::Reach reach;
  const std::uint64_t before = own.depth();
  if (code != nullptr && (frame.code == nullptr || !is_inlined())) {
    frame.code = code;
    frame.depth += (*routines_)[*code].frame;
    reach = routines_->unlogged_reach(*code);
  }
  own.frames.push_back(frame);

  Thread& owner = threads_[own.owner];
  if (own.depth() > owner.logged.bytes) {
    consider(owner.logged, entry.context, own.depth(), entry.at.raw);
  }
  if (reach.callee != nullptr && before + reach.bytes > owner.extended.bytes) {
    consider(owner.extended, entry.context, before + reach.bytes, entry.at.raw);
    owner.extended.beyond = reach.callee;
  }
}

void StackUse::on_exit(const Call& call) {
  if (!routines_) {
    return;
  }
  Thread& own = thread(call.context);
  own.frames.resize(std::min<std::size_t>(own.frames.size(), call.depth));
  const symbols::Symbol* code = model_.functions[call.function].symbol;
  if (call.how_started != CallStart::kUnknown || code == nullptr) {
    return;
  }
  for (Path* path : {&own.logged, &own.extended}) {
    if (path->is_current && path->functions.size() < kMaxPath) {
      path->functions.push_back(call.function);
      path->bytes += (*routines_)[*code].frame;
    }
  }
}

void StackUse::on_stack_reset(ContextId context) {
  Thread& own = thread(context);
  own.logged.is_current = false;
  own.extended.is_current = false;
}

void StackUse::on_switch(const Switch& change) {
  if (interrupts_share_main_ && change.to != kNoContext &&
      model_.contexts[change.to].kind == ContextKind::kTask) {
    ContextId& last = last_tasks_.try_emplace(change.core, change.to).first->second;
    if (last != change.to) {
      Thread& old = thread(std::exchange(last, change.to));
      old.switched_out = std::max(old.switched_out, old.depth() + kSwitchFrame);
    }
  }
  if (!interrupts_share_main_ || change.to == kNoContext || change.from_finished ||
      model_.contexts[change.to].kind != ContextKind::kInterrupt) {
    return;
  }
  const ContextId main = model_.contexts.thread(model_.contexts[change.to].core, 0);
  thread(std::max({main, change.to, change.from != kNoContext ? change.from : 0}));
  const bool shares =
      change.from != kNoContext && model_.contexts[change.from].kind != ContextKind::kTask;
  Thread& own = threads_[change.to];
  own.owner = main;
  own.below = shares ? change.from : kNoContext;
  own.base = shares ? threads_[change.from].depth() + kExceptionFrame : 0;
}

StackUse::Reading* StackUse::take(unsigned core, const format::StackRecord& record) {
  if (record.size == 0 || record.left > record.size) {
    lacks_some_ = true;
    return nullptr;
  }
  const auto [found, is_new] =
      readings_.try_emplace({record.task == 0 ? core : 0, record.task,
                             record.flags >> format::kStackSerialShift, record.size},
                            Reading{record});
  format::StackRecord& kept = found->second.record;
  kept.left = std::min(kept.left, record.left);
  kept.flags |= record.flags;
  return &found->second;
}

void StackUse::on_memory(const Event& event, ContextId /*context*/, std::uint64_t at, Seen seen) {
  if (event.kind != EventKind::kStack) {
    return;
  }
  const auto low = [](std::uint64_t words) { return static_cast<std::uint32_t>(words); };
  const format::StackRecord record{low(event.subject), low(event.subject >> 32), low(event.value),
                                   low(event.value >> 32)};
  Reading* reading = take(event.core, record);
  if (reading != nullptr && seen != Seen::kAfter) {
    reading->context = model_.contexts.thread(event.core, record.task);
    if (on_change) {
      on_change(reading->context, at, record.size - record.left, record.size);
    }
  }
}

void StackUse::on_record(unsigned core, format::RecordKind kind,
                         std::span<const std::uint32_t> payload) {
  if (kind == format::kStack && payload.size() >= 4) {
    take(core, {payload[0], payload[1], payload[2], payload[3]});
  }
}

/// What the logged calls leave of the peak is the probes' at most.
void StackUse::explain(Row& row, std::uint32_t probe_reach) {
  const Thread& own = thread(row.context);
  // Ports for an MPU save the registers elsewhere.
  const std::uint64_t known =
      std::max(own.logged.bytes, own.switched_out <= row.peak() ? own.switched_out : 0);
  row.probe_bytes = std::min<std::uint64_t>(row.peak() - std::min(row.peak(), known), probe_reach);
  const Path& path = is_near(own.logged.bytes, row.peak()) ? own.logged : own.extended;
  if (is_near(path.bytes, row.peak())) {
    row.path.assign(path.functions.rbegin(), path.functions.rend());
    row.beyond = path.beyond != nullptr ? path.beyond->name : "";
    row.path_bytes = path.bytes;
    row.path_at = path.at;
  }
}

void StackUse::warn() {
  std::vector<std::string> overflowed;
  std::vector<std::string> full;
  for (const Row& row : rows_) {
    const std::string& name = model_.contexts[row.context].name;
    if (row.has_overflowed()) {
      overflowed.push_back(fmt::format("{} ({} bytes)", name, row.size));
    } else if (row.is_nearly_full()) {
      full.push_back(fmt::format("{} ({} of {} bytes left)", name, row.left, row.size));
    }
  }
  Warnings& warnings = model_.recording.warnings;
  if (!overflowed.empty()) {
    warnings.add("stack-overflow",
                 fmt::format("a stack was used to its end, and has most likely overflowed: {}",
                             fmt::join(overflowed, ", ")));
  }
  if (!full.empty()) {
    warnings.add("stack-nearly-full",
                 fmt::format("a stack is nearly full: {}", fmt::join(full, ", ")));
  }
  if (lacks_some_) {
    warnings.add("stacks-dropped", "the target had no room to follow every task's stack");
  }
}

void StackUse::on_finish() {
  std::map<ContextId, Row> by_context;
  for (const auto& [key, reading] : readings_) {
    const format::StackRecord& record = reading.record;
    const ContextId context = reading.context != kNoContext
                                  ? reading.context
                                  : model_.contexts.thread(std::get<0>(key), record.task);
    Row& row = by_context[context];
    if (row.size == 0 || record.left < row.left) {
      row.context = context;
      row.size = record.size;
      row.left = record.left;
    }
    row.doubts |= (record.flags & format::kStackIsFinal) == 0 ? kStackUnread : Doubts{0};
    row.doubts |= (record.flags & format::kStackLacksTop) != 0 ? kStackTopUnknown : Doubts{0};
    row.doubts |= record.left == 0 ? kStackExceeded : Doubts{0};
  }
  const std::uint32_t probe_reach = routines_ && !by_context.empty() ? routines_->probe_reach() : 0;
  for (auto& [context, row] : by_context) {
    if (routines_) {
      explain(row, probe_reach);
    }
    rows_.push_back(std::move(row));
  }
  std::ranges::stable_sort(rows_, {}, [](const Row& row) {
    return static_cast<double>(row.left) / static_cast<double>(row.size);
  });
  warn();
}

}  // namespace tickprof
