/// What a function runs outside the probes that a compiler has given it after inlining.
#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>

#include "symbols/disassembler.h"
#include "symbols/image.h"

namespace tickprof {

/// An amount of code that has run.
struct Work {
  double instructions = 0;
  double words = 0;  ///< That lists of registers move to or from the stack.

  void add(const Work& other, double times = 1) {
    instructions += times * other.instructions;
    words += times * other.words;
  }
};

/// Neither has the calls of the hooks themselves. With several exits, it is their mean.
struct ProbeSites {
  Work prologue;       ///< All before the entry's hook.
  Work own_prologue;   ///< What of it the function would run without probes too.
  Work exit_argument;  ///< For the exit's hook.
  Work epilogue;       ///< All after that hook.
  Work own_epilogue;   ///< Negative if that is a jump, after code that only the probes need.
};

class ProbeSiteFinder {
 public:
  /// `image` must outlive this object.
  explicit ProbeSiteFinder(const symbols::Image& image);

  /// Nothing if no such function starts at `address`, or its code is not plain enough.
  std::optional<ProbeSites> sites_of(std::uint64_t address);

  /// The runtime measures an event by two empty functions. This is all that the one with probes
  /// runs more, besides the hooks; nothing if the image lacks them.
  const std::optional<Work>& measured() const { return measured_; }

 private:
  std::optional<ProbeSites> read(const symbols::Symbol& function) const;

  const symbols::Image& image_;
  symbols::Disassembler disassembler_;
  std::uint64_t entry_hook_;
  std::uint64_t exit_hook_;
  std::optional<Work> measured_;
  std::optional<ProbeSites> least_;  ///< Those of an empty function.
  std::unordered_map<std::uint64_t, std::optional<ProbeSites>> known_;
};

}  // namespace tickprof
