#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "events/event.h"
#include "reader/log/probe_sites.h"

namespace tickprof {

/// Moves a timed function's prologue and epilogue, which lie outside its probes, from its caller's
/// time to its own, and takes out what the probes need beyond the call sites that the runtime has
/// measured. It changes only costs, so every moment stays by the clock.
class SiteCosts {
 public:
  /// With no image it stays off.
  explicit SiteCosts(const symbols::Image* image) : image_(image) {}

  /// What an instruction and each word of a list of registers cost, as in Event::cost. With 0 for
  /// the first it is off.
  void set_units(std::uint32_t instruction, std::uint32_t word);

  bool is_on() const { return !lines_.empty(); }

  /// Of an entry or an exit, with what it adds to the costs of the intervals on either side of it.
  struct alignas(32) Line {
    std::uint64_t key = 0;
    std::uint64_t function = 0;
    std::int32_t before = 0;
    std::int32_t after = 0;
    EventKind kind = EventKind::kEntry;
  };

  /// Only if is_on(). It can be kept for as long as the units stay.
  class Cache {
   public:
    explicit Cache(SiteCosts& costs) : costs_(costs), lines_(costs.lines_.data()) {}

    const Line& of(std::uint64_t page, std::uint32_t word) const {
      const std::uint32_t call = word >> format::kDeltaBits;
      const std::uint64_t key = page << 1 | call;
      Line& line = lines_[call * 0x9E3779B1U >> (32 - kLinesLog2)];
      if (line.key != key) [[unlikely]] {
        costs_.look_up(page, word, line);
        line.key = key;
      }
      return line;
    }

   private:
    SiteCosts& costs_;
    Line* lines_;
  };

 private:
  static constexpr unsigned kLinesLog2 = 14;

  [[gnu::cold]] void look_up(std::uint64_t page, std::uint32_t word, Line& line);

  const symbols::Image* image_;
  std::unique_ptr<ProbeSiteFinder> finder_;
  std::uint32_t instruction_ = 0;
  std::uint32_t word_ = 0;
  std::vector<Line> lines_;
};

}  // namespace tickprof
