#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/descriptor.h"

namespace tickprof {

/// For what would not fit in memory. It is made when first written, and has no name, so nothing is
/// ever left behind. Both calls throw Error.
class TempFile {
 public:
  void write(std::uint64_t offset, std::span<const std::byte> bytes);
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;

 private:
  Descriptor file_;
};

}  // namespace tickprof
