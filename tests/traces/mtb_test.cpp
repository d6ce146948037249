// QEMU has no Micro Trace Buffer, so a model of it, written from Arm's manual, makes the packets of
// a real run.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "traces/traced.h"

namespace tickprof::test {
namespace {

using Steps = std::vector<ExecutionLog::Step>;

constexpr uint32_t kExcReturn = 0xfffffff8;

struct Packet {
  uint32_t source;
  uint32_t destination;
  std::size_t step;  ///< The first that follows it.
};

class MtbModel {
 public:
  explicit MtbModel(const Traced& traced) : steps_(traced.log.steps) {
    for (const std::string& line :
         split(run_ok({"arm-none-eabi-objdump", "-d", traced.firmware.elf}).out)) {
      const Strings columns = split(line, '\t');
      if (columns.size() < 3) continue;
      sizes_[std::stoul(columns[0], nullptr, 16)] = columns[1].at(5) == ' ' ? 2 : 4;
    }
    for (std::size_t i = 1; i < steps_.size(); ++i) record(i);
    packets.front().destination |= 1;
  }

  /// The content of a ring of `size` packets after the first `count`.
  std::string dump(std::size_t size, std::size_t count) const {
    std::vector<uint32_t> words(2 * size);
    for (std::size_t i = 0; i < count; ++i) {
      words[2 * (i % size)] = packets[i].source;
      words[2 * (i % size) + 1] = packets[i].destination;
    }
    return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
  }

  /// The steps from the source of one packet to that of another, both of them branches.
  Steps between(std::size_t first, std::size_t last) const {
    return {steps_.begin() + packets[first].step - 1, steps_.begin() + packets[last].step};
  }

  std::vector<Packet> packets;

 private:
  void record(std::size_t i) {
    const auto from = static_cast<uint32_t>(steps_[i - 1].address);
    const auto to = static_cast<uint32_t>(steps_[i].address);
    if (steps_[i].after_return) {
      packets.push_back({from, kExcReturn, i});
      packets.push_back({kExcReturn | 1, to, i});
      return;
    }
    const uint32_t next = steps_[i].after_entry ? resumption(i) : to;
    if (next != from + sizes_.at(from)) packets.push_back({from, next, i});
    if (steps_[i].after_entry) packets.push_back({next | 1, to, i});
  }

  /// Where the code goes on that was interrupted before step `i`.
  uint32_t resumption(std::size_t i) const {
    for (int depth = 0;; ++i) {
      depth += (steps_.at(i).after_entry ? 1 : 0) - (steps_[i].after_return ? 1 : 0);
      if (depth == 0) return steps_[i].address;
    }
  }

  const Steps& steps_;
  std::map<uint32_t, uint32_t> sizes_;
};

TEST(Mtb, DumpsGiveExactCountsWhetherOrNotTheRingWrapped) {
  const Traced traced = trace_firmware({.sources = {"tests/traces/firmware/flows.c"},
                                        .board = "microbit",
                                        .definitions = {"ALARM_TICKS=157"}});
  const MtbModel model(traced);
  const Path elf = traced.firmware.elf;
  const std::size_t all = model.packets.size();
  ASSERT_LT(all, 8192);

  const Path whole = scratch_file("mtb.bin", model.dump(8192, all));
  const Report result = report({elf, whole});
  EXPECT_EQ(result.warnings, Strings{});
  expect_self_counts(result, traced.firmware, model.between(0, all - 1));
  EXPECT_EQ(function(result, "in_alarm").calls, traced.run.value("alarms"));
  const auto paths = call_paths({elf, whole});
  EXPECT_EQ(calls_along(paths, "main/round_trip/choose/leaf"), 20);
  EXPECT_EQ(calls_along(paths, "[Software0_IRQHandler]/Software0_IRQHandler/in_software"), 20);

  constexpr std::size_t kRing = 256;
  int rings = 0;
  for (std::size_t count = kRing + 7; count < all; count += 149) {
    if (((model.packets[count - kRing].source | model.packets[count - 1].source) & 1) != 0)
      continue;
    SCOPED_TRACE(count);
    ++rings;
    const Path ring = scratch_file("mtb.bin", model.dump(kRing, count));
    const std::string position = fmt::format("{:#x}", 0x1000 + count % kRing * 8 + 4);
    const Report placed = report({elf, ring, "--mtb-position", position});
    EXPECT_EQ(placed.warnings, Strings{});
    expect_self_counts(placed, traced.firmware, model.between(count - kRing, count - 1));
    const Report inferred = report({elf, ring});
    EXPECT_TRUE(inferred.json == placed.json || has_warning(inferred, "trace-start-guessed"));
  }
  EXPECT_GT(rings, 10);

  // A debugger steps over the instruction at a branch's destination, and tracing goes on.
  std::string moved = model.dump(kRing, 0);
  const auto main = static_cast<uint32_t>(traced.firmware.symbol("main").address);
  const std::array<uint32_t, 6> words{main, main | 1, main | 1, main + 2, main + 2, main};
  std::memcpy(moved.data(), words.data(), sizeof words);
  const Strings stepped{"contexts", elf, scratch_file("mtb.bin", moved), "--mtb-position", "24"};
  EXPECT_FALSE(contains(run_tickprof_ok(stepped).out, " interrupt "));

  std::string stale = model.dump(kRing, 100);
  stale.replace(8 * 100, 8, "old data");
  EXPECT_EQ(report({elf, scratch_file("mtb.bin", stale)}).warnings, Strings{"trace-damaged"});
  EXPECT_EQ(report({elf, scratch_file("mtb.bin", stale), "--mtb-position", "800"}).warnings,
            Strings{});
}

}  // namespace
}  // namespace tickprof::test
