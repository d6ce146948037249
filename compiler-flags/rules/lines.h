// The lines of an exclusion file, for the plugins that obey it and the command that writes it.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace tickprof::rules {

struct Line {
  std::string_view text;
  std::string_view whole;  ///< With its end, and for the first a byte order mark.
};

/// A line ends in LF, CR or both.
inline std::vector<Line> lines_of(std::string_view file) {
  std::vector<Line> lines;
  for (std::size_t start = file.substr(0, 3) == "\xEF\xBB\xBF" ? 3 : 0; !file.empty(); start = 0) {
    const std::size_t end = std::min(file.find_first_of("\r\n"), file.size());
    const std::string_view whole = file.substr(0, end + (file.substr(end, 2) == "\r\n" ? 2 : 1));
    lines.push_back({file.substr(start, end - start), whole});
    file.remove_prefix(whole.size());
  }
  return lines;
}

}  // namespace tickprof::rules
