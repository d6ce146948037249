#include "reader/find_log.h"

#include <functional>
#include <map>

#include "input/file_source.h"
#include "reader/frame_scanner.h"

namespace tickprof {
namespace {

using Path = std::filesystem::path;

/// How many words of a log the file holds, in any form.
std::uint64_t log_size(const Path& file) {
  struct Counter : FrameSink {
    void on_frame(Words frame) override { words += frame.size(); }
    void on_buffer(Words image) override { words += image.size(); }
    void on_skipped(std::size_t /*bytes*/, bool /*damaged*/) override {}
    void on_newer_version(unsigned /*version*/) override { ++words; }
    void on_input_end() override {}
    std::uint64_t words = 0;
  } counter;
  FrameScanner scanner(counter);
  read_file(file, [&](Bytes bytes) { scanner.feed(bytes); });
  scanner.finish();
  return counter.words;
}

}  // namespace

std::vector<Path> find_logs(const std::vector<Path>& files) {
  std::multimap<std::uint64_t, Path, std::greater<>> by_size;
  for (const Path& file : files) {
    if (const std::uint64_t size = log_size(file); size != 0) {
      by_size.emplace(size, file);
    }
  }
  std::vector<Path> logs;
  for (const auto& [size, file] : by_size) {
    logs.push_back(file);
  }
  return logs;
}

}  // namespace tickprof
