#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "analysis/profile.h"
#include "stacks/model.h"

namespace tickprof {

struct ReportOptions {
  std::string sort = "self";
  bool reverse = false;
  std::vector<std::string> only;     ///< Names or globs; empty for all.
  std::vector<std::string> exclude;  ///< Names or globs.
  std::vector<std::string> files;    ///< Globs of source files; empty for all.
  std::uint64_t top = 0;             ///< 0 for all.
  double min_share = 0;              ///< As a fraction.
  bool by_call_site = false;
  bool timing = false;  ///< Show percentiles, periods and the worst call instead of the sums.

  static std::vector<std::string> sort_keys();
};

/// Whether `pattern` is the function's name, or a glob that fits it.
bool is_named(const Function& function, const std::string& pattern);

/// The functions that a report shows, ranked, chosen and in order.
class ReportRows {
 public:
  struct Row {
    FunctionId function = 0;
    const FunctionStats* stats = nullptr;
    std::string name;
    symbols::SourceLine source;  ///< The definition, or in a row of a call site the calling line.
    bool is_call_site = false;
    double share = 0;
    double cumulative_share = 0;  ///< With all functions of a larger share.
    bool hot = false;             ///< One of the fewest that hold 80% together.
  };

  ReportRows(const Model& model, const Profile& profile, ReportOptions options);

  const std::vector<Row>& all() const { return rows_; }
  const Profile& profile() const { return profile_; }
  const ReportOptions& options() const { return options_; }
  bool by_samples() const { return by_samples_; }

 private:
  void collect();
  void rank();
  void select();

  const Model& model_;
  const Profile& profile_;
  ReportOptions options_;
  bool by_samples_ = false;
  std::vector<Row> rows_;
  std::deque<FunctionStats> merged_sites_;
};

}  // namespace tickprof
