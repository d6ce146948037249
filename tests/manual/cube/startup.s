  .syntax unified
  .section .isr_vector, "a"
  .word stack_top, Reset_Handler

  .text
  .global Reset_Handler
  .thumb_func
Reset_Handler:
  bl SystemInit
  ldr r0, =data_start
  ldr r1, =data_image
  ldr r2, =data_size
  bl memcpy
  bl main  /* QEMU's RAM starts as zeros, so .bss needs no clearing. */

  movs r0, #0x18  /* Semihosting: exit, with success. */
  ldr r1, =0x20026
  bkpt 0xAB
