#include "analysis/report_file.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "input/file_source.h"

namespace tickprof {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMostMebibytes = 64;
/// The parser has no limits of its own, and takes some 80 bytes for each.
constexpr std::ptrdiff_t kMostBrackets = 1 << 20;
constexpr std::size_t kMostWarnings = 256;

bool opens(char letter) { return letter == '{' || letter == '['; }

[[noreturn]] void refuse(const std::string& path, const std::string& cause) {
  throw Error(
      fmt::format("{} is not a usable report: {}\n"
                  "Give what `tickprof report --format json` wrote, a capture, or a firmware and a "
                  "log for each side.",
                  path, cause));
}

/// The fields of one object, with errors that say where it is.
class Fields {
 public:
  Fields(const Json& object, std::string path, std::string place)
      : object_(object), path_(std::move(path)), place_(std::move(place)) {}

  const Json* find(const char* key, bool required = false) const {
    const auto found = object_.find(key);
    const bool is_there = found != object_.end() && !found->is_null();
    if (required && !is_there) {
      refuse(path_, fmt::format("{}{} is missing", place_, key));
    }
    return is_there ? &*found : nullptr;
  }

  double number(const char* key, bool required = false) const {
    const Json* value = find(key, required);
    expect(value == nullptr ||
               (value->is_number() && value->get<double>() >= 0 && value->get<double>() < 0x1p64),
           key, "a number from 0 to 2^64");
    return value != nullptr ? value->get<double>() : 0;
  }

  std::uint64_t count(const char* key, bool required = false) const {
    const double value = number(key, required);
    const auto whole = static_cast<std::uint64_t>(value);
    expect(static_cast<double>(whole) == value, key, "a whole number");
    return whole;
  }

  std::string text(const char* key, bool required = false) const {
    const Json* value = find(key, required);
    expect(value == nullptr || value->is_string(), key, "text");
    return value != nullptr ? value->get<std::string>() : "";
  }

  /// One that this release does not know counts as the worst.
  Doubts doubts() const {
    const Json* list = find("uncertain");
    expect(list == nullptr || list->is_array(), "uncertain", "a list");
    Doubts all = 0;
    for (const Json& code : list != nullptr ? *list : Json::array()) {
      const auto* found =
          std::find_if(kDoubtNames.begin(), kDoubtNames.end(),
                       [&](const DoubtName& each) { return code == std::string(each.code); });
      all |= found != kDoubtNames.end() ? found->doubt : kEventsLost;
    }
    return all;
  }

  template <typename Visit>
  void each(const char* key, bool required, const Visit& visit) const {
    if (const Json* list = find(key, required); list != nullptr) {
      expect(list->is_array(), key, "a list");
      for (std::size_t index = 0; index < list->size(); ++index) {
        visit(Fields((*list)[index], path_, fmt::format("{}[{}].", key, index)));
      }
    }
  }

 private:
  void expect(bool holds, const char* key, const char* kind) const {
    if (!holds) {
      refuse(path_, fmt::format("{}{} must be {}", place_, key, kind));
    }
  }

  const Json& object_;
  std::string path_;
  std::string place_;
};

Json parse(const std::string& path) {
  const std::string text = read_text(path, kMostMebibytes);
  if (std::count_if(text.begin(), text.end(), opens) > kMostBrackets) {
    refuse(path, fmt::format("it has more than {} objects and lists", kMostBrackets));
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& failure) {
    const std::string message = failure.what();
    refuse(path, message.substr(message.find(' ') + 1, 200));
  }
}

}  // namespace

bool is_report(const std::string& path) {
  if (path == "-" || !std::filesystem::is_regular_file(path)) {
    return true;
  }
  std::string head(1024, ' ');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  // Byte order marks, and blanks.
  const std::size_t first = head.find_first_not_of("\xEF\xBB\xBF\xFF\xFE \t\r\n");
  // One with other text above it is told so by the parser.
  return first == std::string::npos || opens(head[first]) ||
         head.find("\"ticks_per_second\":") != std::string::npos;
}

Snapshot read_report(const std::string& path) {
  const Json json = parse(path);
  const Fields report(json, path, "");
  Snapshot snapshot{.name = path};
  snapshot.whole = report.number("busy_ticks");
  snapshot.is_filtered = report.count("functions_left_out") != 0;
  snapshot.length = report.number("raw_duration_ticks");
  report.each("functions", true, [&](const Fields& function) {
    snapshot.functions.push_back(
        {function.text("name", true),
         function.text("file"),
         {function.count("calls", true), function.number("self_ticks", true),
          function.number("total_ticks", true)}});
    Cost& cost = snapshot.functions.back().cost;
    if (function.find("mean_ticks") != nullptr && function.find("mean_self_ticks") != nullptr) {
      cost.set_means(function.count("whole_calls"), function.number("mean_self_ticks"),
                     function.number("mean_ticks"));
    }
    cost.partial_calls = std::max(function.count("partial_calls"),
                                  cost.calls - std::min(cost.calls, cost.whole_calls));
    cost.doubts = cost.self_doubts = function.doubts();
    cost.mean_error = function.number("mean_error_ticks");
    cost.doubted = function.number("doubted_ticks");
    cost.removed = std::max(function.number("elapsed_ticks") - cost.total, 0.0);
    const Json* idle = function.find("idle");
    snapshot.functions.back().idle = idle != nullptr && *idle == true;
    // Without `busy_ticks`, its share tells the whole, to which pins or --top do not add up.
    if (const double share = function.number("share"); share != 0 && snapshot.whole == 0) {
      snapshot.whole = cost.self / share;
    }
    snapshot.samples += function.count("samples");
  });
  snapshot.whole = snapshot.whole != 0 ? snapshot.whole : snapshot.sum();
  if (report.find("busy_ticks") == nullptr) {
    snapshot.with_rest = std::max(snapshot.sum(), report.number("duration_ticks"));
  }
  Recording& recording = snapshot.recording;
  recording.ticks_per_second = report.count("ticks_per_second");
  recording.unit = report.text("unit");
  recording.lost_events = report.count("lost_events", true);
  recording.runs = report.count("runs");
  report.each("warnings", false, [&](const Fields& warning) {
    if (recording.warnings.all().size() == kMostWarnings) {
      refuse(path, fmt::format("it has more than {} warnings", kMostWarnings));
    }
    recording.warnings.add(warning.text("code", true), warning.text("message"));
  });
  if (const Json* compensated = report.find("compensated"); compensated != nullptr) {
    snapshot.compensated = *compensated == true;
  }
  return snapshot;
}

}  // namespace tickprof
