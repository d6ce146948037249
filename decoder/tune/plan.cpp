#include "tune/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "analysis/shares.h"
#include "base/error.h"
#include "base/text.h"
#include "input/file_source.h"
#include "rules/lines.h"

namespace tickprof::tune {
namespace {

using symbols::strip_clone_suffix;
using symbols::Symbol;

constexpr std::string_view kMark = "  # tune: ";
/// A function whose estimate may be off by more of the run stays timed.
constexpr double kMostShift = 0.15;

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

/// What counting costs, as runtime/features/counted.cpp does it.
class Counting {
 public:
  explicit Counting(const Model& model)
      : skipped_(model.recording.skipped_call_cost), timed_(model.recording.counted_call_cost) {
    const double event = model.recording.probe_cost;
    if (timed_ == 0) {  // The firmware has no counted function yet to have measured them on.
      skipped_ = event * (model.image->architecture() == symbols::Architecture::kArmM ? 0.36 : 1);
      timed_ = 7.5 * event;
    }
    epochs_ = static_cast<double>(model.raw_ticks) / (8192 * event);
  }

  /// How many of so many calls are timed.
  double timed_of(double calls) const {
    return calls < epochs_ ? calls : std::min(calls, 32 + std::sqrt(calls / 2) + calls / 1800);
  }
  double ticks(double calls) const { return calls * skipped_ + timed_of(calls) * timed_; }

 private:
  double skipped_;
  double timed_;
  double epochs_;
};

/// Twice the standard error of the estimate, which comes from the spread of the function's calls,
/// and from not knowing which caller made those that were not timed.
double shift_of(const ProbeCost& cost, double timed) {
  const auto calls = static_cast<double>(cost.calls);
  double same_caller = 0;
  for (const auto& [caller, count] : cost.callers) {
    same_caller += std::pow(static_cast<double>(count) / calls, 2);
  }
  const double squares =
      cost.self_squares * calls - same_caller * cost.self_ticks * cost.self_ticks;
  // The later timed calls stand for more than the earlier, so they are worth fewer.
  return 2 * std::sqrt(std::max(0.0, squares * (1 - timed / calls)) / std::max(1.0, timed / 2));
}

/// The functions of which the user's lines ask for every call.
std::vector<std::string> asked_for(const std::string& exclusions) {
  std::vector<std::string> names;
  for (const rules::Line& line : rules::lines_of(exclusions)) {
    const std::size_t comment = std::min(line.text.find(" #"), line.text.find("\t#"));
    const std::string_view rule = text::trim(line.text.substr(0, comment));
    if (rule.starts_with('+')) names.emplace_back(text::trim(rule.substr(1)));
  }
  return names;
}

std::vector<Candidate> gather(const Model& model, const std::vector<ProbeCost>& costs,
                              const std::string& exclusions) {
  const RuleWriter writer(*model.image);
  const Counting counting(model);
  const std::vector<std::string> asked = asked_for(exclusions);
  std::map<std::string, Candidate> by_rule;
  for (FunctionId id = 0; id < costs.size(); ++id) {
    const Symbol* symbol = model.functions[id].symbol;
    const ProbeCost& cost = costs[id];
    if (symbol == nullptr || cost.calls == 0 || cost.at_call_sites) continue;
    std::vector<std::string> rules = writer.rules_for(*symbol);
    Candidate& candidate = by_rule[rules.front()];
    candidate.name = symbol->name;
    candidate.rules = std::move(rules);
    candidate.may_be_counted &= !cost.needs_timing;
    const auto timed = static_cast<double>(cost.calls);
    const auto count = model.skipped.counts().find(id);
    const bool is_counted = count != model.skipped.counts().end();
    const std::uint64_t calls = cost.calls + (is_counted ? count->second.calls : 0);
    const double ticks = cost.probe_ticks + cost.counting_ticks * model.skipped.scale(id);
    candidate.method = is_counted && candidate.calls == 0 ? Method::kCounted
                       : is_counted                       ? candidate.method
                                                          : Method::kTimed;
    candidate.calls += calls;
    candidate.self_ticks += cost.self_ticks * static_cast<double>(calls) / timed;
    candidate.probe_ticks += ticks;
    candidate.counted_ticks += is_counted ? ticks : counting.ticks(timed);
    candidate.shift_ticks += is_counted ? 0 : shift_of(cost, counting.timed_of(timed));
    candidate.is_asked_for = std::ranges::any_of(
        asked, [&](const std::string& name) { return symbol->is_called(name); });
  }
  std::vector<Candidate> candidates;
  candidates.reserve(by_rule.size());
  for (auto& [rule, candidate] : by_rule) candidates.push_back(std::move(candidate));
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::probe_ticks);
  return candidates;
}

double ticks_of(const Candidate& each, Method method) {
  return method == Method::kTimed     ? each.probe_ticks
         : method == Method::kCounted ? each.counted_ticks
                                      : 0;
}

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

Plan make_plan(const Model& model, const ProbeCosts& costs, double budget,
               const std::string& exclusions) {
  require_measured_calls(model, costs);
  // The log has the cost of a sample's record, but not of the handler and the timer around it.
  constexpr double kEventsInHandler = 1.5;
  const auto work = static_cast<double>(model.raw_ticks - model.overhead_ticks);
  const double handlers = std::min(work / 2, static_cast<double>(model.sampled.count()) *
                                                 kEventsInHandler * model.recording.probe_cost);
  const double net = work - handlers;
  double ticks = static_cast<double>(model.overhead_ticks) + handlers;
  Plan plan{.net_ticks = net,
            .has_samples = model.sampled.count() >= kEnoughSamples,
            .budget = budget,
            .overhead = ticks / net};
  std::vector<Candidate> candidates = gather(model, costs.all(), exclusions);
  std::vector<Method> before;
  for (const Candidate& each : candidates) before.push_back(each.method);
  const auto may_demote = [&](const Candidate& each) {
    return ticks > budget * net && !each.is_asked_for && each.probe_ticks * 100 > each.self_ticks;
  };
  const auto demote = [&](Candidate& each, Method to) {
    ticks += ticks_of(each, to) - ticks_of(each, each.method);
    each.method = to;
  };
  for (Candidate& each : candidates) {
    // It must save a fair part, and more than it may move the profile.
    const double saved = each.probe_ticks - each.counted_ticks;
    if (may_demote(each) && each.may_be_counted && saved > each.probe_ticks / 8 &&
        each.shift_ticks < std::min(saved * 2, kMostShift * net)) {
      demote(each, Method::kCounted);
    }
  }
  for (Candidate& each : candidates) {
    if (may_demote(each) && plan.has_samples) demote(each, Method::kSampled);
  }

  plan.predicted = std::max(ticks, 0.0) / net;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Candidate& each = candidates[i];
    if (each.method == Method::kSampled) {
      const double share = std::min(each.self_ticks / net, 1.0);
      each.shift_ticks =
          2 * net * std::sqrt(share * (1 - share) / static_cast<double>(model.sampled.count()));
    }
    plan.counting += each.method == Method::kCounted ? each.counted_ticks / net : 0;
    plan.shift += each.method != before[i] ? each.shift_ticks / net : 0;
    (each.method != before[i] ? plan.demoted : plan.kept).push_back(std::move(each));
  }
  return plan;
}

