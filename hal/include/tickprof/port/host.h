/// The port for a Linux program. The thread that starts the recording stands for the core; other
/// threads' events are counted as lost. Blocking signals would cost two system calls an event, so
/// the mask is only a flag, which turns_away() makes the hooks respect.
#pragma once

#include <link.h>
#include <tickprof/log_format.h>
#include <tickprof/port/stored_context.h>

#define TICKPROF_DEFAULT_COUNTER host
#define TICKPROF_PORT_HAS_HOOKS 0
#define TICKPROF_PORT_IS_HOST 1

/// The linker's name for the program's own ELF header.
extern "C" const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

namespace tickprof::port {

using Mask = uint32_t;

inline thread_local volatile Mask masked;
inline const volatile Mask* recording_thread;  ///< Its `masked`.

TICKPROF_INLINE Mask mask() {
  const Mask before = masked;
  masked = 1;
  asm volatile("" ::: "memory");
  return before;
}

TICKPROF_INLINE void unmask(Mask before) {
  asm volatile("" ::: "memory");
  masked = before;
}

TICKPROF_INLINE bool was_masked(Mask before) { return before != 0; }

TICKPROF_INLINE bool mask_took_effect() { return true; }

TICKPROF_INLINE uint32_t refusal(Mask /*before*/) {
  return recording_thread == &masked ? 0 : format::kRefusedUnprivileged;
}

/// Whether a probe comes from another thread, or from a signal handler inside the recorder. If so,
/// it has been counted as lost.
bool turns_away(Mask before);

TICKPROF_INLINE uint32_t core() { return 0; }

/// A position-independent program is linked with its ELF header at address 0.
TICKPROF_INLINE uint32_t link_address(const void* pointer) {
  const uintptr_t bias =
      __ehdr_start.e_type == ET_DYN ? reinterpret_cast<uintptr_t>(&__ehdr_start) : 0;
  return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer) - bias);
}

/// Only the start calls this.
TICKPROF_INLINE uintptr_t hook_operand(uint32_t** /*cursor*/) {
  recording_thread = &masked;
  return 0;
}

}  // namespace tickprof::port
