#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "stacks/model.h"
#include "tune/probe_costs.h"

namespace tickprof::tune {

/// A function of the source, with all the copies that the compiler made of it.
struct Candidate {
  std::string name;
  std::vector<std::string> rules;  ///< The lines of an exclusion file that leave it out.
  std::vector<FunctionId> copies;
  ProbeCost cost;
};

struct Plan {
  std::vector<Candidate> dropped;  ///< The costliest first.
  std::vector<Candidate> kept;
  std::uint64_t net_ticks = 0;  ///< The run without its probes: what overheads are shares of.
  double budget = 0;
  double overhead = 0;
  double predicted = 0;
};

/// Chooses the fewest functions without which the overhead is `budget` or less, or else all that
/// may go. A function whose probes cost under 1% of its self time never goes. Throws Error
/// if the input does not show what the probes cost.
Plan make_plan(const Model& model, const ProbeCosts& costs, double budget);

/// The exclusion file's present text; empty if there is no such file yet. Throws Error.
std::string read_exclusions(const std::string& path);

/// The text of the exclusion file, which was `previous` so far. The user's lines stay, and so do
/// earlier rounds' rules for functions that this log no longer has.
std::string exclusion_file(const Plan& plan, const std::string& previous);

}  // namespace tickprof::tune
