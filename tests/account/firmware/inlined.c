// smooth() calls a function that the compiler inlines, SAMPLES times. The others are long, and call
// nothing. Each kind runs in main and in a handler.
#include "recording.h"

#ifndef SAMPLES
#define SAMPLES 32
#endif
#ifndef WORDS
#define WORDS 3000
#endif

int32_t samples[SAMPLES];
static volatile uint32_t result;

static inline int32_t doubled(int32_t value) { return 2 * value; }

APART void smooth(void) {
  int32_t sum = 0;
  for (int i = 0; i < SAMPLES; ++i) sum += doubled(samples[i]);
  result = (uint32_t)sum;
}

APART void checksum(void) {
  for (int i = 0; i < WORDS; ++i) result = result * 3;
}

APART void steady(void) {
  for (int i = 0; i < 1000; ++i) result = result + 1;
}

void Software0_IRQHandler(void) { steady(); }
void Software1_IRQHandler(void) { smooth(); }

TICKPROF_NO_INSTRUMENT int main(void) {
  board_irq_enable(0, 1);
  board_irq_enable(1, 1);
  begin(TICKPROF_UNTIL_FULL);
  for (int i = 0; i < 10; ++i) {
    smooth();
    if (WORDS != 0) checksum();
    board_irq_pend(0);
    board_irq_pend(1);
  }
  finish();
}
