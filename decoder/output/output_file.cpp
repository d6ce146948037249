#include "output/output_file.h"

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "base/error.h"

namespace tickprof {

void protect_inputs(const std::string& path, const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    if (std::error_code missing;
        std::filesystem::equivalent(path, input == "-" ? "/dev/stdin" : input, missing)) {
      throw Error(fmt::format(
          "{} is an input, so it cannot be the output too\nChoose another name.", path));
    }
  }
}

OutputFile::OutputFile(std::string path, const std::vector<std::string>& inputs)
    : path_(std::move(path)) {
  protect_inputs(path_, inputs);
}

OutputFile::~OutputFile() {
  if (file_ != nullptr && file_ != stdout) {
    std::fclose(file_);
  }
}

void OutputFile::flush() {
  if (file_ == nullptr) {
    file_ = path_ == "-" ? stdout : std::fopen(path_.c_str(), "wb");
  }
  if (file_ == nullptr || std::fwrite(buffer_.data(), 1, buffer_.size(), file_) != buffer_.size()) {
    fail();
  }
  buffer_.clear();
}

void OutputFile::close() {
  flush();
  std::FILE* file = std::exchange(file_, nullptr);
  if ((file == stdout ? std::fflush(file) : std::fclose(file)) != 0) {
    fail();
  }
}

void OutputFile::fail() const {
  throw Error(fmt::format("cannot write {}: {}\nCheck the folder, its permissions and its room.",
                          path_, std::strerror(errno)));
}

}  // namespace tickprof
