/* The adapter for FreeRTOS V9 to V11, with one core or several. docs/rtos.md is the manual.
 *
 * Include it at the end of FreeRTOSConfig.h. The macros expand inside tasks.c and queue.c, and use
 * only those names of the kernel that all these versions share. */
#pragma once

#ifndef __ASSEMBLER__

#include <tickprof/task.h>

#ifndef configIDLE_TASK_NAME
#define configIDLE_TASK_NAME "IDLE"
#endif

/* The kernel has no other mark for an idle task that holds at its creation in all versions. It
 * cuts the name to fit, and with several cores appends the core's number. */
static inline TICKPROF_NO_INSTRUMENT uint32_t tickprof_freertos_flags(const char* name,
                                                                      const char* idle, size_t size,
                                                                      uint32_t priority) {
  size_t i = 0;
  while (i + 1 < size && idle[i] != '\0' && name[i] == idle[i]) {
    ++i;
  }
  if (priority != 0 || (i + 2 < size && idle[i] != '\0')) {
    return 0;
  }
  while (name[i] >= '0' && name[i] <= '9') {
    ++i;
  }
  return name[i] == '\0' ? TICKPROF_TASK_IDLE : 0;
}

#if (defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1)
#define TICKPROF_FREERTOS_RUNNING pxCurrentTCBs[portGET_CORE_ID()]
#if !defined(TICKPROF_CORES) || TICKPROF_CORES < configNUMBER_OF_CORES
#error "Set TICKPROF_CORES to configNUMBER_OF_CORES: each core records into its own buffer"
#endif
#else
#define TICKPROF_FREERTOS_RUNNING pxCurrentTCB
#endif

/* What the adapter does for each trace macro, for a firmware that chains it with another tool. */

#define TICKPROF_FREERTOS_TASK_CREATE(task)                                                       \
  tickprof_task_create(                                                                           \
      task, (task)->pcTaskName, (uint32_t)(task)->uxPriority,                                     \
      tickprof_freertos_flags((task)->pcTaskName, configIDLE_TASK_NAME, sizeof(task)->pcTaskName, \
                              (uint32_t)(task)->uxPriority))

#define TICKPROF_FREERTOS_SWITCHED_IN() tickprof_task_switch(TICKPROF_FREERTOS_RUNNING)

/* Whatever made the task wait has taken it off the ready list by now. */
#define TICKPROF_FREERTOS_SWITCHED_OUT()                                        \
  do {                                                                          \
    const TCB_t* const tickprof_task = TICKPROF_FREERTOS_RUNNING;               \
    if (!listIS_CONTAINED_WITHIN(&pxReadyTasksLists[tickprof_task->uxPriority], \
                                 &tickprof_task->xStateListItem)) {             \
      tickprof_task_wait(tickprof_task);                                        \
    }                                                                           \
  } while (0)

/* A task that suspends itself is seen to wait when it is switched out. */
#define TICKPROF_FREERTOS_SUSPEND(task)                              \
  do {                                                               \
    if ((task) != TICKPROF_FREERTOS_RUNNING || !xSchedulerRunning) { \
      tickprof_task_wait(task);                                      \
    }                                                                \
  } while (0)

#define TICKPROF_FREERTOS_PRIORITY(task, action, priority)              \
  tickprof_kernel_event(task, (uint32_t)(action) | (uint32_t)(priority) \
                                                       << TICKPROF_KERNEL_PRIORITY_SHIFT)

/* A mutex has no storage, and a semaphore's items have no size. */
#define TICKPROF_FREERTOS_QUEUE(queue, action)                                               \
  tickprof_kernel_event(                                                                     \
      queue,                                                                                 \
      (uint32_t)(action) | (uint32_t)((queue)->pcHead == NULL    ? TICKPROF_KERNEL_MUTEX     \
                                      : (queue)->uxItemSize == 0 ? TICKPROF_KERNEL_SEMAPHORE \
                                                                 : TICKPROF_KERNEL_QUEUE))

#define TICKPROF_FREERTOS_QUEUE_FROM_ISR(queue, action) \
  TICKPROF_FREERTOS_QUEUE(queue, (uint32_t)(action) | (uint32_t)TICKPROF_KERNEL_FROM_INTERRUPT)

#ifndef TICKPROF_FREERTOS_CHAINED

