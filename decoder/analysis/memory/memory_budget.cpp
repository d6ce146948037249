#include "analysis/memory/memory_budget.h"

#include <algorithm>

#include <fmt/core.h>

#include "analysis/shares.h"
#include "base/error.h"

namespace tickprof {

/// Of several stacks, the worst counts.
void measure_stacks(const Model& model, const StackUse& stacks, Verdict& verdict) {
  const Limit& limit = *verdict.limit;
  const Bound& bound = *verdict.bound;
  const auto badness = [&](const StackUse::Row& row) {
    return bound.key == "min_left" ? -static_cast<double>(row.left)
           : bound.amount          ? static_cast<double>(row.peak())
                                   : share_of(row.peak(), row.size);
  };
  const StackUse::Row* worst = nullptr;
  verdict.doubts = 0;
  for (const StackUse::Row& row : stacks.rows()) {
    if (limit.is_for_all || is_context_called(model.contexts[row.context].name, limit.subject)) {
      worst = worst == nullptr || badness(row) > badness(*worst) ? &row : worst;
      verdict.doubts |= bound.key == "min_left" ? row.left_doubts() : row.doubts;
      if (row.has_overflowed()) {
        verdict.reason = "the stack was used to its end, so its peak is not known";
      }
    }
  }
  if (worst == nullptr) {
    throw Error(fmt::format("the input has no stack{}; `tickprof memory` lists those that it has",
                            limit.is_for_all ? "s" : " of " + limit.subject));
  }
  if (bound.amount) {
    verdict.amount = bound.key == "min_left" ? worst->left : worst->peak();
  } else {
    verdict.share = badness(*worst);
    verdict.share_range = {*verdict.share, *verdict.share};
  }
  verdict.culprit = limit.is_for_all ? model.contexts[worst->context].name : "";
  if (limit.is_for_all && stacks.lacks_some()) {
    verdict.reason = "the target had no room to follow every stack: raise TICKPROF_STACKS";
  }
}

void measure_heap(const Model& model, const Heap& heap, Verdict& verdict) {
  const Limit& limit = *verdict.limit;
  const Heap::Figures& figures = heap.figures();
  if (!heap.was_used()) {
    throw Error("the input has no heap events; see docs/memory.md for how to record them");
  }
  verdict.doubts = figures.doubts;
  if (limit.kind == Limit::Kind::kUnfreed) {
    const auto is_meant = [&](const Asker& asker) {
      return limit.is_for_all || asker.is_called(limit.subject);
    };
    // A misspelt name must not pass.
    if (!limit.is_for_all && !heap.has_asker(is_meant)) {
      throw Error(fmt::format("{} never uses the heap in {}", limit.subject,
                              model.recording.lost_events != 0 ? "what was kept" : "the input"));
    }
    verdict.amount = 0;
    for (const Heap::Row& row : heap.unfreed()) {
      if (is_meant(row.asker)) {
        *verdict.amount += row.bytes;
        verdict.culprit =
            verdict.culprit.empty() && limit.is_for_all ? row.asker.function : verdict.culprit;
      }
    }
  } else if (verdict.bound->key == "max") {
    verdict.amount = figures.peak;
    verdict.at = figures.peak_at;
  } else {
    verdict.amount = verdict.bound->key == "max_failed" ? figures.failed : figures.double_frees;
  }
}

}  // namespace tickprof
