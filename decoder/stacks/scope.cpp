#include "stacks/scope.h"

#include <fmt/format.h>

#include "base/error.h"

namespace tickprof {

void check_contexts(const std::vector<std::string>& names, const ContextTable& table) {
  std::vector<std::string> known;
  for (ContextId id = 0; id < table.size(); ++id) {
    known.push_back(table[id].name);
  }
  for (const std::string& name : names) {
    if (std::find(known.begin(), known.end(), name) == known.end()) {
      throw Error(fmt::format("--context {}: no such task or interrupt is in the input\nIt has: {}",
                              name, fmt::join(known, ", ")));
    }
  }
}

}  // namespace tickprof
