#include "analysis/recent_events.h"

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "output/html/page_data.h"
#include "stacks/counts.h"
#include "stacks/stack_builder.h"

namespace tickprof {
namespace {

/// Two tasks that take turns to make calls, in runs of 20,000 events whose counter starts anew.
std::vector<Event> stream(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Event> events;
  for (std::uint64_t run = 1; run <= 3; ++run) {
    std::uint64_t time = 5;
    const auto add = [&](EventKind kind, std::uint64_t subject, std::uint64_t value = 0) {
      events.push_back({time += 1 + random() % 50, subject, value, 0, 0, 0, kind});
    };
    add(EventKind::kBegin, 0x100, run);
    add(EventKind::kTaskCreate, 0x200, 7);
    while (events.size() < run * 20'000) {
      add(EventKind::kEntry, 0x10);
      add(EventKind::kExit, 0x10);
      if (random() % 500 == 0) add(EventKind::kTaskSwitch, random() % 2 == 0 ? 0x100 : 0x200);
    }
    add(EventKind::kEnd, 0);
  }
  return events;
}

/// Each whole call's task and its priority, by the call's start and end.
struct Seen : Observer {
  void on_exit(const Call& call) override {
    if (call.whole()) {
      const Context& task = model.contexts[call.context];
      calls[{call.start.raw, call.end.raw}] = {task.number, task.priority};
    }
  }

  Model model{nullptr};
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::pair<std::uint64_t, std::int64_t>> calls;
};

TEST(RecentEvents, KeepTheirMomentsAndTasksInBoundedMemory) {
  for (const std::size_t kept : {1'000, 10'000, 25'000, 100'000}) {
    const std::vector<Event> events = stream(kept);
    Seen all;
    StackBuilder builder(all.model, {}, {&all});
    builder.consume(events);
    builder.finish();

    RecentEvents recent(kept);
    recent.consume(events);
    Seen latest;
    latest.model.recording.events = 70'000;
    latest.model.recording.lost_events = 9;
    recent.replay(latest.model, {}, {&latest});
    // A live page counts all that has arrived.
    EXPECT_EQ(counts_of(latest.model).events, 70'000);
    EXPECT_EQ(counts_of(latest.model).lost_events, 9);
    EXPECT_GE(latest.calls.size(), std::min(kept / 2, all.calls.size()));
    ASSERT_LE(latest.calls.size(), kept / 2 + 8192);
    all.calls.erase(all.calls.begin(), all.calls.lower_bound(latest.calls.begin()->first));
    EXPECT_TRUE(latest.calls == all.calls) << kept;
  }
}

TEST(RecentEvents, RememberLocksWaitsAndMemoryFromBeforeThem) {
  std::vector<Event> events;
  const auto add = [&](EventKind kind, std::uint64_t subject, std::uint64_t value = 0) {
    const std::uint16_t exception = kind == EventKind::kKernelEvent ? kUnknownException : 0;
    events.push_back({events.size(), subject, value, 0, exception, 0, kind});
  };
  constexpr std::uint64_t kTake = TICKPROF_KERNEL_MUTEX | TICKPROF_KERNEL_RECEIVE;
  constexpr std::uint64_t kBlock =
      TICKPROF_KERNEL_MUTEX | TICKPROF_KERNEL_BLOCK_ON_RECEIVE | TICKPROF_KERNEL_WAITS;
  add(EventKind::kBegin, 0x100, 1);
  add(EventKind::kKernelEvent, 0xA0, kTake);
  add(EventKind::kHeapAlloc, 0x1000 | 100ULL << 32);
  add(EventKind::kHeapAlloc, 0x2000 | 30ULL << 32);
  add(EventKind::kHeapFree, 0x2000);
  add(EventKind::kStack, 0x100 | 400ULL << 32, 150);
  add(EventKind::kTaskSwitch, 0x200);
  add(EventKind::kKernelEvent, 0xB0, kTake);
  add(EventKind::kKernelEvent, 0xA0, kBlock);
  add(EventKind::kTaskSwitch, 0x100);
  add(EventKind::kKernelEvent, 0xB0, kBlock);
  add(EventKind::kTaskSwitch, 0x400);
  add(EventKind::kKernelEvent, 0x400, TICKPROF_KERNEL_DELAY);
  add(EventKind::kTaskSwitch, 0x300);
  while (events.size() < 30'000)
    add(events.size() % 2 == 0 ? EventKind::kEntry : EventKind::kExit, 0x10);
  add(EventKind::kHeapAlloc, 0x3000 | 5ULL << 32);

  RecentEvents recent(1000);
  recent.consume(events);
  Model model(nullptr);
  PageData data(model, {});
  recent.replay(model, {}, data.observers());
  const page::Page page = data.make();
  EXPECT_GT(page.start, 10'000);
  ASSERT_EQ(page.deadlocks.size(), 1);
  EXPECT_EQ(page.deadlocks[0].steps.size(), 2);
  ASSERT_EQ(page.memory.size(), 3);
  EXPECT_EQ(page.memory.front().bytes, 105);
  EXPECT_EQ(page.memory.back().bytes, 250);
  // What is recalled is not drawn as if it happened then.
  EXPECT_EQ(std::ranges::count(page.timeline.lanes, "kernel", &page::Lane::kind), 0);
}

}  // namespace
}  // namespace tickprof
