#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/data_profile.h"
#include "analysis/profile.h"

namespace tickprof {

/// Amounts that grow, by id, with how much they grew of late.
class Growth {
 public:
  /// Takes the amounts as they are now, and what they are shares of. If none grew, the recent past
  /// stays what it was.
  void sample(std::vector<std::uint64_t> amounts, std::uint64_t whole);

  std::uint64_t all(std::size_t id) const { return at(newest_, id); }
  std::uint64_t recent(std::size_t id) const { return all(id) - at(earlier_.front(), id); }
  double share(std::size_t id) const;
  double recent_share(std::size_t id) const;
  /// The ids with any amount, by their recent growth and then by their amount.
  std::vector<std::uint32_t> ranking() const;

 private:
  struct Amounts {
    std::vector<std::uint64_t> each;
    std::uint64_t whole = 0;
  };

  static std::uint64_t at(const Amounts& amounts, std::size_t id) {
    return id < amounts.each.size() ? amounts.each[id] : 0;
  }

  std::array<Amounts, 4> earlier_;
  Amounts newest_;
};

/// What a live view needs beyond the sums of a whole input: what is busy now, and the last values.
class LiveActivity : public Observer {
 public:
  LiveActivity(const Model& model, const Profile& profile, DataNames& names)
      : model_(model), profile_(profile), names_(names) {}

  /// Call it at even intervals: the recent past is the last four.
  void sample();

  /// Self times, or samples where there are no calls.
  const Growth& functions() const { return functions_; }
  const Growth& contexts() const { return contexts_; }
  /// The latest value or state of each name.
  const std::map<std::string, Event>& last_values() const { return last_values_; }

  void on_enter(const Entry& entry) override { reach(entry.context, entry.at); }
  void on_exit(const Call& call) override { reach(call.context, call.end); }
  void on_switch(const Switch& change) override;
  void on_event(const Event& event, ContextId context, Moment at) override;
  bool needs_nesting() const override { return false; }

 private:
  struct Clock {
    bool runs = false;
    std::uint64_t since = 0;
    std::uint64_t ticks = 0;
  };

  /// Brings the context's time up to `at`, if it is running.
  Clock& reach(ContextId context, Moment at);

  const Model& model_;
  const Profile& profile_;
  DataNames& names_;
  std::vector<Clock> clocks_;
  std::optional<std::uint64_t> earliest_;
  std::uint64_t latest_ = 0;
  bool by_samples_ = false;
  Growth functions_;
  Growth contexts_;
  std::map<std::string, Event> last_values_;
};

}  // namespace tickprof
