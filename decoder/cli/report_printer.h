#pragma once

#include <string>

#include "analysis/report_rows.h"
#include "cli/command.h"

namespace tickprof {

/// The options of `tickprof report`, for every command that ends in that report.
class ReportPrinter {
 public:
  void declare(Options& options);
  void print(const Model& model, const Profile& profile, bool as_ticks) const;

 private:
  ReportOptions report_;
  std::string format_ = "text";
};

}  // namespace tickprof
