#include "output/views/kernel_output.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include "output/table/sheet_of.h"

namespace tickprof {
namespace {

struct Part {
  ContextId task;
  ResponseFigures::Part part;
  std::uint64_t whole;
};

/// What others ran, the busiest context first. Functions of less than 1% go into their context's
/// row without a function.
std::vector<Part> others_in(ContextId task, const ResponseFigures& response) {
  std::map<std::pair<ContextId, FunctionId>, std::uint64_t> merged;
  std::map<ContextId, std::uint64_t> sums;
  for (const auto& [context, function, ticks] : response.parts) {
    if (context != task) {
      merged[{context, ticks >= response.time.max / 100 ? function : kNoFunction}] += ticks;
      sums[context] += ticks;
    }
  }
  std::vector<Part> parts;
  parts.reserve(merged.size());
  for (const auto& [place, ticks] : merged) {
    parts.push_back({task, {place.first, place.second, ticks}, response.time.max});
  }
  const auto rank = [&](const Part& row) {
    return std::tuple(sums[row.part.context], row.part.context, row.part.ticks);
  };
  std::stable_sort(parts.begin(), parts.end(), [&](auto& a, auto& b) { return rank(a) > rank(b); });
  return parts;
}

double part_of(std::uint64_t ticks, std::uint64_t whole) {
  return static_cast<double>(ticks) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
}

class Sheets {
 public:
  Sheets(const Model& model, const KernelObjects& kernel, const Scope& chosen)
      : model_(model), kernel_(kernel), chosen_(chosen) {}

  Sheet states() const {
    struct Row {
      ContextId task;
      TaskState state;
      std::uint64_t object;
      Spread time;
    };
    std::vector<Row> rows;
    const auto& tasks = kernel_.states().all();
    for (ContextId id = 0; id < tasks.size(); ++id) {
      for (const auto& [key, time] : tasks[id].times) {
        if (has_states(id)) {
          rows.push_back({id, key.first, key.second, time});
        }
      }
    }
    using R = const Row&;
    return SheetOf("states", "Time in each state", rows, doubts_)
        .add({"task", "Task", Sheet::kText}, [&](R row) { return name(row.task); })
        .add({"state", "State", Sheet::kText}, [](R row) { return state_name(row.state); })
        .add({"object", "On", Sheet::kText},
             [&](R row) { return row.object != 0 ? awaited(row.object) : Sheet::Cell(); })
        .add({"ticks", "Time", Sheet::kDuration}, [](R row) { return row.time.sum; })
        .add({"share", "Of the run", Sheet::kShare, 1},
             [&](R row) { return part_of(row.time.sum, model_.longest_core_ticks); })
        .add({"count", "Times", Sheet::kNumber, 2}, [](R row) { return row.time.count; })
        .add({"max_ticks", "Max", Sheet::kDuration}, [](R row) { return row.time.max; })
        .add({"max_at_ticks", "Max at", Sheet::kMoment, 3}, [](R row) { return row.time.max_at; })
        .done();
  }

  Sheet responses() const {
    auto rows = kernel_.states().responses().all();
    std::erase_if(rows,
                  [&](auto& row) { return !has_states(row.first) || !row.second.time.has_max(); });
    using R = decltype(*rows.cbegin());
    const auto own = [](R row) {
      std::uint64_t ticks = 0;
      for (const ResponseFigures::Part& part : row.second.parts) {
        ticks += part.context == row.first ? part.ticks : 0;
      }
      return ticks;
    };
    return SheetOf("responses", "Responses, from ready until the work is done", rows, doubts_)
        .add({"task", "Task", Sheet::kText}, [&](R row) { return name(row.first); })
        .add({"count", "Responses", Sheet::kNumber, 3}, [](R row) { return row.second.time.count; })
        .add({"mean_ticks", "Mean", Sheet::kDuration, 2},
             [](R row) { return cell_if(row.second.time.count != 0, row.second.time.mean()); })
        .add({"max_ticks", "Worst", Sheet::kDuration}, [](R row) { return row.second.time.max; })
        .add({"max_at_ticks", "Worst at", Sheet::kMoment, 1},
             [](R row) { return row.second.time.max_at; })
        .add({"own_ticks", "It ran", Sheet::kDuration}, own)
        .add({"others_ticks", "Others ran", Sheet::kDuration},
             [&](R row) { return ticks_between(own(row), row.second.time.max); })
        .add({"blocked_ticks", "On locks", Sheet::kDuration},
             [](R row) { return row.second.blocked_ticks; })
        .add({"open", ""}, [](R row) { return row.second.is_cut; })
        .add({"", "Ended", Sheet::kText},
             [](R row) { return cell_if(row.second.is_cut, std::string("not yet")); })
        .done();
  }

