#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/error.h"

namespace tickprof {

/// Cuts pieces of any size into lines, which end with LF, CRLF or CR. Drops a byte order mark.
class LineSplitter {
 public:
  static constexpr std::size_t kMaxLine = 1 << 20;

  template <typename Take>
  void feed(std::string_view bytes, Take take) {
    while (!bytes.empty()) {
      if (std::exchange(after_cr_, false) && bytes.front() == '\n') bytes.remove_prefix(1);
      const auto* end =
          std::find_if(bytes.begin(), bytes.end(), [](char c) { return c == '\n' || c == '\r'; });
      const std::string_view part(bytes.begin(), end);
      if (pending_.size() + part.size() > kMaxLine) {
        throw Error("line " + std::to_string(line_ + 1) +
                    " is longer than the limit of 1 MiB\nExport the file again, as text.");
      }
      if (end == bytes.end() || !pending_.empty()) pending_ += part;
      if (end == bytes.end()) return;
      after_cr_ = *end == '\r';
      deliver(pending_.empty() ? part : pending_, take);
      bytes.remove_prefix(part.size() + 1);
    }
  }

  /// Delivers a last line that has no end.
  template <typename Take>
  void finish(Take take) {
    if (!pending_.empty()) deliver(pending_, take);
  }

  /// The number of the latest line, from 1.
  std::uint64_t line() const { return line_; }

 private:
  template <typename Take>
  void deliver(std::string_view line, Take take) {
    if (++line_ == 1 && line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
    take(line);
    pending_.clear();
  }

  std::string pending_;
  std::uint64_t line_ = 0;
  bool after_cr_ = false;
};

}  // namespace tickprof
