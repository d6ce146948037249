#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "reader/log/totals_table.h"
#include "stacks/calls/callers.h"
#include "stacks/contexts/handlers.h"
#include "stacks/model.h"
#include "stacks/waits/wait_code.h"

namespace tickprof {

/// Account's rules for totals that were kept on the target. They have no events, so what a log
/// shows of waits, sleep and handlers must come from the firmware's code, or stay in doubt.
class TotalsAccount {
 public:
  struct Row : TotalsRow {
    const symbols::Symbol* code = nullptr;  ///< What ran in its self time, if that is known.
    // As in FunctionStats.
    std::uint64_t returned = 0;
    std::uint64_t removed = 0;
    Doubts doubts = 0;
    Doubts self_doubts = 0;
    Doubts share_doubts = 0;
    bool is_idle = false;

    bool may_be_handler = false;
    bool may_sleep = false;
    bool fills = false;  ///< It gets back what the probes took.
  };

  explicit TotalsAccount(const Model& model) : model_(model) {}

  /// Returns nothing until it has a run's last row, and then all of them.
  std::vector<Row> take(const TotalsRow& row);

 private:
  void find_handlers();
  void find_open_function();
  void find_sleep();
  void give_back();
  void doubt_waits();
  void doubt_changed_code();
  void doubt_fillers(Doubts doubts);
  bool is_sleep_alone(const Row& row);
  double probes_of(std::uint32_t places) const;
  bool matters(double ticks) const;

  const Model& model_;
  std::optional<Callers> callers_;
  std::optional<WaitCode> waits_;
  std::optional<Handlers> handlers_;

  // Of the run at hand.
  std::vector<Row> rows_;
  double clock_ = 0;
  double probes_ = 0;
  double in_handlers_ = 0;  ///< The most that rows of tasks and `main` can hold of handlers' time.
};

}  // namespace tickprof
