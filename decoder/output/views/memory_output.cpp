#include "output/views/memory_output.h"

#include <algorithm>
#include <string>

#include <fmt/format.h>

#include "analysis/shares.h"
#include "output/table/sheet_of.h"
#include "output/table/source_place.h"

namespace tickprof {
namespace {

/// "main > parse x12 > emit > (snprintf)".
std::string path_text(const Model& model, const StackUse::Row& row) {
  std::vector<std::string> parts;
  if (row.path.size() == StackUse::kMaxPath) {
    parts.emplace_back("...");
  }
  for (auto next = row.path.begin(); next != row.path.end();) {
    const auto end = std::find_if(next, row.path.end(), [&](FunctionId id) { return id != *next; });
    parts.push_back(model.functions[*next].name +
                    (end - next > 1 ? fmt::format(" x{}", end - next) : ""));
    next = end;
  }
  if (!row.beyond.empty()) {
    parts.push_back('(' + row.beyond + ')');
  }
  return fmt::to_string(fmt::join(parts, " > "));
}

Sheet stacks_sheet(const Model& model, const StackUse& stacks) {
  using R = const StackUse::Row&;
  return SheetOf("stacks", "Stacks, in bytes", stacks.rows())
      .add({"name", "Stack", Sheet::kText}, [&](R row) { return model.contexts[row.context].name; })
      .add({"size_bytes", "Size"}, &StackUse::Row::size_doubts, &StackUse::Row::size)
      .add({"peak_bytes", "Peak"}, &StackUse::Row::doubts, &StackUse::Row::peak)
      .add({"left_bytes", "Left"}, &StackUse::Row::left_doubts, &StackUse::Row::left)
      .add({"used_share", "Used", Sheet::kShare, 2}, &StackUse::Row::doubts,
           [](R row) { return share_of(row.peak(), row.size); })
      .add({"probe_bytes", "Probes, at most", Sheet::kNumber, 1},
           [](R row) { return cell_of(row.probe_bytes); })
      .add({"nearly_full", ""}, &StackUse::Row::is_nearly_full)
      .add({"overflowed", ""}, &StackUse::Row::has_overflowed)
      .add({"", "Calls near the peak", Sheet::kText},
           [&](R row) { return cell_if(!row.path.empty(), path_text(model, row)); })
      .add({"path", ""},
           [&](R row) {
             std::vector<std::string> names;
             for (const FunctionId id : row.path) {
               names.push_back(model.functions[id].name);
             }
             return names;
           })
      .add({"path_beyond", ""}, [](R row) { return cell_if(!row.beyond.empty(), row.beyond); })
      .add({"path_bytes", ""}, [](R row) { return cell_if(!row.path.empty(), row.path_bytes); })
      .add({"path_at_ticks", ""}, [](R row) { return cell_if(!row.path.empty(), row.path_at); })
      .done();
}

Sheet heap_sheet(const Heap& heap, bool for_people) {
  using Figures = Heap::Figures;
  const std::vector<Figures> rows(heap.was_used() || !for_people ? 1 : 0, heap.figures());
  Sheet sheet = SheetOf("heap", "Heap: the blocks allocated since the recording began", rows)
                    .add({"peak_bytes", "Peak bytes"}, &Figures::doubts, &Figures::peak)
                    .add({"peak_at_ticks", "At", Sheet::kMoment, 1},
                         [](const Figures& row) { return cell_if(row.peak != 0, row.peak_at); })
                    .add({"end_bytes", "At the end"}, &Figures::doubts, &Figures::at_end)
                    .add({"allocations", "Allocations"}, &Figures::allocations)
                    .add({"frees", "Frees"}, &Figures::frees)
                    .add({"earlier_frees", ""}, &Figures::earlier_frees)
                    .add({"failed", "Failed"}, &Figures::failed)
                    .add({"double_frees", "Double frees"}, &Figures::double_frees)
                    .done();
  sheet.is_single = !for_people;
  return sheet;
}

Sheet in_use_sheet(const Heap& heap, bool for_people) {
  constexpr std::uint64_t kRows = 10;
  constexpr std::uint64_t kBarWidth = 30;
  using R = const Heap::Point&;
  std::vector<Heap::Point> points = heap.points();
  if (for_people && points.size() > kRows) {
    const std::uint64_t start = points.front().at;
    const std::uint64_t step = (points.back().at - start) / kRows + 1;
    points.clear();
    for (R point : heap.points()) {
      if (points.empty() || (points.back().at - start) / step != (point.at - start) / step) {
        points.push_back(point);
      }
      points.back() = {point.at, point.bytes, std::max(points.back().most, point.most)};
    }
  }
  const auto bar = [&](std::uint64_t bytes) {
    return bytes * kBarWidth / std::max<std::uint64_t>(1, heap.figures().peak);
  };
  const auto doubts = [&](R /*row*/) { return heap.figures().doubts; };
  return SheetOf("in_use", "Bytes in use", points)
      .add({"at_ticks", "At", Sheet::kMoment}, &Heap::Point::at)
      .add({"bytes", "Bytes"}, doubts, &Heap::Point::bytes)
      .add({"max_bytes", "Most before"}, &Heap::Point::most)
      .add({"", " ", Sheet::kText, 1},
           [&](R row) {
             return std::string(bar(row.bytes), '#') +
                    std::string(bar(row.most) - bar(row.bytes), '.');
           })
      .done();
}

Sheet::Cell place_cell(const Asker& asker) {
  return cell_if(!asker.place.file.empty(), short_place_text(asker.place));
}

Sheet blocks_sheet(const Model& model, const char* name, const char* heading,
                   const std::vector<Heap::Row>& rows, Doubts doubts, bool are_requests = false) {
  using R = const Heap::Row&;
  const auto of_all = [&](R /*row*/) { return doubts; };
  return SheetOf(name, heading, rows)
      .add({"function", "Function", Sheet::kText}, [](R row) { return row.asker.function; })
      .add(are_requests ? Sheet::Column{"requests", "Requests"} : Sheet::Column{"blocks", "Blocks"},
           of_all, &Heap::Row::blocks)
      .add({"bytes", "Bytes"}, of_all, &Heap::Row::bytes)
      .add({"largest_bytes", are_requests ? "Largest" : ""}, &Heap::Row::largest)
      .add({"first_at_ticks", "First", Sheet::kMoment, 3}, &Heap::Row::first_at)
      .add({"last_at_ticks", "Last", Sheet::kMoment, 2}, &Heap::Row::last_at)
      .add({"", "Source", Sheet::kText, 1}, [](R row) { return place_cell(row.asker); })
      .add({"file", ""}, [](R row) { return file_cell(row.asker.place); })
      .add({"line", ""}, [](R row) { return line_cell(row.asker.place); })
      .add({"via", "Through", Sheet::kText, 5},
           [](R row) { return cell_if(!row.asker.via.empty(), row.asker.via); })
      .add({"within", "Within", Sheet::kText, 4},
           [&](R row) {
             const FunctionId id = row.asker.within;
             const std::string within = id != kNoFunction ? model.functions[id].name : "";
             return cell_if(!within.empty() && within != row.asker.function, within);
           })
      .done();
}

Sheet double_frees_sheet(const Model& model, const Heap& heap) {
  using R = const Heap::DoubleFree&;
  const std::vector<Heap::DoubleFree> rows = heap.double_frees();
  const auto name = [](const std::optional<Asker>& asker) {
    return asker ? Sheet::Cell(asker->function) : Sheet::Cell();
  };
  return SheetOf("double_frees", "Double frees", rows)
      .add({"function", "Function", Sheet::kText}, [](R row) { return row.again.function; })
      .add({"count", "Count"}, &Heap::DoubleFree::count)
      .add({"", "Source", Sheet::kText, 1}, [](R row) { return place_cell(row.again); })
      .add({"file", ""}, [](R row) { return file_cell(row.again.place); })
      .add({"line", ""}, [](R row) { return line_cell(row.again.place); })
      .add({"first_freed_by", "First freed by", Sheet::kText},
           [&](R row) { return name(row.first); })
      .add({"allocated_by", "Allocated by", Sheet::kText}, [&](R row) { return name(row.owner); })
      .add({"address", "Block", Sheet::kNumber, 3},
           [](R row) { return cell_if(row.address != 0, fmt::format("{:#x}", row.address)); })
      .add({"context", "Context", Sheet::kText, 4},
           [&](R row) { return model.contexts[row.context].name; })
      .add({"at_ticks", "At", Sheet::kMoment, 2}, &Heap::DoubleFree::at)
      .done();
}

}  // namespace

std::vector<Sheet> memory_sheets(const Model& model, const StackUse& stacks, const Heap& heap,
                                 bool for_people) {
  const Doubts doubts = heap.figures().doubts;
  return {stacks_sheet(model, stacks),
          heap_sheet(heap, for_people),
          in_use_sheet(heap, for_people),
          blocks_sheet(model, "unfreed", "Unfreed blocks", heap.unfreed(), doubts),
          blocks_sheet(model, "unaccounted",
                       "Blocks in use where the log has a gap, in which they may have been freed",
                       heap.unaccounted(), 0),
          blocks_sheet(model, "failures", "Failed requests", heap.failures(), 0, true),
          double_frees_sheet(model, heap)};
}

}  // namespace tickprof
