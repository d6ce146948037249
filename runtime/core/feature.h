/// How optional features follow a recording. The core never names one, so the linker drops those
/// that the firmware does not call.
#pragma once

#include "state.h"

namespace tickprof::detail {

/// A feature's part of the annex: records that hold for the whole run, with zero words between
/// them.
struct Annex {
  uint32_t* words;
  uint32_t size;
};

/// Any callback may be null. A start calls the first four in this order.
struct Feature {
  /// How many words of a buffer of that many it wants. The start may yet fail: change nothing.
  uint32_t (*annex_words)(uint32_t buffer_words) = nullptr;
  /// The buffer is laid out, and the recorder not live. The only time for divert(); the annex is
  /// scratch.
  void (*prepare)(Annex annex) = nullptr;
  /// Session::costs are known, and time_calls() may measure more.
  void (*calibrate)() = nullptr;
  /// Masked and live. The annex is all zero.
  void (*started)(Annex annex) = nullptr;
  /// As a stop begins, for work that would keep interrupts masked for long.
  void (*will_stop)() = nullptr;
  /// Masked, and still live.
  void (*stopping)() = nullptr;
  /// The recording has ended, and interrupts are as the caller had them. A drain may have begun.
  void (*stopped)() = nullptr;

  // Masked and live. Calls have been left without their exits.
  void (*unwound)() = nullptr;  ///< By longjmp or an exception, in the running context.
  void (*task_deleted)(uint32_t task) = nullptr;

  /// Features are told in this order, so a filter's sink comes to stand before a keeper's. The last
  /// comes after all other calibrations.
  enum Role : uint8_t { kKeepsEvents, kFiltersEvents, kMakesEvents, kPaintsStack };
  Role role = kKeepsEvents;
  Feature* next[TICKPROF_CORES] = {};
};

/// Adds `feature` unless it is there already. It is told of this core's starts and stops from then
/// on.
void attach(Feature& feature);

/// Sends this recording's events to `sink`. Returns where they went before, for deliver_call() and
/// deliver_record().
TICKPROF_INLINE const Sink* divert(const Sink& sink) {
  const Sink* const before = state().sink;
  state().sink = &sink;
  return before;
}

// From any context and in any state.
void tell_of_unwinding();
void tell_of_deleted_task(uint32_t task);

/// What the core calls. Each step goes through all features.
struct FeatureSteps {
  uint32_t (*annex_words)(uint32_t buffer_words);  ///< Of the whole frame; 0 for none.
  void (*prepare)(uint32_t buffer_words);
  void (*calibrate)();
  void (*started)(uint32_t buffer_words);
  void (*will_stop)();
  void (*stopping)();
  void (*stopped)();
};

/// Null until a feature is attached.
extern const FeatureSteps* feature_steps;

}  // namespace tickprof::detail
