#include "stacks/contexts/unsaid_interrupts.h"

#include <algorithm>

#include "stacks/contexts/handlers.h"

namespace tickprof {

UnsaidInterrupts::UnsaidInterrupts(Model& model)
    : model_(model), is_needed_(model.image != nullptr && Handlers::are_unsaid(*model.image)) {}

UnsaidInterrupts::~UnsaidInterrupts() = default;

UnsaidInterrupts::Function& UnsaidInterrupts::function_at(std::uint64_t address) {
  const auto [known, is_new] = functions_.try_emplace(address);
  Function& own = known->second;
  if (is_new && model_.recording.kind == Source::kLog) {
    own.symbol = model_.image->function_at(address & ~std::uint64_t{1});
    if (own.symbol != nullptr) {
      if (!handlers_) handlers_ = std::make_unique<Handlers>(*model_.image);
      const Handlers::Kind kind = handlers_->kind_of(*own.symbol);
      own.is_handler = kind.role == Handlers::Role::kHandler;
      own.is_suspect = kind.role != Handlers::Role::kOrdinary;
      own.begins = kind.begins;
    }
  }
  return own;
}

void UnsaidInterrupts::note_entry(Function& function, const Event& entry, bool is_in_interrupt) {
  function.entered.at(is_in_interrupt ? 1 : 0) |= mask_at(entry);
  outside_interrupts_ |= is_in_interrupt ? 0 : mask_at(entry);
}

const Event* UnsaidInterrupts::find_suspect(const Event* next, const Event* end) {
  // The caller may take fewer, and ask again.
  constexpr std::ptrdiff_t kMostAhead = 64;
  for (end = next + std::min(end - next, kMostAhead); next != end && is_call(next->kind); ++next) {
    if (next->kind == EventKind::kEntry) {
      Function& function = function_at(next->subject);
      if (function.is_suspect) break;
      note_entry(function, *next, next->exception != 0);
    }
  }
  return next;
}

/// A handler that has interrupted itself, as a dispatcher does, needs another number.
std::uint16_t UnsaidInterrupts::number_for(const Lane& lane, const symbols::Symbol& handler) {
  constexpr std::size_t kMost = 1024;
  for (auto [each, end] = numbers_.equal_range(&handler); each != end; ++each) {
    if (std::ranges::count(lane.levels, each->second, &Lane::Level::exception) == 0) {
      return each->second;
    }
  }
  if (numbers_.size() == kMost) return lane.exception;
  const auto number = static_cast<std::uint16_t>(Lane::kFirstInferred + numbers_.size());
  model_.recording.interrupt_names[number] = handler.name;
  return numbers_.emplace(&handler, number)->second;
}

/// About an entry that comes on top of `stack`.
UnsaidInterrupts::Verdict UnsaidInterrupts::judge(Function& function, MaskStates mask,
                                                  const CallStack& stack, bool is_in_interrupt) {
  const auto& context = model_.contexts[stack.context()];
  const symbols::Symbol* top = stack.empty() ? nullptr : model_.functions[stack.top()].symbol;
  const bool is_in_main = stack.empty() && context.kind == ContextKind::kMain;
  // It is empty where the log does not show which function runs.
  const std::string_view caller =
      top != nullptr ? top->name : std::string_view(is_in_main ? "main" : "");
  const std::string_view name = function.symbol->name;
  const bool is_by_name = handlers_->calls_by_name(caller, name);
  if (function.is_handler) return is_by_name ? Verdict::kCall : Verdict::kInterrupt;

  // With no frame, a function other than `main` may be open whose entry was lost.
  const bool may_be_interrupt = (function.begins & mask) != 0;
  if (!caller.empty() && (top != nullptr || may_be_interrupt) && !is_by_name &&
      !handlers_->may_enter_anything(caller)) {
    function.begins |= mask;
    return Verdict::kInterrupt;
  }
  if (!may_be_interrupt) return Verdict::kCall;

  const MaskStates around = top != nullptr
                                ? function_at(top->address).entered.at(is_in_interrupt ? 1 : 0)
                                : outside_interrupts_;
  if (around == kMasked && mask == kMasked && !handlers_->may_unmask(caller)) return Verdict::kCall;
  const bool began_unmasked = top != nullptr ? around == kUnmasked : (around & kUnmasked) != 0;
  if (mask == kMasked && ((stack.empty() && context.idle) ||
                          (began_unmasked && !handlers_->may_enter_masked(caller, name)))) {
    return Verdict::kInterrupt;
  }
  return Verdict::kInDoubt;
}

std::uint16_t UnsaidInterrupts::infer(const Lane& lane, const Event& event) {
  const auto open = std::find_if(lane.levels.rbegin(), lane.levels.rend(),
                                 [](const Lane::Level& each) { return each.is_inferred(); });
  std::uint16_t running = open != lane.levels.rend() ? open->exception : 0;
  if (!is_call(event.kind)) return running;
  // A kernel may go straight from a handler into a new task, and never come back.
  const bool has_switched =
      std::exchange(switches_seen_[lane.number], lane.task_switches) != lane.task_switches;
  if (event.kind == EventKind::kExit) return running;
  running = has_switched ? 0 : running;

  Function& function = function_at(event.subject);
  const Verdict verdict = function.is_suspect
                              ? judge(function, mask_at(event),
                                      running != 0 ? *open->stack : *lane.thread, running != 0)
                              : Verdict::kCall;
  is_in_doubt_ = verdict == Verdict::kInDoubt;
  running = verdict == Verdict::kInterrupt ? number_for(lane, *function.symbol) : running;
  note_entry(function, event, running != 0 || (is_in_doubt_ && mask_at(event) == kMasked));
  return running;
}

}  // namespace tickprof
