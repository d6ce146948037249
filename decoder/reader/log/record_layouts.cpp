#include "reader/log/record_layouts.h"

#include <algorithm>
#include <array>
#include <bit>

#include "format/overflow.h"
#include "reader/log/counter_info.h"

namespace tickprof {
namespace {

constexpr auto kLayouts = std::to_array<RecordLayout>({
    {format::kHeartbeat, EventKind::kHeartbeat, 0, false, false},
    {format::kRate, EventKind::kHeartbeat, 1, false, false},
    {format::kJumpTarget, EventKind::kJumpTarget, 1, false, true},
    {format::kJump, EventKind::kJump, 1, false, true},
    {format::kLanding, EventKind::kLanding, 1, true, true},
    {format::kCatch, EventKind::kCatch, 1, true, true},
    {format::kCallSite, EventKind::kCallSite, 1, true, true},
    {format::kTrigger, EventKind::kTrigger, 0, false, false},
    {format::kSampling, EventKind::kSampling, 1, false, false},
    {format::kPace, EventKind::kHeartbeat, 1, false, false},
    {format::kCounterDoubt, EventKind::kDoubt, 1, false, false},
    {format::kOverflow, EventKind::kHeartbeat, format::kOverflowWords, false, false},
    {format::kNamesDropped, EventKind::kHeartbeat, 0, false, false},
    {format::kDrainBegin, EventKind::kEntry, 0, false, true},
    {format::kDrainEnd, EventKind::kExit, 0, false, true},
    {format::kSample, EventKind::kSample, 2, true, false},
    {format::kSampleWithTicks, EventKind::kSample, 3, true, false},
    {format::kInterruptEnter, EventKind::kInterruptEnter, 0, false, true},
    {format::kInterruptLeave, EventKind::kInterruptLeave, 0, false, true},
    {format::kKernelEnter, EventKind::kInterruptEnter, 0, false, true},
    {format::kKernelLeave, EventKind::kInterruptLeave, 0, false, true},
    {format::kTaskSwitch, EventKind::kTaskSwitch, 1, false, false},
    {format::kTaskReady, EventKind::kTaskReady, 1, false, false},
    {format::kTaskCreate, EventKind::kTaskCreate, 2, false, false},
    {format::kTaskDelete, EventKind::kTaskDelete, 1, false, false},
    {format::kKernelEvent, EventKind::kKernelEvent, 2, false, false},
    {format::kMarker, EventKind::kMarker, 1, true, true},
    {format::kSignedValue, EventKind::kSignedValue, 2, true, true},
    {format::kUnsignedValue, EventKind::kUnsignedValue, 2, true, true},
    {format::kFloatValue, EventKind::kFloatValue, 2, true, true},
    {format::kState, EventKind::kState, 2, true, true},
    {format::kMessage, EventKind::kMessage, 2, false, true},
    {format::kPrint, EventKind::kPrint, 1, true, true},
    {format::kLongPrint, EventKind::kPrint, 2, true, true},
    {format::kCallValues, EventKind::kArguments, 2, true, true},
    {format::kHeapAlloc, EventKind::kHeapAlloc, 4, false, true},
    {format::kHeapFree, EventKind::kHeapFree, 3, false, true},
    {format::kHeapRefusal, EventKind::kHeapRefusal, 3, false, true},
    {format::kHeapMove, EventKind::kHeapMove, 3, false, true},
    {format::kHeapAsker, EventKind::kHeapAsker, 1, false, true},
    {format::kStack, EventKind::kStack, 4, false, false},
});

}  // namespace

const RecordLayout* layout_of(format::RecordKind kind) {
  const auto* found = std::ranges::find(kLayouts, kind, &RecordLayout::record);
  return found != kLayouts.end() ? found : nullptr;
}

std::uint64_t value_of(format::RecordKind kind, Words payload) {
  const std::uint32_t low = payload.size() > 1 ? payload[1] : 0;
  switch (kind) {
    case format::kSampling:
      return payload[0];
    case format::kCounterDoubt:
      return CounterInfo::doubts_of(payload[0]);
    case format::kSampleWithTicks:
      return payload[2];
    case format::kFloatValue:
      return std::bit_cast<std::uint64_t>(static_cast<double>(std::bit_cast<float>(low)));
    case format::kSignedValue:
    case format::kState:
      return payload.size() > 2
                 ? join_words(low, payload[2])
                 : static_cast<std::uint64_t>(std::int64_t{static_cast<std::int32_t>(low)});
    case format::kKernelEvent:
    case format::kUnsignedValue:
      return join_words(low, payload.size() > 2 ? payload[2] : 0);
    case format::kHeapAlloc:
    case format::kStack:
      return join_words(payload[2], payload[3]);
    case format::kHeapFree:
    case format::kHeapRefusal:
    case format::kHeapMove:
      return join_words(low, payload[2]);
    default:
      return low;
  }
}

}  // namespace tickprof