std::string read_exclusions(const std::string& path) {
  constexpr std::size_t kMostMebibytes = 64;
  return std::filesystem::is_regular_file(path) ? read_text(path, kMostMebibytes) : "";
}

std::string exclusion_file(const Plan& plan, const std::string& previous) {
  std::set<std::string> judged;
  for (const Candidate& each : plan.demoted) judged.insert(each.rules.begin(), each.rules.end());
  for (const Candidate& each : plan.kept) {
    if (each.method == Method::kTimed) judged.insert(each.rules.begin(), each.rules.end());
  }
  std::string text;
  for (const auto& [line, whole] : rules::lines_of(previous)) {
    const std::size_t mark = line.find(kMark);
    const std::size_t sign = line.starts_with('~') ? 1 : 0;
    if (mark == std::string::npos || line.starts_with('#')) {
      text += whole;
    } else if (!judged.contains(std::string(line.substr(sign, mark - sign)))) {
      // Without samples, a function that an earlier round left out would have no row.
      text += fmt::format("{}{}\n", sign == 0 && !plan.has_samples ? "~" : "", line);
    }
  }
  if (!text.empty() && !text.ends_with('\n') && !text.ends_with('\r')) text += '\n';
  if (text.empty()) {
    text = "# For EXCLUDE_FILE. A function after ~ is counted. Your own rules can go here too.\n";
  }
  for (const Candidate& each : plan.demoted) {
    for (const std::string& rule : each.rules) {
      text += fmt::format("{}{}{}{} calls{}\n", each.method == Method::kCounted ? "~" : "", rule,
                          kMark, each.calls, rule.starts_with("_Z") ? " of " + each.name : "");
    }
  }
  return text;
}

}  // namespace tickprof::tune
