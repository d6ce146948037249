// Only code to read: a function with probes, and the two by which the runtime measures them.
  .syntax unified
  .thumb
  .macro function name
  .global \name
  .type \name, %function
\name:
  .endm

function __cyg_profile_func_enter
  bx lr
function __cyg_profile_func_exit
  bx lr

function _ZN8tickprof6detail13plain_subjectEPv
  bx lr

function _ZN8tickprof6detail14probed_subjectEPv
  push {r4, lr}
  mov r4, r0
  bl __cyg_profile_func_enter
  mov r0, r4
  bl __cyg_profile_func_exit
  mov r0, r4
  pop {r4, pc}

function main
  push {r4, lr}
  bl framed
  bl _ZN8tickprof6detail13plain_subjectEPv
  bl _ZN8tickprof6detail14probed_subjectEPv
  pop {r4, pc}

function framed
  push {r4, r5, r6, r7, lr}
  sub sp, #12
  mov r6, r0
  movw r0, #:lower16:framed
  movt r0, #:upper16:framed
  bl __cyg_profile_func_enter
  bl _ZN8tickprof6detail13plain_subjectEPv
  mov r4, r0
  movw r0, #:lower16:framed
  movt r0, #:upper16:framed
  bl __cyg_profile_func_exit
  mov r0, r4
  add sp, #12
  pop {r4, r5, r6, r7, pc}
