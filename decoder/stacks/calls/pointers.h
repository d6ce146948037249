#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "symbols/image.h"

namespace tickprof {

/// The addresses that lie in the firmware's data, or that its code makes.
class Pointers {
 public:
  /// It reads all of the code, which is slow.
  explicit Pointers(const symbols::Image& image);

  /// Whether anything but the function's own code has its address.
  bool lead_to(std::string_view function) const { return functions_.contains(function); }
  /// The data and the instructions that have this address.
  std::vector<std::uint64_t> places_of(std::uint64_t address) const;
  /// The addresses that lie in `range`, or that the code there makes.
  std::vector<std::uint64_t> found_in(symbols::Range range) const;

 private:
  std::set<std::string_view> functions_;
  std::multimap<std::uint64_t, std::uint64_t> places_;  ///< By address.
  std::map<std::uint64_t, std::uint64_t> addresses_;    ///< By place.
};

}  // namespace tickprof
