// Short functions with each kind of prologue and epilogue. None has a loop or a branch that varies.
#include <tickprof/tickprof.h>

#include "board.h"

#define NOINLINE __attribute__((noinline))

static volatile uint32_t cells[12];

NOINLINE void bare_leaf(void) { cells[0] = 1; }

NOINLINE uint32_t leaf_with_arguments(uint32_t a, uint32_t b) { return cells[a] * b; }

// It holds more values than a leaf has registers for.
NOINLINE uint32_t crowded_leaf(void) {
  const uint32_t a = cells[0], b = cells[1], c = cells[2], d = cells[3], e = cells[4];
  const uint32_t f = cells[5], g = cells[6], h = cells[7], i = cells[8];
  cells[0] = i, cells[1] = h, cells[2] = g, cells[3] = f, cells[4] = e;
  cells[5] = d, cells[6] = c, cells[7] = b, cells[8] = a;
  return a;
}

NOINLINE uint32_t with_locals(uint32_t a) {
  volatile uint32_t locals[6];
  locals[a] = a;
  return locals[a] + 1;
}

NOINLINE uint32_t keeps_results(uint32_t a, uint32_t b) {
  const uint32_t first = crowded_leaf();
  const uint32_t second = with_locals(a);
  const uint32_t third = leaf_with_arguments(a, b);
  bare_leaf();
  return first + second * third + a * b;
}

NOINLINE void outermost(void) {
  cells[9] = keeps_results(cells[10], cells[11]);
  cells[9] = 0;
}

TICKPROF_NO_INSTRUMENT int main(void) {
  static uint32_t buffer[2600];
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  for (int i = 0; i < 100; ++i) outermost();
  tickprof_stop();
  tickprof_drain_all(board_write_log, NULL);
  return 0;
}
