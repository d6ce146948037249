#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "symbols/disassembler.h"
#include "symbols/image.h"

namespace tickprof {

/// What can take long in a function's own time, which holds that of its callees without probes.
struct Pastime {
  bool works = false;
  bool polls = false;  ///< In a loop that the world ends, or may end if it also works.
  bool sleeps = false;
};

/// Tells waiting from work by a function's machine code. What it cannot follow is work.
class WaitCode {
 public:
  explicit WaitCode(const symbols::Image& image) : image_(image) {}

  Pastime of(const symbols::Symbol& function) { return read(function, 0).pastime; }
  /// It is quick for a function that has been asked about before.
  bool only_waits(const symbols::Symbol& function);
  /// For each callee with a row that it calls in a loop: its own instructions for each such call.
  const std::map<const symbols::Symbol*, double>& work_per_call(const symbols::Symbol& function) {
    return read(function, 0).work_per_call;
  }

 private:
  struct Body {
    Pastime pastime;
    bool has_row = false;  ///< It has probes or is the runtime's: its time is not its caller's.
    /// Set if it has no loop and changes nothing: the arguments that it reads, as bits.
    std::optional<unsigned> getter;
    bool may_return = true;
    double size = 0;  ///< In instructions, with those of its callees without a row.
    std::map<const symbols::Symbol*, double> work_per_call;
  };

  struct Step;

  const Body& read(const symbols::Symbol& function, int depth);
  /// Those that can run while the firmware records. What they call goes into `body`.
  std::vector<std::size_t> follow(const symbols::Symbol& function, std::vector<Step>& steps,
                                  Body& body, int depth);
  static std::string frame_of(const std::vector<Step>& steps);
  static std::optional<unsigned> getter_of(const std::vector<Step>& steps,
                                           std::vector<std::size_t> nodes);
  static void weigh(const std::vector<Step>& steps, const std::vector<std::size_t>& loop,
                    Body& body);
  /// Adds what a loop does to `pastime`.
  void judge(const symbols::Symbol& function, const std::vector<Step>& steps,
             const std::vector<std::size_t>& loop, Pastime& pastime) const;

  const symbols::Image& image_;
  std::optional<symbols::Disassembler> disassembler_;
  std::map<const symbols::Symbol*, Body> bodies_;
  std::map<const symbols::Symbol*, bool> only_waits_;
};

}  // namespace tickprof
