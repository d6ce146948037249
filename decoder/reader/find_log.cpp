#include "reader/find_log.h"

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

Path find_log(const std::vector<Path>& files) {
  Path best;
  std::uint64_t most = 0;
  for (const Path& file : files) {
    if (const std::uint64_t size = log_size(file); size > most) {
      most = size;
      best = file;
    }
  }
  return best;
}

}  // namespace tickprof
