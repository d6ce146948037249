// A task's control block as FreeRTOS fills it in, for a port whose first frame has 120 bytes.
#include <tickprof/freertos_memory.h>
#include <tickprof/task.h>

#include "board.h"

// NOLINTBEGIN(readability-identifier-naming): the kernel's names
#define tskKERNEL_VERSION_MAJOR VERSION
#define portBYTE_ALIGNMENT 16

struct Task {
  uint32_t* pxTopOfStack;
  uint32_t* pxStack;
#if VERSION >= 10 && configRECORD_STACK_HIGH_ADDRESS == 1
  uint32_t* pxEndOfStack;
#endif
};
// NOLINTEND(readability-identifier-naming)

static uint32_t stack[100] __attribute__((aligned(portBYTE_ALIGNMENT)));
static uint32_t buffer[400];

int main(void) {
  uint32_t* const top = &stack[96];  // The last word, rounded down.
  static struct Task task;
  task.pxTopOfStack = top - 30;
  task.pxStack = stack;
#if VERSION >= 10 && configRECORD_STACK_HIGH_ADDRESS == 1
  task.pxEndOfStack = top;
#endif
  tickprof_start(buffer, sizeof buffer, TICKPROF_UNTIL_FULL);
  tickprof_task_create(&task, "worker", 1, 0);
  TICKPROF_FREERTOS_STACK_CREATED(&task);
  stack[25] = 0;
  tickprof_stop();
  tickprof_drain_all(board_write_log, NULL);
  return 0;
}
