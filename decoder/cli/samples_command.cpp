#include <algorithm>
#include <map>
#include <tuple>

#include <fmt/core.h>

#include "analysis/confidence.h"
#include "analysis/profile.h"
#include "base/error.h"
#include "cli/pipeline.h"
#include "output/json.h"
#include "output/table.h"
#include "output/units.h"

namespace tickprof {
namespace {

class SampleCounts : public Observer {
 public:
  void on_event(const Event& event, ContextId context, Moment /*at*/) override {
    if (event.kind == EventKind::kSample) {
      ++counts[{event.subject, context}];
    }
  }

  std::map<std::pair<std::uint64_t, ContextId>, std::uint64_t> counts;  ///< By pc and context.
};

/// What a row stands for. Only the parts that --by asks for are set.
struct Place {
  std::string name;
  std::string file;
  unsigned line = 0;
  std::uint32_t id = 0;  ///< Keeps namesakes apart.

  auto operator<=>(const Place&) const = default;
};

class SamplesCommand : public Command {
 public:
  void declare(Options& options) override {
    options.choice("--by", by_, {"function", "line", "context"}, "What each row is");
    options.value("--top", top_, "N", "Only the first N rows");
    options.choice("--format", format_, {"text", "csv", "json"}, "The form of the output");
    pipeline_.declare(options);
  }

  int run() override {
    Model& model = pipeline_.open();
    Profile profile(model);
    SampleCounts samples;
    pipeline_.run({&profile, &samples});
    all_ = profile.samples();
    if (all_ == 0) {
      throw Error("the input holds no samples\nSee docs/sampling.md for how to take them.");
    }
    std::map<Place, std::uint64_t> places;
    for (const auto& [key, count] : samples.counts) {
      places[place_of(model, key.first, key.second)] += count;
    }
    rows_.assign(places.begin(), places.end());
    std::stable_sort(rows_.begin(), rows_.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    rows_.resize(top_ != 0 ? std::min<std::size_t>(top_, rows_.size()) : rows_.size());
    format_ == "json" ? print_as_json(model) : print_as_table();
    return kExitDone;
  }

 private:
  Place place_of(Model& model, std::uint64_t pc, ContextId context) const {
    if (by_ == "context") {
      const bool asleep = pc == kIdleAddress && !model.contexts[context].idle;
      return asleep ? Place{"(idle)"} : Place{model.contexts[context].name, "", 0, context};
    }
    const FunctionId function = model.functions.containing(pc);
    const symbols::SourceLine source = by_ == "line" && model.functions[function].symbol != nullptr
                                           ? model.image->line_at(pc)
                                           : model.functions.definition(function);
    return {model.functions[function].name, source.file, source.line, function};
  }

  double share(std::uint64_t count) const {
    return static_cast<double>(count) / static_cast<double>(all_);
  }

  void print_as_json(const Model& model) const {
    Json json = json_header(model);
    json["samples"] = all_;
    Json& list = json["rows"] = Json::array();
    for (const auto& [place, count] : rows_) {
      const auto [low, high] = share_interval(count, all_);
      list.push_back({{"name", place.name},
                      {"file", place.file},
                      {"line", place.line},
                      {"samples", count},
                      {"share", share(count)},
                      {"share_low", low},
                      {"share_high", high}});
    }
    print_json(std::move(json), model.recording.warnings);
  }

  void print_as_table() const {
    const bool is_csv = format_ == "csv";
    const auto fraction = [&](double part) {
      return is_csv ? fmt::format("{:.5f}", part) : percent(part, 1);
    };
    Table table({{"share"},
                 {is_csv ? "share_low" : "at least", false, 1},
                 {is_csv ? "share_high" : "at most", false, 1},
                 {"samples"},
                 {by_ == "context" ? "context" : "function", true},
                 {"source", true}});
    for (const auto& [place, count] : rows_) {
      const auto [low, high] = share_interval(count, all_);
      table.add_row({fraction(share(count)), fraction(low), fraction(high),
                     is_csv ? std::to_string(count) : grouped(count), place.name,
                     place.line != 0 ? fmt::format("{}:{}", place.file, place.line) : ""});
    }
    if (is_csv) {
      fmt::print("{}", table.csv());
    } else {
      fmt::print("{} samples. The bounds hold with 95% confidence.\n\n", grouped(all_));
      table.print();
    }
  }

  Pipeline pipeline_;
  std::string by_ = "function";
  std::string format_ = "text";
  std::uint64_t top_ = 0;
  std::uint64_t all_ = 0;
  std::vector<std::pair<Place, std::uint64_t>> rows_;
};

const Registration<SamplesCommand> kRegistration(
    "samples", "Show where the samples fell, by function, source line or context",
    "tickprof samples firmware.elf profile.tplog --by line --top 20");

}  // namespace
}  // namespace tickprof
