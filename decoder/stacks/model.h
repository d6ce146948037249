#pragma once

#include <cstdint>
#include <optional>

#include "events/recording.h"
#include "stacks/context_table.h"
#include "stacks/function_table.h"
#include "stacks/observer.h"
#include "symbols/image.h"

namespace tickprof {

/// The names and facts that observers and outputs look ids up in.
struct Model {
  explicit Model(const symbols::Image* firmware)
      : image(firmware), functions(firmware, recording), contexts(firmware, recording) {}

  /// The analysed time, summed over the cores. Pins run side by side, and count once.
  std::uint64_t raw_duration() const { return has_pins() ? longest_core_ticks : raw_ticks; }
  /// The same, less the probes' cost unless that is left in.
  std::uint64_t duration() const { return raw_duration() - (compensated ? overhead_ticks : 0); }
  /// What shares are shares of, where all times add up to `sum`.
  std::uint64_t whole(std::uint64_t sum) const { return has_pins() ? longest_core_ticks : sum; }
  bool has_pins() const { return recording.kind == Source::kCapture; }

  const symbols::Image* image;  ///< Null if the input needs no ELF file.
  Recording recording;
  FunctionTable functions;
  ContextTable contexts;

  /// Of the part that was analysed, without gaps, summed over the cores. Set at the end.
  std::uint64_t raw_ticks = 0;           ///< By the counter.
  std::uint64_t overhead_ticks = 0;      ///< The probes' part of that.
  std::uint64_t longest_core_ticks = 0;  ///< For pins, the length of the captures.
  std::uint64_t samples = 0;             ///< Of all contexts, chosen or not.
  bool compensated = true;               ///< Whether the probes' part is taken out of net times.
  std::optional<Moment> trigger;         ///< The first one.
};

}  // namespace tickprof
