#pragma once

#include "output/table/units.h"
#include "stacks/model.h"

namespace tickprof {

/// How many the analysed part shows.
struct Census {
  std::uint64_t functions = 0;
  std::uint64_t contexts = 0;
};

void print_info_text(const Model& model, Census census, const Units& units);
void print_info_json(const Model& model, Census census);

}  // namespace tickprof
