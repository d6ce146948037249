#include "tune/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <sstream>
#include <unordered_map>

#include "base/error.h"
#include "input/file_source.h"

namespace tickprof::tune {
namespace {

using symbols::strip_clone_suffix;
using symbols::Symbol;

constexpr std::string_view kMark = "  # tune: ";

/// Spells rules that fit one function of the source and no other.
class RuleWriter {
 public:
  explicit RuleWriter(const symbols::Image& image) : image_(image) {
    for (const Symbol& function : image.functions()) {
      by_name_.emplace(strip_clone_suffix(function.linkage_name), &function);
      for (const std::string& alias : function.linkage_aliases) {
        by_name_.emplace(strip_clone_suffix(alias), &function);
      }
    }
  }

  /// Functions that the linker folded into one have a rule each.
  std::vector<std::string> rules_for(const Symbol& function) const {
    const std::string name(strip_clone_suffix(function.linkage_name));
    std::vector<std::string> rules = {name + file_clause(name, function)};
    for (const std::string& alias : function.linkage_aliases) {
      const std::string other(strip_clone_suffix(alias));
      if (other != name && !function.aliases.empty()) {
        rules.push_back(other + file_clause(other, function));
      }
    }
    return rules;
  }

 private:
  /// As much of the end of its path as tells a static function from its namesakes.
  std::string file_clause(const std::string& name, const Symbol& function) const {
    const auto [first, last] = by_name_.equal_range(name);
    if (std::next(first) == last) return "";
    const std::string file = image_.definition(function).file;
    std::size_t start = file.size();
    for (auto each = first; each != last; ++each) {
      const std::string other = image_.definition(*each->second).file;
      if (other == file || file.empty()) continue;
      const auto differs = std::mismatch(file.rbegin(), file.rend(), other.rbegin(), other.rend());
      const std::size_t unique = std::max<std::size_t>(file.rend() - differs.first, 2) - 2;
      start = std::min(start, file.find_last_of("/\\", unique) + 1);
    }
    if (start == file.size()) return "";
    std::string glob = file.substr(start);
    std::replace_if(
        glob.begin(), glob.end(), [](char c) { return c == '#' || c == '[' || c == '\n'; }, '?');
    return " file:" + glob;
  }

  const symbols::Image& image_;
  std::unordered_multimap<std::string_view, const Symbol*> by_name_;
};

std::vector<Candidate> gather(const Model& model, const std::vector<ProbeCost>& costs) {
  const RuleWriter writer(*model.image);
  std::map<std::string, Candidate> by_rule;
  for (FunctionId id = 0; id < costs.size(); ++id) {
    const Symbol* symbol = model.functions[id].symbol;
    if (symbol == nullptr || costs[id].calls == 0 || costs[id].at_call_sites) continue;
    std::vector<std::string> rules = writer.rules_for(*symbol);
    Candidate& candidate = by_rule[rules.front()];
    candidate.name = symbol->name;
    candidate.rules = std::move(rules);
    candidate.copies.push_back(id);
    candidate.cost.calls += costs[id].calls;
    candidate.cost.self_ticks += costs[id].self_ticks;
    candidate.cost.probe_ticks += costs[id].probe_ticks;
  }
  std::vector<Candidate> candidates;
  candidates.reserve(by_rule.size());
  for (auto& [rule, candidate] : by_rule) candidates.push_back(std::move(candidate));
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) {
                     return a.cost.probe_ticks > b.cost.probe_ticks;
                   });
  return candidates;
}

/// The overhead that is left without some functions.
class Forecast {
 public:
  Forecast(const Model& model, const ProbeCosts& costs)
      : recording_(model.recording),
        sample_(costs.sample()),
        dropped_(costs.all().size()),
        ticks_(static_cast<double>(model.overhead_ticks)) {}

  void set_dropped(const Candidate& candidate, bool dropped) {
    for (const FunctionId id : candidate.copies) dropped_[id] = dropped;
    ticks_ += (dropped ? -1 : 1) * static_cast<double>(candidate.cost.probe_ticks);
  }

