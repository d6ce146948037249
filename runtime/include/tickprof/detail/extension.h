/// How optional features follow a recording. The core never names a feature, so the linker drops
/// those that the firmware does not call.
#pragma once

#include <tickprof/detail/state.h>

namespace tickprof::detail {

enum class Notice {
  // Masked and live. Calls are left without their exits.
  kUnwound,      ///< By longjmp or an exception, in the running context.
  kTaskDeleted,  ///< `annex` points at the task's id.

  kPlanning,     ///< Before a start: `annex` points at the buffer's size in words.
  kCalibrating,  ///< Not yet live. Now is the time to replace State::handler, so that its cost is
                 ///< measured. `annex` is the whole annex, as scratch.
  kStarted,      ///< Masked and live. `annex` is this extension's part of the annex, all zero.
  kStopping,     ///< Masked, and still live.
};

/// The annex holds records, between which zero words are skipped.
struct Extension {
  uint32_t (*notify)(Notice notice, uint32_t* annex);  ///< Always returns its annex words.
  Extension* next;
  bool is_last;  ///< It logs at kStarted, so all others must be ready by then.
};

/// Null until there is an extension. Tells each, and returns the words of the whole annex frame.
/// `word` is for the notices that point at one.
extern uint32_t (*notify_extensions)(Notice notice, uint32_t* word);

/// For kUnwound and kTaskDeleted, in any state.
void notify_of_lost_exits(Notice notice, uint32_t task);

/// Adds `extension` unless it is there already. It is told of starts and stops from then on.
void extend(Extension& extension);

}  // namespace tickprof::detail
