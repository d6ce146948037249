#include "input/file_source.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <vector>

#include <fmt/core.h>

#include "base/error.h"

namespace tickprof {

void read_file(const std::string& path,
               const std::function<void(std::span<const std::uint8_t>)>& take) {
  const auto close = [](std::FILE* file) { return file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
  std::vector<std::uint8_t> piece(std::size_t{1} << 16);
  while (file && std::ferror(file.get()) == 0) {
    const std::size_t size = std::fread(piece.data(), 1, piece.size(), file.get());
    if (size == 0 && std::feof(file.get()) != 0) {
      return;
    }
    if (size != 0) {
      take({piece.data(), size});
    }
  }
  throw Error(fmt::format("cannot read {}: {}", path, std::strerror(errno)));
}

std::string read_text(const std::string& path, std::size_t most_mebibytes) {
  std::string text;
  read_file(path, [&](std::span<const std::uint8_t> bytes) {
    text.append(bytes.begin(), bytes.end());
    if (text.size() > most_mebibytes << 20) {
      throw Error(
          fmt::format("{} is larger than {} MiB, which is tickprof's limit for it\nCheck that it "
                      "is the right file.",
                      path, most_mebibytes));
    }
  });
  if (text.find('\0') != std::string::npos) {
    throw Error(fmt::format(
        "{} is not UTF-8 text\nCheck that it is the right file; if it is UTF-16, save it as UTF-8.",
        path));
  }
  return text;
}

}  // namespace tickprof
