#include "stacks/context_table.h"

#include <cstring>

#include <fmt/core.h>
#include <tickprof/kernel_event.h>

#include "base/error.h"

namespace tickprof {
namespace {

constexpr unsigned kFirstCortexMIrq = 16;

}  // namespace

ContextTable::ContextTable(const symbols::Image* image, const Recording& recording)
    : image_(image), recording_(recording) {}

ContextId ContextTable::thread(unsigned core, std::uint64_t task) {
  if (recording_.kind == Source::kCapture) {
    return intern(ContextKind::kPin, core, 0);
  }
  return task == 0 ? intern(ContextKind::kMain, core, 0) : intern(ContextKind::kTask, 0, task);
}

ContextId ContextTable::interrupt(unsigned core, unsigned exception) {
  return intern(ContextKind::kInterrupt, core, exception);
}

void ContextTable::name_task(std::span<const std::uint32_t> payload) {
  if (!names_are_fixed_ && payload.size() >= 2 && payload[0] != 0 && payload[1] != 0) {
    const auto* text = reinterpret_cast<const char*>(&payload[1]);
    set_name(payload[0], std::string(text, strnlen(text, payload.size_bytes() - 4)));
  }
}

void ContextTable::fix_names(const ContextTable& learnt) {
  names_ = learnt.names_;
  names_are_fixed_ = true;
}

void ContextTable::warn_of_late_name(ContextId task, Warnings& warnings) const {
  warnings.add("context-named-late",
               fmt::format("{} ran before the log gave its name, and that part is left out\n"
                           "Save the log and give the file, which can be read twice.",
                           contexts_[task].name));
}

void ContextTable::set_name(std::uint64_t id, const std::string& name) {
  if (names_.size() >= kMaxNames && !names_.contains(id)) {
    throw Error(
        fmt::format("the input names more than {} tasks and objects, which is tickprof's limit\n"
                    "Name only those that last.",
                    kMaxNames));
  }
  names_[id] = name;
  if (const auto task = ids_.find({ContextKind::kTask, 0, id}); task != ids_.end()) {
    contexts_[task->second].name = name;
  }
}

void ContextTable::describe_task(std::span<const std::uint32_t> payload) {
  if (payload.size() >= 3 && payload[0] != 0) {
    Context& task = contexts_[thread(0, payload[0])];
    task.priority = static_cast<std::int32_t>(payload[1]);
    task.idle = (payload[2] & TICKPROF_TASK_IDLE) != 0;
  }
}

ContextId ContextTable::intern(ContextKind kind, unsigned core, std::uint64_t number) {
  const auto key = std::make_tuple(kind, core, number);
  if (const auto found = ids_.find(key); found != ids_.end()) {
    return found->second;
  }
  if (contexts_.size() >= kMaxContexts) {
    throw Error(fmt::format(
        "the input has more than {} tasks and interrupts, which is tickprof's limit\n"
        "Give each task an id that stays the same, such as the address of its control block.",
        kMaxContexts));
  }
  Context& context = contexts_.emplace_back(Context{kind, core, number});
  context.name = default_name(context);
  return ids_[key] = static_cast<ContextId>(contexts_.size() - 1);
}

std::string ContextTable::default_name(const Context& context) const {
  if (context.kind == ContextKind::kTask) {
    const auto name = names_.find(context.number);
    return name != names_.end() ? name->second : fmt::format("task {:#x}", context.number);
  }
  if (context.kind == ContextKind::kPin) {
    return recording_.lane_names.at(context.core);
  }
  std::string name = "main";
  if (context.kind == ContextKind::kInterrupt) {
    const auto exception = static_cast<unsigned>(context.number);
    name = fmt::format("interrupt {}", exception);
    if (const auto named = recording_.interrupt_names.find(exception);
        named != recording_.interrupt_names.end()) {
      name = named->second;
    } else if (image_ != nullptr && image_->architecture() == symbols::Architecture::kArmM) {
      // A handler that many vectors share is a catch-all, which a table in RAM has replaced.
      const symbols::Symbol* handler = image_->vector_handler(exception);
      if (handler != nullptr && handler->aliases.size() < 2) {
        name = handler->name;
      } else if (exception >= kFirstCortexMIrq) {
        name = fmt::format("IRQ {}", exception - kFirstCortexMIrq);
      } else {
        name = fmt::format("exception {}", exception);
      }
    }
  }
  return context.core == 0 ? name : fmt::format("{} (core {})", name, context.core);
}

}  // namespace tickprof
