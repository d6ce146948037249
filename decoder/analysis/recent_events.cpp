#include "analysis/recent_events.h"

#include <algorithm>
#include <utility>

#include "analysis/kernel_operation.h"
#include "stacks/stack_builder.h"

namespace tickprof {
namespace {

constexpr std::size_t kChunkEvents = 8192;
constexpr std::size_t kMostFacts = 65536;

}  // namespace

void RecentEvents::Past::take(const Event& event) {
  const bool begins = event.kind == EventKind::kBegin;
  if (cores.empty() || (begins && event.value > counter_starts)) {
    counter_starts = begins ? event.value : 0;
    time = event.time;
  }
  now += std::max(time, event.time) - time;
  time = std::max(time, event.time);
  Core& core = cores[event.core];
  core.running = event.kind != EventKind::kEnd;
  switch (event.kind) {
    case EventKind::kBegin:
    case EventKind::kGap:
      blocks.clear();
      tasks.clear();
      holders.clear();
      core.task = event.subject;
      break;
    case EventKind::kTaskSwitch:
      core.task = event.subject;
      [[fallthrough]];
    case EventKind::kTaskReady:
      if (tasks.size() < kMostFacts) {
        tasks[event.subject] = {
            .subject = event.subject, .value = kUnseen, .kind = EventKind::kTaskReady};
      }
      break;
    case EventKind::kKernelEvent:
      take_kernel_event(event, (event.value & TICKPROF_KERNEL_FROM_INTERRUPT) == 0 ? core.task : 0);
      break;
    case EventKind::kTaskDelete:
      tasks.erase(event.subject);
      std::erase_if(holders, [&](const auto& each) {
        return KernelOperation{each.second.value}.task() == event.subject;
      });
      facts.erase(facts.lower_bound({event.subject, {}}),
                  facts.lower_bound({event.subject + 1, {}}));
      std::erase_if(facts, [&](const auto& each) {
        return each.first.second == EventKind::kStack &&
               static_cast<std::uint32_t>(each.first.first) == event.subject;
      });
      break;
    case EventKind::kTaskCreate:
    case EventKind::kTaskName:
    case EventKind::kTaskInfo:
    case EventKind::kState:
    case EventKind::kStack:
      if (facts.size() < kMostFacts) {
        facts[{event.subject, event.kind}] = event;
      }
      break;
    default:
      if (is_of_heap(event.kind)) {
        take_heap_event(event);
      }
      break;
  }
}

void RecentEvents::Past::take_kernel_event(const Event& event, std::uint64_t running) {
  const KernelOperation operation{event.value};
  const std::uint32_t action = operation.action();
  const std::uint64_t task = operation.task() != 0 ? operation.task() : running;
  const auto recalling = [&](std::uint32_t what) {
    return Event{.subject = event.subject,
                 .value = what | operation.type() | task << 32,
                 .kind = event.kind};
  };
  if (tasks.size() + holders.size() >= kMostFacts) {
    return;
  }
  if (operation.stops_subject()) {
    // A plain wait follows the block that says what it is for.
    Event& known = tasks[event.subject];
    if (action != TICKPROF_KERNEL_WAIT || known.kind != event.kind) {
      known = {.subject = event.subject, .value = action | event.subject << 32, .kind = event.kind};
    }
  } else if (task != 0 && (operation.blocks() || action == TICKPROF_KERNEL_STILL_WAITS)) {
    tasks[task] = recalling(TICKPROF_KERNEL_STILL_WAITS);
  } else if (action == TICKPROF_KERNEL_SEND || action == TICKPROF_KERNEL_DELETE) {
    holders.erase(event.subject);
  } else if (task != 0 && operation.type() == TICKPROF_KERNEL_MUTEX &&
             (action == TICKPROF_KERNEL_RECEIVE || action == TICKPROF_KERNEL_STILL_HOLDS)) {
    holders[event.subject] = recalling(TICKPROF_KERNEL_STILL_HOLDS);
  }
}

void RecentEvents::Past::take_heap_event(const Event& event) {
  const auto address = static_cast<std::uint32_t>(event.subject);
  if (event.kind == EventKind::kHeapAlloc) {
    const std::optional<Event> old = std::exchange(moving, std::nullopt);
    if (const Event* kept = address != 0 ? &event : old ? &*old : nullptr) {
      blocks[static_cast<std::uint32_t>(kept->subject)] = *kept;
    }
  } else if (event.kind == EventKind::kHeapFree || event.kind == EventKind::kHeapMove) {
    if (const auto block = blocks.extract(address); block && event.kind == EventKind::kHeapMove) {
      moving = block.mapped();
    }
  }
}

std::vector<Event> RecentEvents::Past::summary() const {
  std::vector<Event> events;
  for (const auto& [number, core] : cores) {
    events.push_back({time, core.task, counter_starts, 0, 0, number, EventKind::kBegin});
  }
  const auto recall = [&](const Event& fact, std::uint64_t at, std::uint8_t core) {
    events.push_back({at, fact.subject, fact.value, 0, kUnknownException, core, fact.kind});
  };
  // Backwards, a task's creation comes before what names it, and that before its stack.
  for (const bool of_stacks : {false, true}) {
    for (auto each = facts.rbegin(); each != facts.rend(); ++each) {
      if ((each->second.kind == EventKind::kStack) == of_stacks) {
        recall(each->second, time, each->second.core);
      }
    }
  }
  for (const auto& [address, block] : blocks) {
    recall(block, time, block.core);
  }
  for (const auto& [number, core] : cores) {
    const EventKind kind = core.running ? EventKind::kHeartbeat : EventKind::kEnd;
    events.push_back({time + now, 0, 0, 0, kUnknownException, number, kind});
  }
  // The kernel's events count only inside the window.
  const auto open =
      std::ranges::find_if(cores, [](const auto& each) { return each.second.running; });
  for (const auto* known : {&holders, &tasks}) {
    for (auto each = known->begin(); each != known->end() && open != cores.end(); ++each) {
      recall(each->second, time + now, open->first);
    }
  }
  return events;
}

void RecentEvents::consume(std::span<const Event> events) {
  while (!events.empty()) {
    const std::size_t part = std::min(events.size(), kChunkEvents - latest_.size());
    latest_.insert(latest_.end(), events.data(), events.data() + part);
    events = events.subspan(part);
    if (latest_.size() == kChunkEvents) {
      full_.push_back(std::make_shared<const Chunk>(latest_));
      latest_.clear();
      keep_only(most_);
    }
  }
}

void RecentEvents::describe(unsigned core, format::RecordKind kind,
                            std::span<const std::uint32_t> payload) {
  if (records_.size() < kMostFacts) {
    records_[{core, kind, payload.empty() ? 0 : payload[0]}].assign(payload.begin(), payload.end());
  }
}

void RecentEvents::keep_only(std::size_t events) {
  for (; full_.size() > events / kChunkEvents + 1; full_.pop_front()) {
    for (const Event& event : *full_.front()) {
      past_.take(event);
    }
  }
}

void RecentEvents::replay(Model& model, Scope scope,
                          const std::vector<Observer*>& observers) const {
  if (past_.now != 0) {
    scope.from = Span{static_cast<double>(past_.now), false};
  }
  StackBuilder builder(model, std::move(scope), observers);
  for (const auto& [key, payload] : records_) {
    builder.describe(std::get<0>(key), std::get<1>(key), payload);
  }
  builder.consume(past_.summary());
  const auto play = [&](Chunk chunk) {
    for (Event& event : chunk) {
      event.time += past_.now;
    }
    builder.consume(chunk);
  };
  for (const std::shared_ptr<const Chunk>& chunk : full_) {
    play(*chunk);
  }
  play(latest_);
  builder.finish();
  // Nobody has chosen that window, so the counts are those of all that has arrived.
  model.has_all_time = true;
}

}  // namespace tickprof
