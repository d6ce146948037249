// Functions in a section whose name says nothing, and which the linker script puts into RAM.

#include "record.h"

#define PLACED KEPT __attribute__((section(".sdata.driver")))

static volatile unsigned sum;

PLACED unsigned fast_counted(unsigned value) { return 3 * value; }

PLACED void fast_timed(void) {
  for (unsigned i = 0; i < 1000; ++i) sum += fast_counted(i);
}

PLACED void fast_named(void) { work(1); }

KEPT void scenario(void) {
  fast_timed();
  fast_named();
  board_print_value("sum", sum);
}
