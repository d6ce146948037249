/// An interrupt that strikes once, a chosen number of timer ticks from now. With SWEEP_NMI it is
/// one that no mask keeps out. A tick is shorter than an instruction.
#pragma once

#include "board.h"

#ifdef SWEEP_NMI
// The MPS2's watchdog drives NMI.
#define WATCHDOG(offset) BOARD_REGISTER(0x40008000 + (offset))
enum { kLoad = 0x0, kControl = 0x8, kClear = 0xC, kLock = 0xC00 };
#define STRIKE_HANDLER NMI_Handler

BOARD_INLINE void acknowledge(void) {
  WATCHDOG(kLock) = 0x1ACCE551;
  WATCHDOG(kLoad) = UINT32_MAX;
  WATCHDOG(kClear) = 1;
  WATCHDOG(kControl) = 1;
}
BOARD_INLINE void arm(uint32_t ticks) { WATCHDOG(kLoad) = ticks; }
#else
#define STRIKE_HANDLER Alarm_IRQHandler

BOARD_INLINE void acknowledge(void) { board_alarm_acknowledge(); }
BOARD_INLINE void arm(uint32_t ticks) { board_alarm_start(ticks, false); }
#endif
