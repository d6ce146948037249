#include "output/samples_output.h"

#include <fmt/core.h>

#include "analysis/shares.h"
#include "output/sheet_output.h"
#include "output/source_place.h"
#include "output/table.h"

namespace tickprof {

void print_samples(const Model& model, SamplePlaces& places, std::uint64_t top,
                   const std::string& format) {
  Sheet sheet{"rows",
              "",
              {{"name", ""},
               {"file", ""},
               {"line", ""},
               {"samples", ""},
               {"share", "share", Sheet::kShare},
               {"share_low", "at least", Sheet::kShare, 1},
               {"share_high", "at most", Sheet::kShare, 1},
               {"", "samples"},
               {"", places.by() == "context" ? "context" : "function", Sheet::kText},
               {"", "source", Sheet::kText}}};
  const std::uint64_t all = places.samples();
  for (const auto& [name, source, samples] : places.top(top)) {
    const auto [low, high] = share_interval(samples, all);
    sheet.rows.push_back({name, file_cell(source), line_cell(source), samples,
                          share_of(samples, all), low, high, samples, name,
                          cell_if(source.line != 0, place_text(source))});
  }
  if (format == "text") {
    fmt::print("{} samples. The bounds hold with 95% confidence.\n\n", grouped(all));
    print_table(sheet, Units(model.recording));
  } else {
    print_for_programs({std::move(sheet)}, model, format, {{"samples", all}});
  }
}

}  // namespace tickprof
