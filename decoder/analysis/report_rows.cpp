#include "analysis/report_rows.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>
#include <fnmatch.h>

#include "analysis/shares.h"

namespace tickprof {
namespace {

constexpr double kHotShare = 0.8;

using Figure = double (*)(const FunctionStats&);

const std::map<std::string, Figure>& figures() {
  using S = const FunctionStats&;
  static const std::map<std::string, Figure> kFigures{
      {"total", [](S s) { return static_cast<double>(s.total); }},
      {"elapsed", [](S s) { return static_cast<double>(s.elapsed); }},
      {"calls", [](S s) { return static_cast<double>(s.calls); }},
      {"samples", [](S s) { return static_cast<double>(s.samples); }},
      {"min", [](S s) { return static_cast<double>(s.durations.min()); }},
      {"mean", [](S s) { return s.durations.mean(); }},
      {"max", [](S s) { return static_cast<double>(s.durations.max()); }}};
  return kFigures;
}

bool fits(const std::string& glob, const std::string& text) {
  return fnmatch(glob.c_str(), text.c_str(), 0) == 0;
}

bool is_among(const Function& function, const std::vector<std::string>& patterns) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string& pattern) { return is_named(function, pattern); });
}

bool is_in(const std::string& file, const std::vector<std::string>& globs) {
  return std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
    return fits(glob, file) || fits("*/" + glob, file);
  });
}

}  // namespace

bool is_named(const Function& function, const std::string& pattern) {
  return function.is_called(pattern) || fits(pattern, function.name);
}

std::vector<std::string> ReportOptions::sort_keys() {
  std::vector<std::string> keys{"self", "name"};
  for (const auto& [key, figure] : figures()) {
    keys.push_back(key);
  }
  return keys;
}

ReportRows::ReportRows(const Model& model, const Profile& profile, ReportOptions options)
    : model_(model),
      profile_(profile),
      options_(std::move(options)),
      by_samples_(has_only_samples(profile.whole(), profile.samples())) {
  collect();
  rank();
  select();
}

void ReportRows::collect() {
  std::set<FunctionId> split;
  if (options_.by_call_site) {
    // The compiler can make several calls of one line.
    std::map<std::tuple<FunctionId, std::string, unsigned>, FunctionStats*> lines;
    for (const auto& [key, stats] : profile_.call_sites()) {
      const auto& [function, return_address] = key;
      const std::uint64_t call = (return_address & ~std::uint64_t{1}) - 1;
      symbols::SourceLine line =
          model_.image != nullptr ? model_.image->line_at(call) : symbols::SourceLine{};
      if (line.file.empty()) {
        line.file = fmt::format("{:#x}", call);
      }
      FunctionStats*& merged = lines[{function, line.file, line.line}];
      if (merged == nullptr) {
        merged = &merged_sites_.emplace_back();
        rows_.push_back({function, merged, model_.functions[function].name, line, true});
      }
      merged->add(stats);
      split.insert(function);
    }
  }
  for (FunctionId id = 0; id < profile_.functions().size(); ++id) {
    const FunctionStats* stats = &profile_.functions()[id];
    if (split.contains(id)) {
      stats = profile_.without_call_site(id);
    }
    if (stats != nullptr && stats->seen()) {
      rows_.push_back({id, stats, model_.functions[id].name, model_.functions.definition(id)});
    }
  }
}

void ReportRows::rank() {
  const auto weight = [&](const Row& row) {
    return by_samples_ ? row.stats->samples : row.stats->self;
  };
  std::sort(rows_.begin(), rows_.end(), [&](const Row& a, const Row& b) {
    return std::make_tuple(weight(b), b.stats->calls, std::cref(a.name), a.function,
                           a.source.line) <
           std::make_tuple(weight(a), a.stats->calls, std::cref(b.name), b.function, b.source.line);
  });
  const auto whole = static_cast<double>(by_samples_ ? profile_.samples() : profile_.whole());
  double before = 0;
  for (Row& row : rows_) {
    const auto own = static_cast<double>(weight(row));
    row.share = whole != 0 ? own / whole : 0;
    row.hot = own != 0 && before < kHotShare * whole;
    before += own;
    row.cumulative_share = whole != 0 ? before / whole : 0;
  }
}

void ReportRows::select() {
  std::erase_if(rows_, [&](const Row& row) {
    const Function& function = model_.functions[row.function];
    return (!options_.only.empty() && !is_among(function, options_.only)) ||
           is_among(function, options_.exclude) ||
           (!options_.files.empty() && !is_in(row.source.file, options_.files)) ||
           row.share < options_.min_share;
  });
  if (const auto figure = figures().find(options_.sort); figure != figures().end()) {
    std::stable_sort(rows_.begin(), rows_.end(), [&](const Row& a, const Row& b) {
      return figure->second(*a.stats) > figure->second(*b.stats);
    });
  } else if (options_.sort == "name") {
    std::stable_sort(rows_.begin(), rows_.end(),
                     [](const Row& a, const Row& b) { return a.name < b.name; });
  }
  if (options_.reverse) {
    std::reverse(rows_.begin(), rows_.end());
  }
  if (options_.top != 0 && rows_.size() > options_.top) {
    rows_.resize(options_.top);
  }
}

}  // namespace tickprof
