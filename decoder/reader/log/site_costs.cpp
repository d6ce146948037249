#include "reader/log/site_costs.h"

#include <algorithm>

namespace tickprof {

void SiteCosts::set_units(std::uint32_t instruction, std::uint32_t word) {
  if (image_ == nullptr || image_->architecture() == symbols::Architecture::kOther ||
      (instruction == instruction_ && (instruction == 0 || word == word_))) {
    return;
  }
  instruction_ = instruction;
  word_ = word;
  if (finder_ == nullptr) {
    finder_ = std::make_unique<ProbeSiteFinder>(*image_);
  }
  lines_.assign(instruction != 0 ? kLines : 0, {});
}

SiteCosts::Line SiteCosts::look_up(std::uint64_t key) {
  const std::optional<ProbeSites> sites = finder_->sites_of(key & ~std::uint64_t{1});
  const std::optional<Work>& measured = finder_->measured();
  if (!sites || !measured) {
    return {key};
  }
  const auto cost = [&](const Work& work) {
    constexpr double kMost = 1 << 26;
    return static_cast<std::int32_t>(
        std::clamp(work.instructions * instruction_ + work.words * word_, -kMost, kMost));
  };
  // An event's measured cost has half of the sites of the function that was measured.
  const std::int32_t half = cost(*measured) / 2;
  if (key % 2 == 0) {
    return {key, cost(sites->prologue) - half, -cost(sites->own_prologue)};
  }
  return {key, cost(sites->exit_argument) - cost(sites->own_epilogue) - half,
          cost(sites->epilogue)};
}

}  // namespace tickprof
