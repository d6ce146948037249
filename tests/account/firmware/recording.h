// The start and the end that these firmwares share.
#pragma once

#include <tickprof/tickprof.h>
#include <tickprof/totals.h>

#include "board.h"

#ifndef BUFFER_WORDS
#define BUFFER_WORDS 4096
#endif

#define APART __attribute__((noinline))

static uint32_t buffer[BUFFER_WORDS];

BOARD_INLINE void begin(tickprof_mode mode) {
#ifdef TOTALS
  (void)mode;
  if (!tickprof_start_totals(buffer, TICKPROF_TOTALS_BYTES(32, 6, 8), 6, 8)) board_exit(1);
#else
  if (!tickprof_start(buffer, sizeof buffer, mode)) board_exit(1);
#endif
}

BOARD_INLINE __attribute__((noreturn)) void finish(void) {
  tickprof_stop();
  while (tickprof_drain(board_write_log, NULL)) {
  }
  board_exit(0);
}
