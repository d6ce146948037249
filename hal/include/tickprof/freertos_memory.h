/* The part of <tickprof/freertos.h> that follows the heap and the tasks' stacks. */
#pragma once

#include <tickprof/memory.h>

/* What the kernel fills stacks with, if it does, so that its own checks keep working. */
#define TICKPROF_FREERTOS_FILL 0xA5

/* The kernel keeps no stack's size. On Cortex-M that is found from the frame with which the task
 * will start. Elsewhere frames differ from port to port, and kernels from V10 on can keep the top,
 * which they round down from the stack's last word. */
#if !defined(configRECORD_STACK_HIGH_ADDRESS) && \
    !(defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M')
#define configRECORD_STACK_HIGH_ADDRESS 1
#endif
#define TICKPROF_DETAIL_SECOND(first, second, ...) second
#define TICKPROF_DETAIL_PICK(...) TICKPROF_DETAIL_SECOND(__VA_ARGS__)
#if defined(configRECORD_STACK_HIGH_ADDRESS) && configRECORD_STACK_HIGH_ADDRESS == 1
#define TICKPROF_DETAIL_END_IN_V8(task) ~, (uintptr_t)(task)->pxTopOfStack
#define TICKPROF_DETAIL_END_IN_V9(task) TICKPROF_DETAIL_END_IN_V8(task)
#define TICKPROF_DETAIL_END_IN(version, task) TICKPROF_DETAIL_END_IN_V##version(task)
#define TICKPROF_DETAIL_TRY_END(version, task) TICKPROF_DETAIL_END_IN(version, task)
#define TICKPROF_DETAIL_STACK_END(task)                                        \
  TICKPROF_DETAIL_PICK(TICKPROF_DETAIL_TRY_END(tskKERNEL_VERSION_MAJOR, task), \
                       (uintptr_t)(task)->pxEndOfStack + portBYTE_ALIGNMENT, ~)
#else
#define TICKPROF_DETAIL_STACK_END(task) (uintptr_t)(task)->pxTopOfStack
#endif

/* `saved` is the task's pxTopOfStack, and `end` as much of the stack as is known to be there. */
static inline TICKPROF_NO_INSTRUMENT void tickprof_freertos_add_stack(const void* task, size_t size,
                                                                      void* lowest,
                                                                      const volatile void* saved,
                                                                      uintptr_t end) {
  const uintptr_t low = (uintptr_t)lowest;
  uintptr_t frame = (uintptr_t)saved;
#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
  /* The top is rounded down to 8 bytes from the stack's last word. */
  const uintptr_t above_frame = 8;
  if (frame - (uintptr_t)task < size) {
    /* MPU ports keep the frame in the task, with the stack pointer that it will have. Of the words
     * there that point into the stack, the others are the bounds of its region. */
    const uint32_t* word = (const uint32_t*)task;
    for (frame = UINTPTR_MAX; (uintptr_t)word < (uintptr_t)task + size; ++word) {
      frame = *word > low + 32 && *word < frame && *word % 8 == 0 ? *word : frame;
    }
    end = frame + 32 + above_frame;
  } else {
    /* The frame ends with a status register that has only the Thumb bit. */
    const uint32_t* word = (const uint32_t*)frame + 15;
    while ((uintptr_t)word < frame + 4 * 40 && *word != 0x01000000) {
      ++word;
    }
    end = *word == 0x01000000 ? (uintptr_t)(word + 1) + above_frame : frame;
  }
#else
  (void)size;
#endif
  if (frame > low && frame - low < 0x1000000) {
    tickprof_stack_add(task, lowest, end != frame ? end - low : TICKPROF_STACK_SIZE_UNKNOWN,
                       frame - low, TICKPROF_FREERTOS_FILL);
  }
}

/* On a desktop system, tasks run on the stacks of its threads. */
#if defined(__unix__) || defined(__APPLE__)
#define TICKPROF_FREERTOS_STACK_CREATED(task) (void)(task)
#else
#define TICKPROF_FREERTOS_STACK_CREATED(task)                                              \
  tickprof_freertos_add_stack(task, sizeof *(task), (task)->pxStack, (task)->pxTopOfStack, \
                              TICKPROF_DETAIL_STACK_END(task))
#endif
#define TICKPROF_FREERTOS_STACK_DELETED(task) tickprof_stack_remove(task)

/* In later V11 kernels, heap_2, heap_4 and heap_5 give a failed request the size 0. Only they have
 * a macro heapMINIMUM_BLOCK_SIZE, in parentheses, and they are known to have a variable
 * xWantedSize. */
#define TICKPROF_DETAIL_OWN_HEAP(...) ~, xWantedSize
#define TICKPROF_DETAIL_TRY_HEAP(mark) TICKPROF_DETAIL_OWN_HEAP mark
#define TICKPROF_DETAIL_WANTED(size) \
  TICKPROF_DETAIL_PICK(TICKPROF_DETAIL_TRY_HEAP(heapMINIMUM_BLOCK_SIZE), size, ~)

#define TICKPROF_FREERTOS_MALLOC(address, size)                                         \
  do {                                                                                  \
    const size_t tickprof_size = (size);                                                \
    const size_t tickprof_wanted = TICKPROF_DETAIL_WANTED(size);                        \
    tickprof_heap_alloc(address, tickprof_size != 0 ? tickprof_size : tickprof_wanted); \
  } while (0)

/* vPortFree() has no trace macro for a block that is not in use, but it passes the kernel's marker
 * for branches that do nothing. The test is constant, so other functions get no code. */
#define TICKPROF_FREERTOS_EMPTY_BRANCH()                                                     \
  do {                                                                                       \
    if (sizeof __func__ == sizeof "vPortFree" && __func__[1] == 'P' && __func__[5] == 'F') { \
      TICKPROF_DETAIL_HEAP_CALL(tickprof_detail_heap_refuse, NULL);                          \
    }                                                                                        \
  } while (0)

/* TrustZone's secure image has a heap with the same macros, and no tickprof. */
#if defined(__ARM_FEATURE_CMSE) && __ARM_FEATURE_CMSE == 3 && defined(configENABLE_TRUSTZONE) && \
    configENABLE_TRUSTZONE
#elif !defined(TICKPROF_FREERTOS_CHAINED)
/* One without the other would make every block a leak. A heap may use each in several places, so
 * they cannot run beside the firmware's own. */
#if !defined(traceMALLOC) && !defined(traceFREE)
#define traceMALLOC(address, size) TICKPROF_FREERTOS_MALLOC(address, size)
#define traceFREE(address, size) tickprof_heap_free(address)
#else
#define TICKPROF_DETAIL_GROUP_LEFT
#endif
/* From V11 on, the kernel tells of entering the functions that allocate for their callers. */
#if !defined(traceENTER_xTaskCreate) && !defined(traceENTER_xQueueGenericCreate)
#define TICKPROF_DETAIL_ASKED() tickprof_detail_heap_asker(__builtin_return_address(0))
#define traceENTER_xTaskCreate(...) TICKPROF_DETAIL_ASKED()
#define traceENTER_xQueueGenericCreate(...) TICKPROF_DETAIL_ASKED()
#define traceENTER_xQueueCreateMutex(...) TICKPROF_DETAIL_ASKED()
#define traceENTER_xQueueCreateCountingSemaphore(...) TICKPROF_DETAIL_ASKED()
#define traceENTER_xTimerCreate(...) TICKPROF_DETAIL_ASKED()
#define traceENTER_xEventGroupCreate(...) TICKPROF_DETAIL_ASKED()
#define traceENTER_xStreamBufferGenericCreate(...) TICKPROF_DETAIL_ASKED()
#endif
#ifndef mtCOVERAGE_TEST_MARKER
#define mtCOVERAGE_TEST_MARKER() TICKPROF_FREERTOS_EMPTY_BRANCH()
#endif
#endif
