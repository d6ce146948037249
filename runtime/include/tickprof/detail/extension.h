/// How optional features follow a recording. The core never names a feature, so the linker drops
/// those that the firmware does not call.
#pragma once

#include <tickprof/detail/state.h>

namespace tickprof::detail {

enum class Notice {
  kPlanning,     ///< Before a start: `annex` points at the buffer's size in words.
  kCalibrating,  ///< Not yet live. Now is the time to replace State::handler, so that its cost is
                 ///< measured. `annex` is the whole annex, as scratch.
  kStarted,      ///< Masked and live. `annex` is this extension's part of the annex, all zero.
  kStopping,     ///< Still live.
};

/// The annex holds records, between which zero words are skipped.
struct Extension {
  uint32_t (*notify)(Notice notice, uint32_t* annex);  ///< Always returns its annex words.
  Extension* next;
};

/// Null until there is an extension. Tells each, and returns the words of the whole annex frame.
/// `buffer_words` is only for kPlanning.
extern uint32_t (*notify_extensions)(Notice notice, uint32_t* buffer_words);

/// Adds `extension` unless it is there already. It is told of starts and stops from then on.
void extend(Extension& extension);

}  // namespace tickprof::detail
