#include "output/tree_output.h"

#include "output/table.h"

namespace tickprof {

Sheet tree_sheet(const Model& model, const CallPaths& paths, const TreeOptions& options,
                 bool for_people) {
  Sheet sheet{"nodes", "",
              keyed_columns({"depth", "name", "is_context", "calls", "self_ticks", "total_ticks",
                             "samples", "total_samples", "share"})};
  if (for_people) {
    sheet.columns = {
        {"", "share", Sheet::kShare},
        {"", "total", Sheet::kDuration},
        {"", "self", Sheet::kDuration, 1},
        {"", "calls"},
        {"", "samples"},
        {"", options.callers.empty() ? "function" : "function, then its callers", Sheet::kText}};
  }
  for (const auto& [path, level, share] : tree_rows(model, paths, options)) {
    const std::string& name = path.name(model);
    const bool is_context = path.depth == 0;
    if (!for_people) {
      sheet.rows.push_back({std::uint64_t{level}, name, is_context, path.calls, path.self,
                            path.total, path.samples, path.total_samples, share});
      continue;
    }
    const bool is_heading = is_context && level == 0;
    sheet.rows.push_back({share, path.total, is_heading ? Sheet::Cell("") : path.self,
                          is_heading ? Sheet::Cell("") : path.calls,
                          cell_if(paths.has_samples, path.total_samples),
                          indentation(level) + (is_context ? '[' + name + ']' : name)});
  }
  return sheet;
}

}  // namespace tickprof
