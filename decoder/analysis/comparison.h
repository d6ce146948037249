#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/call_paths.h"
#include "analysis/profile.h"
#include "events/recording.h"

namespace tickprof {

/// What a function, or one call path to it, cost. Ticks are fractional once a rate is converted.
struct Cost {
  std::uint64_t calls = 0;
  double self = 0;
  double total = 0;
  /// The same of the calls that were seen whole, each level of a recursion counted.
  std::uint64_t whole_calls = 0;
  double whole_self = 0;
  double whole_total = 0;
  std::uint64_t partial_calls = 0;  ///< The others, whichever end was not seen.
  Doubts doubts = 0;
  Doubts self_doubts = 0;
  double doubted = 0;     ///< With kProbesDominate, what the true times may be more.
  double removed = 0;     ///< The most that compensation can have taken out of `total`.
  double mean_error = 0;  ///< With kEstimated, what the mean of a call may be off by.

  void add(const Cost& other) {
    mean_error += other.mean_error;
    calls += other.calls;
    self += other.self;
    total += other.total;
    whole_calls += other.whole_calls;
    whole_self += other.whole_self;
    whole_total += other.whole_total;
    partial_calls += other.partial_calls;
    doubts |= other.doubts;
    self_doubts |= other.self_doubts;
    doubted += other.doubted;
    removed += other.removed;
  }

  void set_means(std::uint64_t count, double mean_self, double mean_total) {
    whole_calls = count;
    whole_self = mean_self * static_cast<double>(count);
    whole_total = mean_total * static_cast<double>(count);
  }

  void scale(double factor) {
    for (double* ticks :
         {&self, &total, &whole_self, &whole_total, &doubted, &removed, &mean_error}) {
      *ticks *= factor;
    }
  }
};

/// One side of a comparison: a JSON report, a capture, or a firmware with its logs.
struct Snapshot {
  struct Function {
    std::string name;
    std::string file;
    Cost cost;
    bool idle = false;
  };
  struct Path {
    std::string name;
    std::size_t depth = 0;  ///< 0 is a task or an interrupt.
    Cost cost;
    std::size_t function = 0;  ///< Its place in `functions`, unless the depth is 0.
  };

  std::string name;
  Recording recording;              ///< Its unit is empty if a report does not state it.
  std::optional<bool> compensated;  ///< Whether the probes' cost is taken out, if that is known.
  std::uint64_t samples = 0;
  std::vector<Function> functions;
  std::vector<Path> paths;   ///< The call tree, parents first; a report has none.
  double whole = 0;          ///< What shares are taken of: the time that was not idle.
  bool is_filtered = false;  ///< A report that leaves out some functions.
  double length = 0;         ///< By the clock.
  /// Only in a report that has no rows for the time in no call, and no doubts: all of its time.
  std::optional<double> with_rest;

  /// Of the self times that are not idle.
  double sum() const;
  double runs() const;
  double sum_per_run() const { return sum() / runs(); }
};

/// Of an input that has ended. `paths` may be empty.
Snapshot snapshot_of(std::string name, const Model& model, const Profile& profile,
                     const CallPaths& paths);

struct ComparisonOptions {
  std::string by = "total";          ///< "total" or "self" for each call, or "sum" for the run.
  double min_share = 0.01;           ///< From here on a function matters.
  std::optional<double> fail_above;  ///< As a fraction.
};

/// Two snapshots in one unit, with their functions paired.
class Comparison {
 public:
  /// The same function or call path on both sides; at least one is there.
  struct Pair {
    std::optional<Cost> before;
    std::optional<Cost> after;
  };
  struct Change {
    enum Kind : std::uint8_t { kSlower, kFaster, kAppeared, kVanished, kSame };
    Kind kind = kSame;
    std::optional<double> before;  ///< The figure that is compared.
    std::optional<double> after;
    std::optional<double> relative;  ///< None unless it is on both sides, or for a rise from 0.

    const char* name() const;
  };
  struct Row {
    std::string name;
    std::string file;
    std::string old_file;  ///< With namesakes.
    bool has_namesakes = false;
    Pair costs;
    Change change;
    double share = 0;     ///< Of its run, on the side where that is larger.
    bool is_work = true;  ///< Not idle time, nor the drain's.
    bool matters = false;
    bool fails = false;

    std::string label() const { return has_namesakes ? name + " (" + file + ")" : name; }
  };

  /// Throws Error if the two count different things.
  Comparison(Snapshot before, Snapshot after, ComparisonOptions options);

  const Snapshot& before() const { return before_; }
  const Snapshot& after() const { return after_; }
  const ComparisonOptions& options() const { return options_; }
  /// The rate and the unit of all figures, and the reasons not to trust them.
  const Recording& common() const { return common_; }
  /// Failures first, then by kind and by falling effect on the run.
  const std::vector<Row>& rows() const { return rows_; }

  Change change_of(const Pair& costs) const;
  /// About the figure that is compared.
  Doubts doubts_of(const std::optional<Cost>& cost) const;
  std::size_t failures() const;
  /// "pass", "fail" or "inconclusive"; without a limit, empty.
  std::string result() const;

 private:
  void unify_units();
  void doubt(const Snapshot& side, const std::string& label);
  void pair_functions();
  void doubt_new_work();
  void doubt_figures();
  bool is_too_slow(const Change& change) const;
  bool is_too_slow(const Row& row, double errors) const;
  bool could_fail_unchanged(const Row& row) const;
  bool could_fail(const Row& row) const;
  double work_ratio(const std::vector<Row>& rows) const;
  void add_row(Row row);

  Snapshot before_;
  Snapshot after_;
  ComparisonOptions options_;
  Recording common_;
  std::vector<Row> rows_;
  double work_ratio_ = 1;
};

}  // namespace tickprof
