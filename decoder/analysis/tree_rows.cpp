#include "analysis/tree_rows.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "analysis/event_pattern.h"
#include "analysis/shares.h"
#include "base/error.h"

namespace tickprof {
namespace {

/// An outermost path of the chosen function, and how far up it has been followed.
struct Climb {
  CallPath start;  ///< Recursive calls count with it.
  std::uint32_t at = 0;
};

/// The climbs that pass through one function or context at one level.
struct Group {
  TreeRow row;
  std::vector<Climb> climbs;
};

void add_own_figures(CallPath& sum, const CallPath& path) {
  sum.calls += path.calls;
  sum.self += path.self;
  sum.samples += path.samples;
}

std::vector<Climb> outermost_paths(const Model& model, const CallPaths& paths,
                                   const std::string& name) {
  FunctionMatcher chosen(name);
  std::vector<Climb> climbs;
  bool is_inside = false;
  for (std::uint32_t index = 0; index < paths.all.size(); ++index) {
    const CallPath& path = paths.all[index];
    is_inside = is_inside && path.depth > climbs.back().start.depth;
    if (is_inside && path.function == climbs.back().start.function) {
      add_own_figures(climbs.back().start, path);
    } else if (!is_inside && path.depth != 0 && chosen.matches(model, path.function)) {
      climbs.push_back({path, index});
      is_inside = true;
    }
  }
  if (climbs.empty()) {
    throw Error(fmt::format(
        "--callers {}: no such function is in the input\n`tickprof report` lists those that are.",
        name));
  }
  return climbs;
}

/// The heaviest last.
std::vector<Group> grouped_by_place(const CallPaths& paths, const std::vector<Climb>& climbs,
                                    std::size_t level) {
  std::map<std::pair<FunctionId, ContextId>, Group> groups;
  for (const auto& [start, at] : climbs) {
    const CallPath& place = paths.all[at];
    const Group first{{{place.parent, place.depth, place.context, place.function}, level}};
    Group& group = groups.try_emplace({place.function, place.depth == 0 ? place.context : 0}, first)
                       .first->second;
    add_own_figures(group.row.path, start);
    group.row.path.total += start.total;
    group.row.path.total_samples += start.total_samples;
    if (place.depth != 0) {
      group.climbs.push_back({start, place.parent});
    }
  }
  std::vector<Group> sorted;
  sorted.reserve(groups.size());
  for (auto& [key, group] : groups) {
    sorted.push_back(std::move(group));
  }
  std::stable_sort(sorted.begin(), sorted.end(), [](const Group& a, const Group& b) {
    return std::tie(a.row.path.total, a.row.path.total_samples) <
           std::tie(b.row.path.total, b.row.path.total_samples);
  });
  return sorted;
}

}  // namespace

std::vector<TreeRow> tree_rows(const Model& model, const CallPaths& paths,
                               const TreeOptions& options) {
  std::vector<TreeRow> rows;
  // No row is heavier than the one that it hangs from, so none is added below one that is not.
  const auto add = [&](TreeRow row) {
    row.share = share_of(paths.total_weight(row.path), paths.whole);
    const bool is_wanted =
        row.share >= options.min_share && (options.depth == 0 || row.level <= options.depth);
    if (is_wanted) {
      rows.push_back(row);
    }
    return is_wanted;
  };
  if (options.callers.empty()) {
    for (const CallPath& path : paths.all) {
      add({path, path.depth});
    }
    return rows;
  }
  std::vector<Group> work =
      grouped_by_place(paths, outermost_paths(model, paths, options.callers), 0);
  while (!work.empty()) {
    const Group group = std::move(work.back());
    work.pop_back();
    if (add(group.row)) {
      for (Group& caller : grouped_by_place(paths, group.climbs, group.row.level + 1)) {
        work.push_back(std::move(caller));
      }
    }
  }
  return rows;
}

}  // namespace tickprof
