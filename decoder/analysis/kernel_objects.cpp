#include "analysis/kernel_objects.h"

#include <algorithm>

#include <fmt/core.h>
#include <tickprof/kernel_event.h>

#include "base/error.h"

namespace tickprof {

std::string kernel_action_name(std::uint64_t operation) {
  const bool is_queue = (operation & TICKPROF_KERNEL_TYPE_MASK) == TICKPROF_KERNEL_QUEUE;
  std::string send = is_queue ? "send" : "give";
  std::string receive = is_queue ? "receive" : "take";
  switch (operation & TICKPROF_KERNEL_ACTION_MASK) {
    case TICKPROF_KERNEL_WAIT:
      return "wait";
    case TICKPROF_KERNEL_SET_PRIORITY:
      return "set priority";
    case TICKPROF_KERNEL_INHERIT:
      return "inherit priority";
    case TICKPROF_KERNEL_DISINHERIT:
      return "restore priority";
    case TICKPROF_KERNEL_SEND:
      return send;
    case TICKPROF_KERNEL_RECEIVE:
      return receive;
    case TICKPROF_KERNEL_BLOCK_ON_SEND:
      return "block on " + send;
    case TICKPROF_KERNEL_BLOCK_ON_RECEIVE:
      return "block on " + receive;
    case TICKPROF_KERNEL_SEND_FAILED:
      return send + " failed";
    case TICKPROF_KERNEL_RECEIVE_FAILED:
      return receive + " failed";
    case TICKPROF_KERNEL_PEEK:
      return "peek";
    default:
      return fmt::format("kernel event {:#x}", operation);
  }
}

bool acts_on_task(std::uint64_t operation) {
  const std::uint64_t action = operation & TICKPROF_KERNEL_ACTION_MASK;
  return action >= TICKPROF_KERNEL_WAIT && action <= TICKPROF_KERNEL_DISINHERIT;
}

const char* object_type_name(std::uint32_t operation) {
  switch (operation & TICKPROF_KERNEL_TYPE_MASK) {
    case TICKPROF_KERNEL_QUEUE:
      return "queue";
    case TICKPROF_KERNEL_SEMAPHORE:
      return "semaphore";
    case TICKPROF_KERNEL_MUTEX:
      return "mutex";
    default:
      return "object";
  }
}

std::string object_name(const Model& model, std::uint64_t object) {
  const auto found = model.contexts.names().find(object);
  return found != model.contexts.names().end() ? found->second : fmt::format("{:#x}", object);
}

std::int64_t KernelObjects::priority(ContextId task) const {
  const auto changed = priorities_.find(task);
  return changed != priorities_.end() ? changed->second : model_.contexts[task].priority;
}

void KernelObjects::settle(Moment at) {
  const auto is_running = [&](ContextId task) {
    return std::any_of(cores_.begin(), cores_.end(),
                       [&](const auto& core) { return core.second.current == task; });
  };
  for (auto& [number, core] : cores_) {
    const std::uint64_t ticks = ticks_between(std::exchange(core.since, at.raw), at.raw);
    if (core.current == kNoContext || model_.contexts[core.current].kind != ContextKind::kTask ||
        model_.contexts[core.current].idle) {
      continue;
    }
    for (auto& [task, wait] : open_) {
      const ContextId holder = objects_[wait.object].holder;
      if (holder != kNoContext && !is_running(holder) && !not_ready_.contains(holder) &&
          priority(core.current) < priority(task)) {
        wait.intruders[core.current] += ticks;
      }
    }
  }
}

void KernelObjects::on_switch(const Switch& change) {
  settle(change.at);
  cores_[change.core] = {change.to, change.at.raw};
  not_ready_.erase(change.to);
  if (change.to == kNoContext) {
    for (const auto& [task, wait] : open_) {
      if (change.at.raw > wait.since) {
        waits_[{task, wait.object}].time.add_cut(change.at.raw - wait.since, wait.since);
      }
    }
    open_.clear();
    priorities_.clear();
    not_ready_.clear();
    for (auto& [address, object] : objects_) {
      object.holder = kNoContext;
    }
  }
}

void KernelObjects::on_event(const Event& event, ContextId context, Moment at) {
  if (event.kind != EventKind::kTaskReady && event.kind != EventKind::kTaskCreate &&
      event.kind != EventKind::kTaskDelete && event.kind != EventKind::kKernelEvent) {
    return;
  }
  settle(at);
  const auto task = [&] { return model_.contexts.thread(event.core, event.subject); };
  if (event.kind == EventKind::kTaskReady) {
    not_ready_.erase(task());
    return;
  }
  if (event.kind != EventKind::kKernelEvent) {
    open_.erase(task());
    priorities_.erase(task());
    return;
  }
  const std::uint64_t action = event.value & TICKPROF_KERNEL_ACTION_MASK;
  if (action == TICKPROF_KERNEL_WAIT) {
    not_ready_.insert(task());
  } else if (acts_on_task(action)) {
    priorities_[task()] = static_cast<std::int64_t>(event.value >> TICKPROF_KERNEL_PRIORITY_SHIFT);
  } else if (action >= TICKPROF_KERNEL_SEND) {
    const bool by_task = (event.value & TICKPROF_KERNEL_FROM_INTERRUPT) == 0 &&
                         model_.contexts[context].kind == ContextKind::kTask;
    use_object(event, by_task ? context : kNoContext, at);
  }
}

void KernelObjects::use_object(const Event& event, ContextId task, Moment at) {
  KernelObject& object = objects_[event.subject];
  if (objects_.size() > kMaxObjects) {
    throw Error(
        fmt::format("the input has more than {} queues and locks, which is tickprof's limit\n"
                    "Analyse a part of it with --from and --to.",
                    kMaxObjects));
  }
  object.type = static_cast<std::uint32_t>(event.value & TICKPROF_KERNEL_TYPE_MASK);
  switch (event.value & TICKPROF_KERNEL_ACTION_MASK) {
    case TICKPROF_KERNEL_BLOCK_ON_SEND:
    case TICKPROF_KERNEL_BLOCK_ON_RECEIVE:
      // A task that is woken and finds the object taken again is still in the same wait.
      if (const auto open = open_.find(task);
          task != kNoContext && (open == open_.end() || open->second.object != event.subject)) {
        open_[task] = {event.subject, at.raw, {}, kNoContext};
        ++object.waits;
      }
      return;
    case TICKPROF_KERNEL_SEND:
      ++object.sends;
      for (auto& [waiter, wait] : open_) {
        if (wait.object == event.subject && task != kNoContext && task == object.holder) {
          wait.released_by = task;
        }
      }
      object.holder = kNoContext;
      break;
    case TICKPROF_KERNEL_RECEIVE:
      ++object.receives;
      object.holder = object.type != TICKPROF_KERNEL_QUEUE ? task : kNoContext;
      break;
    case TICKPROF_KERNEL_SEND_FAILED:
    case TICKPROF_KERNEL_RECEIVE_FAILED:
      ++object.failures;
      // To time out behind a mutex's holder is an inversion too.
      if (const auto open = open_.find(task);
          open != open_.end() && object.type == TICKPROF_KERNEL_MUTEX) {
        open->second.released_by = object.holder;
      }
      break;
    default:
      break;
  }
  close_wait(task, event.subject, at);
}

void KernelObjects::close_wait(ContextId task, std::uint64_t object, Moment at) {
  const auto open = open_.find(task);
  if (open == open_.end() || open->second.object != object) {
    return;
  }
  const OpenWait& wait = open->second;
  Waits& waits = waits_[{task, object}];
  waits.time.add(ticks_between(wait.since, at.raw), wait.since);
  std::uint64_t inverted = 0;
  std::pair<std::uint64_t, ContextId> longest{0, kNoContext};
  for (const auto& [intruder, ticks] : wait.intruders) {
    inverted += ticks;
    longest = std::max(longest, {ticks, intruder});
  }
  if (wait.released_by != kNoContext && inverted > waits.inverted_ticks) {
    waits = {waits.time, inverted, wait.since, wait.released_by, longest.second};
  }
  open_.erase(open);
}

void KernelObjects::on_finish() {
  const auto worst = std::max_element(waits_.begin(), waits_.end(), [](auto& a, auto& b) {
    return a.second.inverted_ticks < b.second.inverted_ticks;
  });
  if (worst == waits_.end() || worst->second.inverted_ticks == 0) {
    return;
  }
  const auto& [task, object] = worst->first;
  model_.recording.warnings.add(
      "priority-inversion",
      fmt::format("priority inversion: {} waited for {}, which {} held, while the less urgent {} "
                  "ran\nGuard it with a mutex that inherits priorities, or hold it for less time.",
                  model_.contexts[task].name, object_name(model_, object),
                  model_.contexts[worst->second.holder].name,
                  model_.contexts[worst->second.intruder].name));
}

}  // namespace tickprof