  bool is_dropped(const Candidate& candidate) const { return dropped_[candidate.copies.front()]; }
  bool is_within(double ticks) const { return ticks_ <= ticks && this->ticks() <= ticks; }
  double ticks() const { return std::max(ticks_, 0.0) + cost_of_new_gaps(); }

 private:
  /// Where events go, the intervals around them join, and one that outgrows an event's word makes
  /// the next event several times as dear.
  double cost_of_new_gaps() const {
    const double longest =
        static_cast<double>(format::kDeltaMask * recording_.resolution) - recording_.probe_cost;
    std::array<double, 256> joined{};
    double gaps = 0;
    for (const Step& step : sample_.steps()) {
      double& ticks = joined[step.core];
      ticks += step.ticks;
      if (step.function != kNoFunction && dropped_[step.function]) continue;
      gaps += ticks > longest && step.ticks <= longest ? 1 : 0;
      ticks = 0;
    }
    return gaps * recording_.escape_cost * static_cast<double>(sample_.seen()) /
           static_cast<double>(sample_.steps().size());
  }

  const Recording& recording_;
  const StepSample& sample_;
  std::vector<bool> dropped_;  ///< By FunctionId.
  double ticks_;
};

void require_measured_calls(const Model& model, const ProbeCosts& costs) {
  if (model.image == nullptr || costs.all().empty()) {
    throw Error(
        "the input holds no calls of a firmware's functions, so there is nothing to tune\n"
        "Give the ELF file, then a log that it recorded with probes.");
  }
  if (model.overhead_ticks == 0 || model.raw_ticks == model.overhead_ticks) {
    throw Error(
        "the input does not show what the probes cost beside the program\n"
        "Tuning needs a tickprof log, timed by a counter that runs while the probes do.");
  }
}

}  // namespace

Plan make_plan(const Model& model, const ProbeCosts& costs, double budget) {
  require_measured_calls(model, costs);
  Plan plan{.net_ticks = model.raw_ticks - model.overhead_ticks, .budget = budget};
  const auto net = static_cast<double>(plan.net_ticks);
  std::vector<Candidate> candidates = gather(model, costs.all());
  Forecast forecast(model, costs);
  plan.overhead = forecast.ticks() / net;
  for (const Candidate& each : candidates) {
    if (each.cost.probe_ticks == 0 || each.cost.probe_ticks * 100 < each.cost.self_ticks) continue;
    if (forecast.is_within(budget * net)) break;
    forecast.set_dropped(each, true);
  }
  // New gaps can eat up what leaving out a function saved, and then it may as well stay.
  for (auto each = candidates.rbegin(); each != candidates.rend(); ++each) {
    if (!forecast.is_dropped(*each)) continue;
    forecast.set_dropped(*each, false);
    if (!forecast.is_within(budget * net)) forecast.set_dropped(*each, true);
  }
  plan.predicted = forecast.ticks() / net;
  for (Candidate& each : candidates) {
    (forecast.is_dropped(each) ? plan.dropped : plan.kept).push_back(std::move(each));
  }
  return plan;
}

std::string read_exclusions(const std::string& path) {
  constexpr std::size_t kMostMebibytes = 64;
  return std::filesystem::is_regular_file(path) ? read_text(path, kMostMebibytes) : "";
}

std::string exclusion_file(const Plan& plan, const std::string& previous) {
  std::set<std::string> judged;
  for (const auto* group : {&plan.dropped, &plan.kept}) {
    for (const Candidate& each : *group) judged.insert(each.rules.begin(), each.rules.end());
  }
  std::string text;
  std::istringstream lines(previous);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t mark = line.find(kMark);
    if (mark == std::string::npos || !judged.contains(line.substr(0, mark))) text += line + '\n';
  }
  if (text.empty())
    text = "# Functions without probes, for EXCLUDE_FILE. Your own rules can go here too.\n";
  for (const Candidate& each : plan.dropped) {
    for (const std::string& rule : each.rules) {
      text += fmt::format("{}{}{} calls{}\n", rule, kMark, each.cost.calls,
                          rule.starts_with("_Z") ? " of " + each.name : "");
    }
  }
  return text;
}

}  // namespace tickprof::tune
