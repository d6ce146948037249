#include "reader/log_identity.h"

#include <algorithm>
#include <cstring>

#include <tickprof/log_format.h>

namespace tickprof {

std::uint32_t firmware_hash(const symbols::Image& image) {
  const auto start = image.find_symbol("tickprof_code_start");
  const auto end = image.find_symbol("tickprof_code_end");
  // Some linkers drop these symbols from the file once they have used them.
  const auto code = start && end ? symbols::Range{start->address, end->address - start->address}
                                 : image.find_section(".text").value_or(symbols::Range{});
  const auto bytes = image.bytes_at(code.address);
  const auto words = static_cast<std::uint32_t>(code.size / 4);
  if (bytes.size() / 4 < words) {
    return 0;
  }
  std::uint32_t hash = words;
  for (std::uint32_t i = format::kFirmwareSkipWords; i < words;
       i += format::firmware_stride(words)) {
    std::uint32_t word = 0;
    std::memcpy(&word, &bytes[std::size_t{i} * 4], 4);
    hash = format::mix(hash, word);
  }
  return hash;
}

unsigned core_count(const symbols::Image* image) {
  const auto symbol = image != nullptr ? image->find_symbol("tickprof_cores") : std::nullopt;
  return std::clamp<std::uint64_t>(symbol ? symbol->address : 1, 1, format::kMaxCores);
}

}  // namespace tickprof
