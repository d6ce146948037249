// The list of features, and the annex that they share. Firmware without any links none of this.

#include "feature.h"

#include "recorder.h"

namespace tickprof::detail {
namespace {

constexpr uint32_t kWordsBeforeRecords = 2;

Feature* features[TICKPROF_CORES];

template <typename Callback, typename... Arguments>
TICKPROF_INLINE void tell(Callback Feature::*callback, Arguments... arguments) {
  for (const Feature* each = of_this_core(features); each != nullptr;
       each = of_this_core(each->next)) {
    if (each->*callback != nullptr) {
      (each->*callback)(arguments...);
    }
  }
}

/// Gives each its part of the annex, if there is a `callback`. Returns the words of all parts.
TICKPROF_NO_INSTRUMENT uint32_t share_annex(uint32_t buffer_words,
                                            void (*Feature::*callback)(Annex)) {
  uint32_t words = 0;
  for (const Feature* each = of_this_core(features); each != nullptr;
       each = of_this_core(each->next)) {
    const uint32_t size = each->annex_words != nullptr ? each->annex_words(buffer_words) : 0;
    if (callback != nullptr && each->*callback != nullptr) {
      (each->*callback)({annex(state().buffer) + kWordsBeforeRecords + words, size});
    }
    words += size;
  }
  return words;
}

TICKPROF_NO_INSTRUMENT uint32_t size_annex(uint32_t buffer_words) {
  const uint32_t words = share_annex(buffer_words, nullptr);
  return words != 0 ? kWordsBeforeRecords + words + 1 : 0;
}

TICKPROF_NO_INSTRUMENT void prepare_each(uint32_t buffer_words) {
  share_annex(buffer_words, &Feature::prepare);
}

TICKPROF_NO_INSTRUMENT void calibrate_each() { tell(&Feature::calibrate); }

TICKPROF_NO_INSTRUMENT void start_each(uint32_t buffer_words) {
  write_annex_head(state().buffer);
  share_annex(buffer_words, &Feature::started);
}

TICKPROF_NO_INSTRUMENT void warn_each() { tell(&Feature::will_stop); }

TICKPROF_NO_INSTRUMENT void stop_each() { tell(&Feature::stopping); }

TICKPROF_NO_INSTRUMENT void end_each() { tell(&Feature::stopped); }

constexpr FeatureSteps kSteps = {size_annex, prepare_each, calibrate_each, start_each,
                                 warn_each,  stop_each,    end_each};

template <typename Callback, typename... Arguments>
TICKPROF_INLINE void tell_if_live(Callback Feature::*callback, Arguments... arguments) {
  if (may_record()) {
    const port::Mask before = port::mask();
    if (admit(before, 0) != nullptr) {
      tell(callback, arguments...);
    }
    port::unmask(before);
  }
}

}  // namespace

TICKPROF_NO_INSTRUMENT void tell_of_unwinding() { tell_if_live(&Feature::unwound); }

TICKPROF_NO_INSTRUMENT void tell_of_deleted_task(uint32_t task) {
  tell_if_live(&Feature::task_deleted, task);
}

TICKPROF_NO_INSTRUMENT void attach(Feature& feature) {
  const port::Mask before = port::mask();
  Feature** link = &of_this_core(features);
  while (*link != nullptr && *link != &feature && (*link)->role <= feature.role) {
    link = &of_this_core((*link)->next);
  }
  if (*link != &feature) {
    of_this_core(feature.next) = *link;
    *link = &feature;
  }
  feature_steps = &kSteps;
  port::unmask(before);
}

}  // namespace tickprof::detail
