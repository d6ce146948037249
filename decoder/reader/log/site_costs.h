#pragma once

#include <cstdint>
#include <memory>
#include <vector>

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

  /// What an entry or an exit adds to the costs of the intervals on either side of it.
  struct Line {
    std::uint64_t key = 1;
    std::int32_t before = 0;
    std::int32_t after = 0;
  };

  /// Only if is_on(). `key` is the function's address, plus 1 for an exit.
  const Line& of(std::uint64_t key) {
    Line& line = lines_[key % kLines];
    if (line.key != key) [[unlikely]] {
      line = look_up(key);
    }
    return line;
  }

 private:
  static constexpr std::size_t kLines = 4096;

  [[gnu::cold]] Line look_up(std::uint64_t key);

  const symbols::Image* image_;
  std::unique_ptr<ProbeSiteFinder> finder_;
  std::uint32_t instruction_ = 0;
  std::uint32_t word_ = 0;
  std::vector<Line> lines_;  ///< A cache.
};

}  // namespace tickprof
