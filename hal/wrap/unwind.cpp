// Notes where longjmp and C++ exceptions skip frames, whose exit hooks never run. It is linked with
// -Wl,--wrap=setjmp -Wl,--wrap=longjmp -Wl,--wrap=__cxa_begin_catch.

#include <tickprof/detail/extension.h>
#include <tickprof/detail/recorder.h>

using namespace tickprof;

extern "C" {

int __real_setjmp(void* buffer);
[[noreturn]] void __real_longjmp(void* buffer, int value);
// Weak, for firmware without C++. Code that catches also needs __cxa_end_catch, which brings it in.
__attribute__((weak)) void* __real___cxa_begin_catch(void* exception);

TICKPROF_NO_INSTRUMENT __attribute__((used)) void tickprof_note_jump_target(void* buffer) {
  detail::log_record(format::kJumpTarget, reinterpret_cast<uintptr_t>(buffer));
}

/// setjmp must find the stack and the registers as its caller left them. The instructions are those
/// that Armv6-M has too.
TICKPROF_NO_INSTRUMENT __attribute__((naked)) int __wrap_setjmp(void* /*buffer*/) {
  asm volatile(
      "  push {r0, lr}\n"
      "  bl   tickprof_note_jump_target\n"
      "  pop  {r0, r1}\n"
      "  mov  lr, r1\n"
      "  ldr  r1, 1f\n"
      "  bx   r1\n"
      "  .balign 4\n"
      "1: .word __real_setjmp\n");
}

TICKPROF_NO_INSTRUMENT void __wrap_longjmp(void* buffer, int value) {
  detail::log_record(format::kJump, reinterpret_cast<uintptr_t>(buffer));
  detail::notify_of_lost_exits(detail::Notice::kUnwound, 0);
  __real_longjmp(buffer, value);
}

TICKPROF_NO_INSTRUMENT __attribute__((noinline)) void* __wrap___cxa_begin_catch(void* exception) {
  detail::log_record(format::kCatch, port::link_address(__builtin_return_address(0)));
  detail::notify_of_lost_exits(detail::Notice::kUnwound, 0);
  return __real___cxa_begin_catch(exception);
}
}
