#include "output/capture_file.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/error.h"
#include "output/output_file.h"

namespace tickprof {

CaptureFile::CaptureFile(std::string path, bool overwrite, const std::vector<std::string>& inputs)
    : path_(std::move(path)),
      file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)),
      is_new_(file_.is_open()) {
  if (!is_new_ && errno == EEXIST) {
    protect_inputs(path_, inputs);
    if (!overwrite) {
      throw Error(fmt::format("{} exists\nName another file, or add --overwrite.", path_));
    }
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  }
  if (!file_.is_open()) {
    throw Error(fmt::format("cannot write {}: {}", path_, std::strerror(errno)));
  }
  // A limit on file size then shows as an error of write(), like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

CaptureFile::~CaptureFile() {
  if (is_new_ && size_ == 0) {
    unlink(path_.c_str());
  }
}

void CaptureFile::write(Bytes bytes) {
  while (!bytes.empty()) {
    // Devices and pipes cannot be truncated, and need not be.
    const bool ready = size_ != 0 || ftruncate(file_.number(), 0) == 0 || errno == EINVAL;
    const ssize_t written = ready ? ::write(file_.number(), bytes.data(), bytes.size()) : -1;
    if (written >= 0) {
      size_ += static_cast<std::uint64_t>(written);
      bytes = bytes.subspan(static_cast<std::size_t>(written));
    } else if (errno != EINTR) {
      throw Error(fmt::format(
          "cannot write {}: {}\nThe {} bytes that it holds can be decoded. Free some space, or "
          "record to another disk.",
          path_, std::strerror(errno), size_));
    }
  }
}

}  // namespace tickprof
