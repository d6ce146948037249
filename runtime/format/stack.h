/// The payload of a kStack record.
#pragma once

#include <stdint.h>

namespace tickprof::format {

struct StackRecord {
  uint32_t task;  ///< 0 for the main stack of the core that logs it.
  uint32_t size;  ///< In bytes. 0: a stack is not followed, for want of room or of its bounds.
  uint32_t left;  ///< The bytes at its low end that have never been written.
  uint32_t flags;
};

constexpr uint32_t kStackIsFinal = 1;   ///< Read at the stop, or at the task's deletion.
constexpr uint32_t kStackLacksTop = 2;  ///< `size` ends below the task's first frame.
/// From this bit on, a number that tells apart the tasks that have had one address.
constexpr unsigned kStackSerialShift = 8;

}  // namespace tickprof::format
