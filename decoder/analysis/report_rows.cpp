#include "analysis/report_rows.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>

#include "analysis/load.h"
#include "analysis/shares.h"
#include "rules/patterns.h"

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

bool is_among(const Function& function, const std::vector<std::string>& patterns) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string& pattern) { return is_named(function, pattern); });
}

bool is_in(const std::string& file, const std::vector<std::string>& globs) {
  return std::any_of(globs.begin(), globs.end(), [&](const std::string& glob) {
    return rules::glob_matches(glob, file) || rules::glob_matches("*/" + glob, file);
  });
}

}  // namespace

bool is_named(const Function& function, const std::string& pattern) {
  return function.is_called(pattern) || rules::glob_matches(pattern, function.name);
}

bool is_idle(const Model& model, FunctionId function, const FunctionStats& stats) {
  const auto parts = stats.self_by_context();
  return model.functions[function].address == kIdleAddress ||
         (stats.self != 0 && std::all_of(parts.begin(), parts.end(), [&](const auto& part) {
            return part.second == 0 ||
                   (part.first == kNoContext ? part.second == stats.idle_in_totals
                                             : model.contexts[part.first].idle ||
                                                   model.account.sleeps(part.first, function));
          }));
}

double mean_error(const Model& model, FunctionId function, const FunctionStats& stats) {
  const auto skipped = model.skipped.counts().find(function);
  const Distribution& all = stats.durations;
  if (skipped == model.skipped.counts().end() || skipped->second.calls == 0 || all.count() == 0) {
    return 0;
  }
  double squares = 0;
  for (const auto& [ticks, count] : all.bins()) {
    squares += std::pow(static_cast<double>(ticks) - all.mean(), 2) * static_cast<double>(count);
  }
  const auto timed =
      static_cast<double>(stats.calls - std::min(stats.calls, skipped->second.calls));
  return 2 * std::sqrt(squares / static_cast<double>(all.count()) / std::max(timed, 1.0));
}

std::uint64_t busy_ticks(const Model& model, const Profile& profile) {
  std::uint64_t sum = 0;
  for (FunctionId id = 0; id < profile.functions().size(); ++id) {
    const FunctionStats& stats = profile.functions()[id];
    sum += is_idle(model, id, stats) ? 0 : stats.self;
  }
  return model.whole(sum);
}

std::vector<std::string> ReportOptions::sort_keys() {
  std::vector<std::string> keys{"self", "name"};
  for (const auto& [key, figure] : figures()) {
    keys.push_back(key);
  }
  return keys;
}

ReportRows::ReportRows(const Model& model, const Profile& profile, ReportOptions options)
    : model_(model), profile_(profile), options_(std::move(options)) {
  collect();
  rank();
  left_out_ = rows_.size();
  select();
  left_out_ -= rows_.size();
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

bool ReportRows::trusts_samples() const {
  if (profile_.samples() == 0 || has_only_samples(profile_.whole(), profile_.samples())) {
    return profile_.samples() != 0;
  }
  std::vector<double> timed(model_.functions.size());
  for (const Row& row : rows_) {
    timed[row.function] += row.stats->share;
  }
  // A sample does not tell from which line its function was called.
  return merged_sites_.empty() && samples_outweigh(model_, timed);
}

void ReportRows::rank() {
  for (Row& row : rows_) {
    if (profile_.samples() != 0 && !row.is_call_site) {
      row.sample_share = model_.sampled.function_share(row.function);
      row.sample_range = share_interval(row.sample_share, model_.sampled.count());
    }
  }
  by_samples_ = trusts_samples();
  double all = 0;
  for (Row& row : rows_) {
    row.doubts = row.stats->doubts;
    row.self_doubts = row.stats->self_doubts;
    row.share_doubts = by_samples_ ? kSampled : row.self_doubts | row.stats->share_doubts;
    row.share = by_samples_ ? row.sample_share : row.stats->share;
    all += row.share;
  }
  std::sort(rows_.begin(), rows_.end(), [&](const Row& a, const Row& b) {
    return std::tie(b.share, b.stats->self, b.stats->calls, a.name, a.function, a.source.line) <
           std::tie(a.share, a.stats->self, a.stats->calls, b.name, b.function, b.source.line);
  });
  constexpr double kRounding = 1e-12;
  double before = 0;
  for (Row& row : rows_) {
    row.hot = row.share != 0 && before + kRounding < kHotShare * all;
    before += row.share;
    row.cumulative_share = profile_.shares_add_up() ? std::min(before, 1.0) : 0;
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
