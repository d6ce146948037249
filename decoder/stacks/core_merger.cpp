#include "stacks/core_merger.h"

#include <algorithm>

#include "reader/log_identity.h"

namespace tickprof {
namespace {

constexpr std::size_t kBatchEvents = 1024;

}  // namespace

CoreMerger::CoreMerger(EventSink& next, Model& model)
    : CoreMerger(next, core_count(model.image), model.recording.warnings) {}

CoreMerger::CoreMerger(EventSink& next, unsigned cores, Warnings& warnings)
    : next_(next), warnings_(warnings), lanes_(cores > 1 ? cores : 0) {}

void CoreMerger::consume(std::span<const Event> events) {
  if (lanes_.empty()) {
    next_.consume(events);
    return;
  }
  for (const Event& event : events) {
    if (event.core >= lanes_.size()) {
      lanes_.resize(event.core + 1U);
    }
    lanes_[event.core].queue.push(event);
  }
  release(false);
}

void CoreMerger::finish() {
  release(true);
  next_.finish();
}

void CoreMerger::release(bool all) {
  for (;;) {
    Lane* earliest = nullptr;
    for (Lane& lane : lanes_) {
      if (lane.queue.empty() && !all) {
        earliest = nullptr;
        break;
      }
      if (!lane.queue.empty() && (earliest == nullptr || goes_first(lane, *earliest))) {
        earliest = &lane;
      }
    }
    if (!batch_.empty() && (earliest == nullptr || batch_.size() == kBatchEvents)) {
      next_.consume(batch_);
      batch_.clear();
    }
    if (earliest == nullptr) {
      return;
    }
    follow_task(*earliest, batch_.emplace_back(earliest->queue.front()));
    earliest->queue.pop();
  }
}

/// Within one tick, a task must leave one core before it comes to another, and a run must end on
/// all cores before the next begins.
bool CoreMerger::goes_first(const Lane& lane, const Lane& other) {
  const Event& ours = lane.queue.front();
  const Event& theirs = other.queue.front();
  if (ours.time != theirs.time) {
    return ours.time < theirs.time;
  }
  return (theirs.kind == EventKind::kTaskSwitch && theirs.subject == lane.task) ||
         (theirs.kind == EventKind::kBegin && ours.kind != EventKind::kBegin);
}

void CoreMerger::follow_task(Lane& lane, const Event& event) {
  if (event.kind == EventKind::kEnd) {
    lane.task = 0;
  } else if (event.kind == EventKind::kBegin || event.kind == EventKind::kGap) {
    lane.task = event.subject;
  } else if (event.kind == EventKind::kTaskSwitch) {
    lane.task = event.subject;
    // A core in the midst of a gap may have given the task up unseen.
    const bool twice = std::any_of(lanes_.begin(), lanes_.end(), [&](const Lane& other) {
      return &other != &lane && other.task == lane.task && !other.queue.empty() &&
             other.queue.front().kind != EventKind::kGap;
    });
    if (twice && lane.task != 0) {
      warnings_.add("cores-disagree",
                    "a task seems to run on two cores at once, so its figures are wrong\n"
                    "The cores' counters differ. Give them one that they share: see docs/rtos.md.");
    }
  }
}

}  // namespace tickprof
