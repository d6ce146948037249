#include "analysis/limits.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "analysis/toml_library.h"
#include "base/error.h"
#include "base/text.h"
#include "input/file_source.h"

namespace tickprof {
namespace {

constexpr std::size_t kMaxMebibytes = 1;
constexpr std::size_t kMaxLimits = 1000;
/// The parser recurses once for each part of a dotted key, and a key lies on one line.
constexpr std::size_t kMaxLineBytes = 2000;

struct Form {
  Limit::Kind kind;
  std::vector<std::string> names;  ///< The keys that say what to measure; all are needed.
  std::vector<std::string> bounds;
  std::string option;
};

const std::map<std::string, Form, std::less<>>& forms() {
  static const std::map<std::string, Form, std::less<>> all = {
      {"function", {Limit::Kind::kFunction, {"name"}, {"max", "max_elapsed"}}},
      {"latency", {Limit::Kind::kLatency, {"start", "end"}, {"max"}, "pairing"}},
      {"period", {Limit::Kind::kPeriod, {"of"}, {"min", "max", "jitter"}, "until_end"}},
      {"cpu", {Limit::Kind::kCpu, {"context"}, {"min", "max"}}},
      {"stack", {Limit::Kind::kStack, {}, {"max", "min_left"}, "context"}},
      {"heap", {Limit::Kind::kHeap, {}, {"max", "max_failed", "max_double_frees"}}},
      {"unfreed", {Limit::Kind::kUnfreed, {}, {"max"}, "function"}}};
  return all;
}

bool holds(const std::vector<std::string>& keys, std::string_view key) {
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

double parse_share(const std::string& text) {
  const double percent = text.find('%') != std::string::npos ? parse_percent(text) : -1;
  if (percent < 0 || percent > 100) {
    throw Error(
        fmt::format("'{}' is not a share\nWrite it from \"0%\" to \"100%\": \"12.5%\".", text));
  }
  return percent / 100;
}

Span parse_time(const std::string& text) {
  const Span span = Span::parse(text);
  if (text.find_first_not_of("0123456789. ") == std::string::npos) {
    throw Error(fmt::format("'{0}' has no unit\nWrite \"{0}us\" or \"{0} ticks\".", text));
  }
  return span;
}

std::uint64_t parse_bytes(const std::string& text) {
  static const std::map<std::string, double> units = {
      {"", 1}, {"b", 1}, {"byte", 1}, {"bytes", 1}, {"kib", 1024}, {"mib", 1024 * 1024}};
  const std::string_view all = text::trim(text);
  const std::size_t digits = std::min(all.find_first_not_of("0123456789."), all.size());
  const auto number = text::number<double>(all.substr(0, digits));
  const auto unit = units.find(text::lower(text::trim(all.substr(digits))));
  if (!number || unit == units.end() || *number > 1e12) {
    throw Error(fmt::format("'{}' is not a size\nWrite \"512 bytes\" or \"1.5 KiB\".", text));
  }
  return static_cast<std::uint64_t>(*number * unit->second);
}

/// Reads the tables, and keeps track of the line for its errors.
class LimitReader {
 public:
  unsigned line() const { return line_; }

  std::vector<Limit> read(const toml::table& file) {
    std::vector<Limit> limits;
    for (const auto& [key, node] : file) {
      line_ = key.source().begin.line;
      if (key == "title" && node.is_string()) {
        continue;
      }
      if (!forms().contains(key.str()) || !(node.is_table() || node.is_array_of_tables())) {
        throw Error(fmt::format(
            "`{}` is not a table of limits\n"
            "Those are [[function]], [[latency]], [[period]], [[cpu]], [[stack]], [[heap]] and "
            "[[unfreed]], in lower case.",
            key.str()));
      }
      if (const toml::table* single = node.as_table()) {
        limits.push_back(read_limit(std::string(key.str()), *single));
      } else {
        for (const toml::node& each : *node.as_array()) {
          limits.push_back(read_limit(std::string(key.str()), *each.as_table()));
        }
      }
    }
    return limits;
  }

 private:
  std::string text_of(const toml::table& table, const std::string& key) {
    const toml::node& node = *table.get(key);
    line_ = node.source().begin.line;
    if (!node.is_string()) {
      throw Error(fmt::format(
          "`{}` must be text in quotes\nGive times and shares with their unit: \"250us\", \"40%\".",
          key));
    }
    return node.as_string()->get();
  }

  void check_keys(const Limit& limit, const Form& form, const toml::table& table) {
    const std::string advice =
        fmt::format("[[{}]] takes {}{}any of: {}.", limit.table, fmt::join(form.names, ", "),
                    form.names.empty() ? "" : " and ", fmt::join(form.bounds, ", "));
    for (const auto& [key, node] : table) {
      if (!holds(form.names, key) && !holds(form.bounds, key) &&
          (form.option.empty() || key != form.option)) {
        line_ = key.source().begin.line;
        throw Error(fmt::format("unknown key `{}`\n{}", key.str(), advice));
      }
    }
    line_ = limit.line;
    const auto is_given = [&](const std::string& key) { return table.contains(key); };
    if (!std::all_of(form.names.begin(), form.names.end(), is_given) ||
        std::none_of(form.bounds.begin(), form.bounds.end(), is_given)) {
      throw Error("this limit lacks a key\n" + advice);
    }
  }

  /// Bytes and counts may be plain numbers.
  Bound read_amount(const Limit& limit, const toml::table& table, const std::string& key) {
    const toml::node& node = *table.get(key);
    line_ = node.source().begin.line;
    Bound bound{key, "", {}};
    if (const auto* number = node.as_integer(); number != nullptr && number->get() >= 0) {
      bound.text = std::to_string(number->get());
      bound.amount = number->get();
      return bound;
    }
    if (bound.is_count() || !node.is_string()) {
      throw Error(fmt::format("`{}` must be a whole number from 0 up{}", key,
                              bound.is_count() ? ", without quotes" : ", or a size in quotes"));
    }
    bound.text = text_of(table, key);
    if (limit.kind == Limit::Kind::kStack && key == "max" &&
        bound.text.find('%') != std::string::npos) {
      bound.share = parse_share(bound.text);
    } else {
      bound.amount = parse_bytes(bound.text);
    }
    return bound;
  }

  Limit read_limit(const std::string& name, const toml::table& table) {
    const Form& form = forms().at(name);
    Limit limit;
    limit.kind = form.kind;
    limit.table = name;
    limit.line = table.source().begin.line;
    check_keys(limit, form, table);
    for (const std::string& key : form.names) {
      const std::string text = text_of(table, key);
      limit.subject += (limit.subject.empty() ? "" : " to ") + text;
      if (form.kind == Limit::Kind::kLatency || form.kind == Limit::Kind::kPeriod) {
        limit.events.emplace_back(text);
      }
    }
    if (form.names.empty()) {
      limit.is_for_all = form.option.empty() || !table.contains(form.option);
      limit.subject = limit.is_for_all ? "(all)" : text_of(table, form.option);
    }
    if (table.contains("pairing")) {
      const auto found = pairings().find(text::lower(text_of(table, "pairing")));
      if (found == pairings().end()) {
        throw Error(R"(`pairing` must be "auto", "first", "last" or "queue")");
      }
      limit.pairing = found->second;
    }
    if (const toml::node* node = table.get("until_end")) {
      line_ = node->source().begin.line;
      if (!node->is_boolean()) {
        throw Error("`until_end` must be true or false, without quotes");
      }
      limit.until_end = node->value_or(false);
    }
    for (const std::string& key : form.bounds) {
      if (table.contains(key) && form.kind >= Limit::Kind::kStack) {
        limit.bounds.push_back(read_amount(limit, table, key));
      } else if (table.contains(key)) {
        const std::string text = text_of(table, key);
        limit.bounds.push_back(form.kind == Limit::Kind::kCpu
                                   ? Bound{key, text, {}, parse_share(text)}
                                   : Bound{key, text, parse_time(text), 0});
      }
    }
    return limit;
  }

  unsigned line_ = 0;
};

std::string load(const std::string& path) {
  std::string text = read_text(path, kMaxMebibytes);
  std::size_t line_bytes = 0;
  for (const char letter : text) {
    line_bytes = letter == '\n' ? 0 : line_bytes + 1;
    if (line_bytes > kMaxLineBytes) {
      throw Error(
          fmt::format("{} has a line of more than {} bytes\nSplit it.", path, kMaxLineBytes));
    }
  }
  return text;
}

}  // namespace

std::vector<Limit> read_limits(const std::string& path) {
  const std::string text = load(path);
  LimitReader reader;
  std::vector<Limit> limits;
  try {
    limits = reader.read(toml::parse(text));
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("{}:{}: {}\nThe file must be TOML in UTF-8: see docs/ci.md.", path,
                            error.source().begin.line, error.description()));
  } catch (const Error& error) {
    throw Error(fmt::format("{}:{}: {}", path, reader.line(), error.what()));
  }
  if (limits.empty() || limits.size() > kMaxLimits) {
    throw Error(fmt::format("{} holds {} limits\nIt must have 1 to {}: see docs/ci.md.", path,
                            limits.size(), kMaxLimits));
  }
  std::stable_sort(limits.begin(), limits.end(),
                   [](const Limit& a, const Limit& b) { return a.line < b.line; });
  return limits;
}

}  // namespace tickprof