#if defined(traceTASK_SWITCHED_IN) || defined(traceTASK_SWITCHED_OUT) || defined(traceTASK_CREATE)
#error "The trace macros are taken: include this in FreeRTOSConfig.h, or chain them (docs/rtos.md)"
#endif

#define traceTASK_CREATE(task) TICKPROF_FREERTOS_TASK_CREATE(task)
#define traceTASK_DELETE(task) tickprof_task_delete(task)
#define traceMOVED_TASK_TO_READY_STATE(task) tickprof_task_ready(task)
#define traceTASK_SUSPEND(task) TICKPROF_FREERTOS_SUSPEND(task)
#define traceTASK_SWITCHED_OUT() TICKPROF_FREERTOS_SWITCHED_OUT()
#define traceTASK_SWITCHED_IN() TICKPROF_FREERTOS_SWITCHED_IN()

#define traceTASK_PRIORITY_SET(task, priority) \
  TICKPROF_FREERTOS_PRIORITY(task, TICKPROF_KERNEL_SET_PRIORITY, priority)
#define traceTASK_PRIORITY_INHERIT(task, priority) \
  TICKPROF_FREERTOS_PRIORITY(task, TICKPROF_KERNEL_INHERIT, priority)
#define traceTASK_PRIORITY_DISINHERIT(task, priority) \
  TICKPROF_FREERTOS_PRIORITY(task, TICKPROF_KERNEL_DISINHERIT, priority)

#define traceQUEUE_REGISTRY_ADD(queue, name) tickprof_object_name(queue, name)
#define traceQUEUE_DELETE(queue) tickprof_object_delete(queue)
#define traceQUEUE_SEND(queue) TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_SEND)
#define traceQUEUE_RECEIVE(queue) TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_RECEIVE)
#define traceQUEUE_PEEK(queue) TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_PEEK)
#define traceQUEUE_SEND_FAILED(queue) TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_SEND_FAILED)
#define traceQUEUE_RECEIVE_FAILED(queue) \
  TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_RECEIVE_FAILED)
#define traceQUEUE_PEEK_FAILED(queue) TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_RECEIVE_FAILED)
#define traceBLOCKING_ON_QUEUE_SEND(queue) \
  TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_BLOCK_ON_SEND)
#define traceBLOCKING_ON_QUEUE_RECEIVE(queue) \
  TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_BLOCK_ON_RECEIVE)
#define traceBLOCKING_ON_QUEUE_PEEK(queue) \
  TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_BLOCK_ON_RECEIVE)
#define traceQUEUE_SEND_FROM_ISR(queue) \
  TICKPROF_FREERTOS_QUEUE_FROM_ISR(queue, TICKPROF_KERNEL_SEND)
#define traceQUEUE_RECEIVE_FROM_ISR(queue) \
  TICKPROF_FREERTOS_QUEUE_FROM_ISR(queue, TICKPROF_KERNEL_RECEIVE)
#define traceQUEUE_PEEK_FROM_ISR(queue) \
  TICKPROF_FREERTOS_QUEUE_FROM_ISR(queue, TICKPROF_KERNEL_PEEK)
#define traceQUEUE_SEND_FROM_ISR_FAILED(queue) \
  TICKPROF_FREERTOS_QUEUE_FROM_ISR(queue, TICKPROF_KERNEL_SEND_FAILED)
#define traceQUEUE_RECEIVE_FROM_ISR_FAILED(queue) \
  TICKPROF_FREERTOS_QUEUE_FROM_ISR(queue, TICKPROF_KERNEL_RECEIVE_FAILED)

/* Before V10.1 the first task starts without traceTASK_SWITCHED_IN, and this is the last hook
 * before it. The kernel's ports for Posix, ARC and ESP32 define that hook themselves, later. */
#if !defined(__unix__) && !defined(__APPLE__) && !defined(__arc__) && !defined(__XTENSA__) && \
    !defined(portCONFIGURE_TIMER_FOR_RUN_TIME_STATS) &&                                       \
    !(defined(configGENERATE_RUN_TIME_STATS) && configGENERATE_RUN_TIME_STATS)
#define portCONFIGURE_TIMER_FOR_RUN_TIME_STATS() TICKPROF_FREERTOS_SWITCHED_IN()
#endif

#endif /* TICKPROF_FREERTOS_CHAINED */

#endif /* __ASSEMBLER__ */
