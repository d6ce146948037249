#include "base/temp_file.h"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <utility>

#include <fmt/core.h>

#include "base/error.h"

namespace tickprof {
namespace {

[[noreturn]] void fail(int error) {
  throw Error(
      fmt::format("cannot keep events in a temporary file: {}\n"
                  "Set TMPDIR to a folder with room for eight times the log's size.",
                  std::strerror(error)));
}

}  // namespace

void TempFile::write(std::uint64_t offset, std::span<const std::byte> bytes) {
  if (!file_.is_open()) {
    std::error_code error;
    std::string path = std::filesystem::temp_directory_path(error) / "tickprof-XXXXXX";
    if (error) fail(error.value());
    file_ = Descriptor(mkstemp(path.data()));
    if (!file_.is_open()) fail(errno);
    unlink(path.c_str());
  }
  const ssize_t done =
      pwrite(file_.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (std::cmp_not_equal(done, bytes.size())) fail(done < 0 ? errno : ENOSPC);
}

void TempFile::read(std::uint64_t offset, std::span<std::byte> bytes) const {
  const ssize_t done =
      pread(file_.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (std::cmp_not_equal(done, bytes.size())) fail(done < 0 ? errno : EIO);
}

}  // namespace tickprof
