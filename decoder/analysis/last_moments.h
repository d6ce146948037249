#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "stacks/observer.h"

namespace tickprof {

/// How each run ended: the calls that were open, and the last ones before that.
class LastMoments : public Observer {
 public:
  /// Only the latest ends are kept.
  static constexpr std::size_t kMaxEndings = 1000;

  /// An entry or a return.
  struct Step {
    FunctionId function = 0;
    ContextId context = 0;
    std::uint32_t depth = 0;
    bool is_entry = true;
    std::optional<std::uint64_t> at;  ///< Raw. None for an entry before the window.
  };

  struct Stack {
    ContextId context = 0;
    std::vector<Step> frames;  ///< Their entries, the innermost first.
  };

  struct Ending {
    unsigned core = 0;
    std::uint64_t run = 0;  ///< From 1, on its core.
    std::uint64_t at = 0;
    ContextId running = kNoContext;
    std::uint64_t lost_at_end = 0;  ///< Events after the last one that is known.
    std::vector<Stack> stacks;      ///< The running context's first.
    std::deque<Step> steps;
  };

  /// `only_run` is 0 for all runs.
  LastMoments(std::size_t steps, std::uint64_t only_run) : max_steps_(steps), only_run_(only_run) {}

  const std::deque<Ending>& endings() const { return endings_; }

  void on_enter(const Entry& entry) override;
  void on_exit(const Call& call) override;
  void on_switch(const Switch& change) override;
  void on_gap(const Gap& gap) override;
  void on_end(unsigned core, Moment at) override;

 private:
  void add(const Step& step);

  std::size_t max_steps_;
  std::uint64_t only_run_;
  std::map<unsigned, Ending> open_;  ///< By core.
  std::vector<Ending*> by_context_;  ///< Where each ran last.
  std::vector<Stack> cut_;           ///< Closed for the gap or the end that is told next.
  std::deque<Ending> endings_;
};

}  // namespace tickprof
