#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "platform/process.h"
#include "symbols/image.h"

namespace tickprof {

struct EmulatorOptions {
  std::string machine;  ///< One of QEMU's, or a platform file of Renode's.
  std::string cpu;      ///< Empty for the machine's own.
  std::string program;  ///< Empty for Renode, or the QEMU of the firmware's architecture.
  std::vector<std::string> arguments;
  std::uint64_t icount_shift = 6;
  double seconds = 30;  ///< 0 for no limit.

  bool is_for_renode() const;
};

/// Runs a firmware under QEMU or Renode in a temporary folder, which lasts as long as this object.
class Emulator {
 public:
  Emulator(const symbols::Image& image, EmulatorOptions options);

  /// Returns the exit status, or nothing if the time limit or the user ended it; a complete
  /// kept_log() ends it with 0. With `traces`, QEMU puts each instruction into trace(). Throws
  /// Error if the emulator, its plugin or its platform is missing.
  std::optional<int> run(bool traces) const;

  /// What the emulator and the firmware printed, and what the UARTs sent.
  std::vector<std::filesystem::path> printed() const;
  /// Those, and the files that the firmware wrote by semihosting.
  std::vector<std::filesystem::path> outputs() const;
  /// A copy of the buffer of tickprof_begin(), if that held a log.
  std::filesystem::path kept_log() const { return work() / "buffer"; }
  std::filesystem::path trace() const { return *folder_ / "instruction-trace"; }

  /// The first lines in a file of printed(), without QEMU's remarks on how it was run.
  static std::vector<std::string> first_lines(const std::filesystem::path& file);

 private:
  std::filesystem::path console() const { return *folder_ / "console output"; }
  /// For files that are not the firmware's.
  std::filesystem::path work() const { return *folder_ / "tickprof"; }
  std::string plugin_argument() const;
  std::optional<int> run_qemu(bool traces) const;
  std::optional<int> run_renode() const;
  std::optional<int> execute(std::vector<std::string> arguments,
                             const Attendant& attend = {}) const;

  const symbols::Image& image_;
  EmulatorOptions options_;
  std::shared_ptr<const std::filesystem::path> folder_;
};

}  // namespace tickprof
