#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace tickprof {

/// Hands the file's bytes to `take`, piece by piece. "-" is standard input. Throws Error.
void read_file(const std::string& path,
               const std::function<void(std::span<const std::uint8_t>)>& take);

/// A whole text file. Throws Error also if it has more than `most_mebibytes`, or is not UTF-8 text.
std::string read_text(const std::string& path, std::size_t most_mebibytes);

}  // namespace tickprof
