/* The adapter for FreeRTOS V9 to V11, with one core or several. docs/rtos.md is the manual.
 *
 * Include it at the end of FreeRTOSConfig.h. The macros expand inside tasks.c, and use only those
 * names of the kernel that all these versions share. */
#pragma once

#ifndef __ASSEMBLER__

#include <tickprof/freertos_memory.h>
#include <tickprof/freertos_objects.h>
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

/* What TICKPROF_COUNTER is: 2 for SysTick, 1 for another that each core has to itself, else 0. */
#define TICKPROF_DETAIL_COUNTER_systick ~, 2
#define TICKPROF_DETAIL_COUNTER_dwt ~, 1
#define TICKPROF_DETAIL_COUNTER_pmu ~, 1
#define TICKPROF_DETAIL_COUNTER_mcycle ~, 1
#define TICKPROF_DETAIL_LOOK_UP(name) TICKPROF_DETAIL_PICK(TICKPROF_DETAIL_COUNTER_##name, 0, ~)
#define TICKPROF_DETAIL_KIND(name) TICKPROF_DETAIL_LOOK_UP(name)

#if defined(configUSE_TICKLESS_IDLE) && configUSE_TICKLESS_IDLE && \
    TICKPROF_DETAIL_KIND(TICKPROF_COUNTER) == 2
#error "Tickless idle sets SysTick up anew at each sleep: make TICKPROF_COUNTER a timer instead"
#endif

#if (defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1)
#define TICKPROF_FREERTOS_RUNNING pxCurrentTCBs[portGET_CORE_ID()]
#if !defined(TICKPROF_CORES) || TICKPROF_CORES < configNUMBER_OF_CORES
#error "Set TICKPROF_CORES to configNUMBER_OF_CORES: each core records into its own buffer"
#endif
#if TICKPROF_DETAIL_KIND(TICKPROF_COUNTER) != 0
#error "Tasks move between cores: make TICKPROF_COUNTER a timer that all of them share"
#endif
#else
#define TICKPROF_FREERTOS_RUNNING pxCurrentTCB
#endif

/* What the adapter does for each trace macro, for a firmware that chains it with another tool. */

#define TICKPROF_FREERTOS_TASK_CREATE(task)                                                        \
  (tickprof_freertos_suspended = &uxSchedulerSuspended,                                            \
   tickprof_task_create(                                                                           \
       task, (task)->pcTaskName, (int32_t)(task)->uxPriority,                                      \
       tickprof_freertos_flags((task)->pcTaskName, configIDLE_TASK_NAME, sizeof(task)->pcTaskName, \
                               (uint32_t)(task)->uxPriority)))

#if defined(configUSE_MUTEXES) && configUSE_MUTEXES
#define TICKPROF_DETAIL_OWN_PRIORITY uxBasePriority
#else
#define TICKPROF_DETAIL_OWN_PRIORITY uxPriority
#endif

#define TICKPROF_FREERTOS_SWITCHED_IN()                                           \
  do {                                                                            \
    const TCB_t* const tickprof_task = TICKPROF_FREERTOS_RUNNING;                 \
    if (tickprof_names_overflowed) {                                              \
      tickprof_task_remind(tickprof_task, tickprof_task->pcTaskName,              \
                           (int32_t)tickprof_task->TICKPROF_DETAIL_OWN_PRIORITY); \
    }                                                                             \
    tickprof_kernel_leave_to(tickprof_task);                                      \
  } while (0)

/* Whatever made the task wait has taken it off the ready list by now. */
#define TICKPROF_FREERTOS_SWITCHED_OUT()                                        \
  do {                                                                          \
    const TCB_t* const tickprof_task = TICKPROF_FREERTOS_RUNNING;               \
    if (!listIS_CONTAINED_WITHIN(&pxReadyTasksLists[tickprof_task->uxPriority], \
                                 &tickprof_task->xStateListItem)) {             \
      tickprof_task_wait(tickprof_task);                                        \
    }                                                                           \
    tickprof_kernel_enter();                                                    \
  } while (0)

#define TICKPROF_FREERTOS_DELAY() \
  tickprof_kernel_event(TICKPROF_FREERTOS_RUNNING, TICKPROF_KERNEL_DELAY)
#define TICKPROF_FREERTOS_SUSPEND(task) tickprof_task_suspend(task)

#define TICKPROF_FREERTOS_PRIORITY(task, action, priority)              \
  tickprof_kernel_event(task, (uint32_t)(action) | (uint32_t)(priority) \
                                                       << TICKPROF_KERNEL_PRIORITY_SHIFT)

static inline TICKPROF_NO_INSTRUMENT void tickprof_freertos_end_tick(const char* scope) {
  (void)scope;
  tickprof_tick_leave();
}

/* A suspended scheduler puts its ticks off, and with them the tasks whose time has come. The list
 * is sorted by that time; a task may be changing it, so the walk is bounded. */