  Sheet instead() const {
    std::vector<Part> rows;
    for (const auto& [task, response] : kernel_.states().responses().all()) {
      if (has_states(task)) {
        const std::vector<Part> others = others_in(task, response);
        rows.insert(rows.end(), others.begin(), others.end());
      }
    }
    using R = const Part&;
    return SheetOf("instead", "Who ran instead, in each task's worst response", rows, doubts_)
        .add({"task", "Task", Sheet::kText}, [&](R row) { return name(row.task); })
        .add({"context", "Ran instead", Sheet::kText},
             [&](R row) { return name(row.part.context); })
        .add({"function", "In", Sheet::kText},
             [&](R row) {
               return row.part.function != kNoFunction ? model_.functions[row.part.function].name
                                                       : Sheet::Cell();
             })
        .add({"ticks", "Time", Sheet::kDuration}, [](R row) { return row.part.ticks; })
        .add({"share", "Of it", Sheet::kShare, 1},
             [](R row) { return part_of(row.part.ticks, row.whole); })
        .done();
  }

  Sheet waits() const {
    auto rows = kernel_.waits();
    std::erase_if(rows, [&](auto& row) { return !chosen_.chooses(name(row.first.first)); });
    using R = decltype(*rows.cbegin());
    const auto inverted = [](R row) { return row.second.inverted_ticks != 0; };
    return SheetOf("waits", "Waits for queues and locks", rows, doubts_)
        .add({"task", "Task", Sheet::kText}, [&](R row) { return name(row.first.first); })
        .add({"object", "Object", Sheet::kText}, [&](R row) { return awaited(row.first.second); })
        .add({"count", "Waits", Sheet::kNumber, 1},
             [](R row) { return row.second.time.count + row.second.cut; })
        .add({"open", "Open", Sheet::kNumber, 4}, [](R row) { return row.second.cut; })
        .add({"mean_ticks", "Mean", Sheet::kDuration, 3},
             [](R row) { return cell_if(row.second.time.count != 0, row.second.time.mean()); })
        .add({"max_ticks", "Max", Sheet::kDuration}, [](R row) { return row.second.time.max; })
        .add({"max_at_ticks", "Max at", Sheet::kMoment, 2},
             [](R row) { return row.second.time.max_at; })
        .add({"inverted_ticks", "Inverted", Sheet::kDuration},
             [&](R row) { return cell_if(inverted(row), row.second.inverted_ticks); })
        .add({"inverted_at_ticks", ""},
             [&](R row) { return cell_if(inverted(row), row.second.inverted_at); })
        .add({"holder", "Held by", Sheet::kText}, [&](R row) { return if_any(row.second.holder); })
        .add({"intruder", "Delayed by", Sheet::kText},
             [&](R row) { return if_any(row.second.intruder); })
        .done();
  }

  Sheet objects() const {
    const auto rows = objects_with(false);
    using R = decltype(*rows.begin());
    const auto fills = [](R row) { return row.second->max_level && !row.second->is_lock(); };
    return SheetOf("objects", "Queues and locks", rows, doubts_)
        .add({"name", "Object", Sheet::kText},
             [&](R row) { return object_name(model_, row.first); })
        .add({"type", "Type", Sheet::kText},
             [](R row) { return object_type_name(row.second->type); })
        .add({"sends", "Sent or given"}, [](R row) { return row.second->sends; })
        .add({"receives", "Received or taken"}, [](R row) { return row.second->receives; })
        .add({"waits", "Waits"}, [](R row) { return row.second->waits; })
        .add({"failures", "Failed"}, [](R row) { return row.second->failures; })
        .add({"level_max", "Fullest"},
             [&](R row) { return fills(row) ? cell_of(row.second->max_level) : Sheet::Cell(); })
        .add({"level_mean", "Mean level", Sheet::kNumber, 2},
             [&](R row) {
               return cell_if(
                   fills(row) && row.second->level_ticks != 0,
                   std::round(100 * row.second->level_sum * part_of(1, row.second->level_ticks)) /
                       100);
             })
        .add({"held_max_ticks", "Held max", Sheet::kDuration, 1},
             [](R row) { return cell_if(is_held(*row.second), row.second->held.max); })
        .add({"held_max_at_ticks", ""},
             [](R row) { return cell_if(is_held(*row.second), row.second->held.max_at); })
        .done();
  }

  Sheet timers() const {
    const auto rows = objects_with(true);
    using R = decltype(*rows.begin());
    return SheetOf("timers", "Software timers", rows, doubts_)
        .add({"name", "Timer", Sheet::kText}, [&](R row) { return object_name(model_, row.first); })
        .add({"starts", "Started"}, [](R row) { return row.second->starts; })
        .add({"stops", "Stopped"}, [](R row) { return row.second->stops; })
        .add({"expiries", "Expired"}, [](R row) { return row.second->expiries; })
        .add_periods([](R row) { return row.second->periods; })
        .done();
  }

