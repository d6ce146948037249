#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include <tickprof/log_format.h>

namespace tickprof {

/// Lays the runs of logs end to end. The cores' n-th runs, in whichever inputs they come, are moved
/// by the same amount, so cores that share a counter stay in line.
class RunOrder {
 public:
  /// The reported time at which a core's next run begins, whose counter starts at `ticks`.
  std::uint64_t begin(unsigned core, std::uint64_t ticks) {
    const std::size_t run = runs_[core]++;
    ticks &= (std::uint64_t{1} << 62) - 1;
    if (run == shifts_.size()) {
      shifts_.push_back(
          static_cast<std::int64_t>(*std::max_element(ends_.begin(), ends_.end()) - ticks));
    }
    const auto time = static_cast<std::int64_t>(ticks + shifts_[run]);
    return std::max<std::uint64_t>(ends_[core], std::max<std::int64_t>(time, 0));
  }

  void end(unsigned core, std::uint64_t time) { ends_[core] = time; }

 private:
  std::vector<std::int64_t> shifts_{0};
  std::array<std::size_t, format::kMaxCores> runs_{};
  std::array<std::uint64_t, format::kMaxCores> ends_{};
};

}  // namespace tickprof