#define TICKPROF_DETAIL_FIND_DUE_TASKS()                                                     \
  do {                                                                                       \
    static TickType_t tickprof_put_off;                                                      \
    tickprof_put_off = (TickType_t)(uxSchedulerSuspended != 0 ? tickprof_put_off + 1U : 0U); \
    if (tickprof_put_off != 0 && pxDelayedTaskList != NULL) {                                \
      const TickType_t tickprof_now = (TickType_t)(xTickCount + tickprof_put_off);           \
      const ListItem_t* tickprof_item = listGET_HEAD_ENTRY(pxDelayedTaskList);               \
      UBaseType_t tickprof_left = listCURRENT_LIST_LENGTH(pxDelayedTaskList);                \
      for (; tickprof_left != 0 && tickprof_now != portMAX_DELAY &&                          \
             listGET_LIST_ITEM_VALUE(tickprof_item) <= tickprof_now;                         \
           --tickprof_left, tickprof_item = listGET_NEXT(tickprof_item)) {                   \
        if (listGET_LIST_ITEM_VALUE(tickprof_item) == tickprof_now) {                        \
          tickprof_task_ready(listGET_LIST_ITEM_OWNER(tickprof_item));                       \
        }                                                                                    \
      }                                                                                      \
    }                                                                                        \
  } while (0)

/* Before V11 the tick has no macro at its end, so the end of this variable's scope serves. */
#define TICKPROF_FREERTOS_TICK()                                                              \
  __attribute__((cleanup(tickprof_freertos_end_tick), unused)) const char tickprof_scope = 0; \
  tickprof_tick_enter();                                                                      \
  TICKPROF_DETAIL_FIND_DUE_TASKS();                                                           \
  tickprof_stacks_tick()

#ifndef TICKPROF_FREERTOS_CHAINED

#if defined(traceTASK_SWITCHED_IN) || defined(traceTASK_SWITCHED_OUT) || defined(traceTASK_CREATE)
#error "The trace macros are taken: include this in FreeRTOSConfig.h, or chain them (docs/rtos.md)"
#endif

#define traceTASK_CREATE(task) \
  (TICKPROF_FREERTOS_TASK_CREATE(task), TICKPROF_FREERTOS_STACK_CREATED(task))
#define traceTASK_DELETE(task) (TICKPROF_FREERTOS_STACK_DELETED(task), tickprof_task_delete(task))
#define traceMOVED_TASK_TO_READY_STATE(task) tickprof_task_ready(task)
#define traceTASK_SUSPEND(task) TICKPROF_FREERTOS_SUSPEND(task)
#define traceTASK_SWITCHED_IN() TICKPROF_FREERTOS_SWITCHED_IN()
#define traceTASK_INCREMENT_TICK(count) \
  TICKPROF_FREERTOS_TICK();             \
  TICKPROF_DETAIL_THEN_TASK_INCREMENT_TICK(count)
#define traceTASK_DELAY(...) \
  TICKPROF_FREERTOS_DELAY(); \
  TICKPROF_DETAIL_THEN_TASK_DELAY(__VA_ARGS__)
#define traceTASK_DELAY_UNTIL(...) \
  TICKPROF_FREERTOS_DELAY();       \
  TICKPROF_DETAIL_THEN_TASK_DELAY_UNTIL(__VA_ARGS__)
#define traceTASK_RESUME_FROM_ISR(task)   \
  TICKPROF_FREERTOS_WOKEN_FROM_ISR(task); \
  TICKPROF_DETAIL_THEN_TASK_RESUME_FROM_ISR(task)

/* In a macro of tasks.c, so that no other file repeats it. */
#ifdef TICKPROF_DETAIL_GROUP_LEFT
#define TICKPROF_DETAIL_NOTICE \
  TICKPROF_DETAIL_PRAGMA(      \
      message("tickprof leaves out the timers or the heap, whose trace macros you define"))
#else
#define TICKPROF_DETAIL_NOTICE
#endif

#define traceTASK_SWITCHED_OUT() TICKPROF_DETAIL_NOTICE tickprof_kernel_enter()

#define traceTASK_PRIORITY_SET(task, priority) \
  TICKPROF_FREERTOS_PRIORITY(task, TICKPROF_KERNEL_SET_PRIORITY, priority)
#define traceTASK_PRIORITY_INHERIT(task, priority) \
  TICKPROF_FREERTOS_PRIORITY(task, TICKPROF_KERNEL_INHERIT, priority)
#define traceTASK_PRIORITY_DISINHERIT(task, priority) \
  TICKPROF_FREERTOS_PRIORITY(task, TICKPROF_KERNEL_DISINHERIT, priority)

/* Before V10.1 the first task starts without traceTASK_SWITCHED_IN, and this is the last hook
 * before it. The kernel's ports for Posix, ARC and ESP32 define that hook themselves, later. */
#ifdef portCONFIGURE_TIMER_FOR_RUN_TIME_STATS
#pragma push_macro("portCONFIGURE_TIMER_FOR_RUN_TIME_STATS")
#undef portCONFIGURE_TIMER_FOR_RUN_TIME_STATS
#define portCONFIGURE_TIMER_FOR_RUN_TIME_STATS()                    \
  TICKPROF_DETAIL_RESTORE("portCONFIGURE_TIMER_FOR_RUN_TIME_STATS") \
  portCONFIGURE_TIMER_FOR_RUN_TIME_STATS();                         \
  TICKPROF_FREERTOS_SWITCHED_IN()
#elif !defined(__unix__) && !defined(__APPLE__) && !defined(__arc__) && !defined(__XTENSA__) && \
    !(defined(configGENERATE_RUN_TIME_STATS) && configGENERATE_RUN_TIME_STATS)
#define portCONFIGURE_TIMER_FOR_RUN_TIME_STATS() TICKPROF_FREERTOS_SWITCHED_IN()
#endif

#endif /* TICKPROF_FREERTOS_CHAINED */

#endif /* __ASSEMBLER__ */