  Sheet deadlocks() const {
    std::vector<Step> rows;
    for (const Deadlock& each : kernel_.deadlocks()) {
      add_steps(rows, each.cycle, &each);
    }
    using R = const Step&;
    return steps("deadlocks", "Deadlocks", rows, {"waits_for", "Waits for", Sheet::kText},
                 {"waits_in", "Waits in", Sheet::kText})
        .add({"holder", "Held by", Sheet::kText, 1}, [&](R row) { return name(row.next); })
        .add({"at_ticks", "Since", Sheet::kMoment, 2}, [](R row) { return row.deadlock->at; })
        .add({"ticks", "For", Sheet::kDuration, 3}, [](R row) { return row.deadlock->ticks; })
        .add({"count", ""}, [](R row) { return row.deadlock->count; })
        .add({"open", ""}, [](R row) { return row.deadlock->is_open; })
        .done();
  }

  Sheet orders() const {
    std::vector<Step> rows;
    for (const LockCycle& cycle : kernel_.opposite_orders()) {
      add_steps(rows, cycle, nullptr);
    }
    return steps("lock_orders", "Locks taken in opposite orders", rows,
                 {"takes", "Then takes", Sheet::kText}, {"takes_in", "Takes it in", Sheet::kText})
        .add({"at_ticks", "At", Sheet::kMoment, 2}, [](const Step& row) { return row.step->at; })
        .done();
  }

 private:
  struct Step {
    std::uint64_t cycle;
    const LockStep* step;
    ContextId next;
    const Deadlock* deadlock;
  };

  static bool is_held(const KernelObject& object) {
    return object.is_lock() && object.held.has_max();
  }

  const std::string& name(ContextId id) const { return model_.contexts[id].name; }
  Sheet::Cell if_any(ContextId id) const { return id != kNoContext ? name(id) : Sheet::Cell(); }
  bool has_states(ContextId id) const {
    return kernel_.states().knows_waits() && chosen_.chooses(name(id)) &&
           model_.contexts[id].kind == ContextKind::kTask && !model_.contexts[id].idle;
  }
  /// A task waits only for its own notification.
  Sheet::Cell awaited(std::uint64_t object) const {
    return kernel_.objects().at(object).type == TICKPROF_KERNEL_NOTIFICATION
               ? "(notification)"
               : object_name(model_, object);
  }

  std::vector<std::pair<std::uint64_t, const KernelObject*>> objects_with(bool is_timer) const {
    std::vector<std::pair<std::uint64_t, const KernelObject*>> rows;
    for (const auto& [address, object] : kernel_.objects()) {
      if ((object.type == TICKPROF_KERNEL_TIMER) == is_timer) {
        rows.emplace_back(address, &object);
      }
    }
    return rows;
  }

  void add_steps(std::vector<Step>& rows, const LockCycle& cycle, const Deadlock* deadlock) const {
    const std::uint64_t number = rows.empty() ? 1 : rows.back().cycle + 1;
    if (std::any_of(cycle.begin(), cycle.end(),
                    [&](const LockStep& step) { return chosen_.chooses(name(step.task)); })) {
      for (std::size_t i = 0; i < cycle.size(); ++i) {
        rows.push_back({number, &cycle[i], cycle[(i + 1) % cycle.size()].task, deadlock});
      }
    }
  }

  /// Programs get a call stack as a list, and people as one line.
  SheetOf<std::vector<Step>> steps(const char* key, const char* heading,
                                   const std::vector<Step>& rows, const Sheet::Column& wanted,
                                   const Sheet::Column& wanted_in) const {
    using R = const Step&;
    SheetOf sheet(key, heading, rows, doubts_);
    const auto add_stack = [&](const Sheet::Column& column, StackCopy LockStep::*path) {
      const auto names = [&](R row) {
        std::vector<std::string> all;
        for (const FunctionId function : row.step->*path) {
          all.push_back(model_.functions[function].name);
        }
        return all;
      };
      sheet.add({column.key, ""}, names).add({"", column.title, Sheet::kText}, [&](R row) {
        return fmt::format("{}", fmt::join(names(row), " > "));
      });
    };
    sheet.add({"cycle", "#"}, &Step::cycle)
        .add({"task", "Task", Sheet::kText}, [&](R row) { return name(row.step->task); })
        .add({"holds", "Holds", Sheet::kText},
             [&](R row) { return object_name(model_, row.step->held); });
    add_stack({"taken_in", "Taken in"}, &LockStep::held_in);
    sheet.add(wanted, [&](R row) { return object_name(model_, row.step->wanted); });
    add_stack(wanted_in, &LockStep::wanted_in);
    return sheet;
  }

  const Model& model_;
  const KernelObjects& kernel_;
  const Scope& chosen_;
  Doubts doubts_ = model_.recording.event_doubts() | (model_.interval_doubts & kClockDoubts);
};

}  // namespace

std::vector<Sheet> kernel_sheets(const Model& model, const KernelObjects& kernel,
                                 const Scope& chosen) {
  const Sheets of(model, kernel, chosen);
  return {of.states(),  of.responses(), of.instead(),   of.waits(),
          of.objects(), of.timers(),    of.deadlocks(), of.orders()};
}

}  // namespace tickprof
