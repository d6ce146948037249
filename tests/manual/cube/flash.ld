ENTRY(Reset_Handler)
MEMORY
{
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 1M
  RAM (rwx) : ORIGIN = 0x20000000, LENGTH = 128K
}
SECTIONS
{
  .isr_vector : { KEEP(*(.isr_vector)) } >FLASH
  .text : { *(.text*) KEEP(*(.init .fini)) } >FLASH
  .rodata : { *(.rodata*) } >FLASH
  .data : ALIGN(4) { *(.data*) } >RAM AT>FLASH
  .bss : { *(.bss*) } >RAM
}
stack_top = ORIGIN(RAM) + LENGTH(RAM);
data_start = ADDR(.data);
data_image = LOADADDR(.data);
data_size = SIZEOF(.data);
