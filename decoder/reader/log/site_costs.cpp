#include "reader/log/site_costs.h"

#include <algorithm>

#include "reader/log/call_words.h"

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
  lines_.assign(instruction != 0 ? std::size_t{1} << kLinesLog2 : 0, {});
}

void SiteCosts::look_up(std::uint64_t page, std::uint32_t word, Line& line) {
  line = {.function = function_of(page, word), .kind = kind_of_call(word)};
  const std::optional<ProbeSites> sites = finder_->sites_of(line.function);
  const std::optional<Work>& measured = finder_->measured();
  if (!sites || !measured) {
    return;
  }
  const auto cost = [&](const Work& work) {
    constexpr double kMost = 1 << 26;
    return static_cast<std::int32_t>(
        std::clamp(work.instructions * instruction_ + work.words * word_, -kMost, kMost));
  };
  // An event's measured cost has half of the sites of the function that was measured.
  const std::int32_t half = cost(*measured) / 2;
  if (line.kind == EventKind::kEntry) {
    line.before = cost(sites->prologue) - half;
    line.after = -cost(sites->own_prologue);
  } else {
    line.before = cost(sites->exit_argument) - cost(sites->own_epilogue) - half;
    line.after = cost(sites->epilogue);
  }
}

}  // namespace tickprof
