/* The part of <tickprof/freertos.h> that follows queues, locks, notifications, event groups, stream
 * buffers and timers. Each macro expands in the kernel's file for its kind, and may use the local
 * variables that the function has in all versions. */
#pragma once

#include <tickprof/freertos_beside.h>
#include <tickprof/task.h>

static inline TICKPROF_NO_INSTRUMENT __attribute__((always_inline)) uint32_t
tickprof_freertos_level(size_t level) {
  return (uint32_t)(level > 0xFFFF ? 0xFFFF : level) << TICKPROF_KERNEL_LEVEL_SHIFT |
         (uint32_t)TICKPROF_KERNEL_HAS_LEVEL;
}

#define TICKPROF_DETAIL_EVENT(object, type, action) \
  tickprof_kernel_event(object, (uint32_t)TICKPROF_KERNEL_##type | (uint32_t)(action))
#define TICKPROF_DETAIL_IN_ISR(action) \
  ((uint32_t)(action) | (uint32_t)TICKPROF_KERNEL_FROM_INTERRUPT)
#define TICKPROF_DETAIL_SLEEP_ON(what) (TICKPROF_KERNEL_BLOCK_ON_##what | TICKPROF_KERNEL_WAITS)
#define TICKPROF_DETAIL_GOT(condition) \
  ((condition) ? TICKPROF_KERNEL_RECEIVE : TICKPROF_KERNEL_RECEIVE_FAILED)

/* A mutex has no storage, and a semaphore's items have no size. */
#define TICKPROF_FREERTOS_QUEUE(queue, action)                                               \
  tickprof_kernel_event(                                                                     \
      queue,                                                                                 \
      (uint32_t)(action) | (uint32_t)((queue)->pcHead == NULL    ? TICKPROF_KERNEL_MUTEX     \
                                      : (queue)->uxItemSize == 0 ? TICKPROF_KERNEL_SEMAPHORE \
                                                                 : TICKPROF_KERNEL_QUEUE))

#define TICKPROF_FREERTOS_QUEUE_FROM_ISR(queue, action) \
  TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_DETAIL_IN_ISR(action))

/* The kernel changes the count after its trace macro. A full queue may be overwritten. */
#define TICKPROF_FREERTOS_SENT(queue)                   \
  ((uint32_t)TICKPROF_KERNEL_SEND |                     \
   tickprof_freertos_level((queue)->uxMessagesWaiting + \
                           ((queue)->uxMessagesWaiting < (queue)->uxLength)))
#define TICKPROF_FREERTOS_RECEIVED(queue) \
  ((uint32_t)TICKPROF_KERNEL_RECEIVE | tickprof_freertos_level((queue)->uxMessagesWaiting - 1U))

/* A mutex's holder comes first in the union, or before V10.1 right after the head. */
#define TICKPROF_FREERTOS_BLOCK_ON_RECEIVE(queue)                                           \
  do {                                                                                      \
    if ((queue)->pcHead == NULL) {                                                          \
      tickprof_lock_wait(queue, offsetof(Queue_t, pcWriteTo) == sizeof(void*)               \
                                    ? (const void*)&(queue)->u                              \
                                    : (const void*)((const char*)(queue) + sizeof(void*))); \
    }                                                                                       \
    TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_DETAIL_SLEEP_ON(RECEIVE));                      \
  } while (0)

/* While the scheduler is suspended, the kernel tells of no task that is woken. So the adapter looks
 * for them itself. Only tasks.c can name the variable that this points to. */
#ifdef __cplusplus
extern "C" const volatile void* tickprof_freertos_suspended;
#else
extern const volatile void* tickprof_freertos_suspended;
#endif

#define TICKPROF_DETAIL_WAKES(waiting)                                      \
  if (!listLIST_IS_EMPTY(waiting) && tickprof_freertos_suspended != NULL && \
      *(const volatile UBaseType_t*)tickprof_freertos_suspended != 0) {     \
    tickprof_task_ready(listGET_OWNER_OF_HEAD_ENTRY(waiting));              \
  }

#define TICKPROF_FREERTOS_SEND(queue, flags)                                           \
  do {                                                                                 \
    TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_FREERTOS_SENT(queue) | (uint32_t)(flags)); \
    TICKPROF_DETAIL_WAKES(&(queue)->xTasksWaitingToReceive)                            \
  } while (0)

#define TICKPROF_FREERTOS_RECEIVE(queue, flags)                                            \
  do {                                                                                     \
    TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_FREERTOS_RECEIVED(queue) | (uint32_t)(flags)); \
    TICKPROF_DETAIL_WAKES(&(queue)->xTasksWaitingToSend)                                   \
  } while (0)

#define TICKPROF_FREERTOS_WOKEN_FROM_ISR(task) \
  (uxSchedulerSuspended != 0 ? tickprof_task_ready(task) : (void)0)

#ifndef TICKPROF_FREERTOS_CHAINED

#define traceQUEUE_REGISTRY_ADD(queue, name) tickprof_object_name(queue, name)
#define traceQUEUE_DELETE(queue) tickprof_object_delete(queue)
#define traceQUEUE_SEND(queue) TICKPROF_FREERTOS_SEND(queue, 0)
#define traceQUEUE_RECEIVE(queue) \
  TICKPROF_FREERTOS_RECEIVE(queue, xTicksToWait == 0 ? (uint32_t)TICKPROF_KERNEL_TRIED : 0U)
#define traceQUEUE_PEEK(queue) TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_PEEK)
#define traceQUEUE_SEND_FAILED(queue) TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_SEND_FAILED)
#define traceQUEUE_RECEIVE_FAILED(queue) \
  TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_RECEIVE_FAILED)
#define traceQUEUE_PEEK_FAILED(queue) TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_KERNEL_RECEIVE_FAILED)
#define traceBLOCKING_ON_QUEUE_SEND(queue) \
  TICKPROF_FREERTOS_QUEUE(queue, TICKPROF_DETAIL_SLEEP_ON(SEND))
#define traceBLOCKING_ON_QUEUE_RECEIVE(queue) TICKPROF_FREERTOS_BLOCK_ON_RECEIVE(queue)
#define traceBLOCKING_ON_QUEUE_PEEK(queue) TICKPROF_FREERTOS_BLOCK_ON_RECEIVE(queue)
#define traceQUEUE_SEND_FROM_ISR(queue) \
  TICKPROF_FREERTOS_SEND(queue, TICKPROF_KERNEL_FROM_INTERRUPT)
#define traceQUEUE_RECEIVE_FROM_ISR(queue) \
  TICKPROF_FREERTOS_RECEIVE(queue, TICKPROF_KERNEL_FROM_INTERRUPT)
#define traceQUEUE_PEEK_FROM_ISR(queue) \
  TICKPROF_FREERTOS_QUEUE_FROM_ISR(queue, TICKPROF_KERNEL_PEEK)
#define traceQUEUE_SEND_FROM_ISR_FAILED(queue) \
  TICKPROF_FREERTOS_QUEUE_FROM_ISR(queue, TICKPROF_KERNEL_SEND_FAILED)
#define traceQUEUE_RECEIVE_FROM_ISR_FAILED(queue) \
  TICKPROF_FREERTOS_QUEUE_FROM_ISR(queue, TICKPROF_KERNEL_RECEIVE_FAILED)

/* From V10.4 on these have an index, and the task has arrays. */
#define TICKPROF_DETAIL_OWN(type, member, ...) \
  ((const volatile type*)&TICKPROF_FREERTOS_RUNNING->member)[__VA_ARGS__ + 0]
#define TICKPROF_DETAIL_NOTIFY_FROM_ISR()                                                      \
  (TICKPROF_DETAIL_EVENT(pxTCB, NOTIFICATION, TICKPROF_DETAIL_IN_ISR(TICKPROF_KERNEL_SEND)),   \
   ucOriginalNotifyState == taskWAITING_NOTIFICATION ? TICKPROF_FREERTOS_WOKEN_FROM_ISR(pxTCB) \
                                                     : (void)0)
#define TICKPROF_DETAIL_OWN_NOTIFICATION(action) \
  TICKPROF_DETAIL_EVENT(TICKPROF_FREERTOS_RUNNING, NOTIFICATION, action)
#define traceTASK_NOTIFY(...)                                       \
  TICKPROF_DETAIL_EVENT(pxTCB, NOTIFICATION, TICKPROF_KERNEL_SEND); \
  TICKPROF_DETAIL_THEN_TASK_NOTIFY(__VA_ARGS__)
#define traceTASK_NOTIFY_FROM_ISR(...) \
  TICKPROF_DETAIL_NOTIFY_FROM_ISR();   \
  TICKPROF_DETAIL_THEN_TASK_NOTIFY_FROM_ISR(__VA_ARGS__)
#define traceTASK_NOTIFY_GIVE_FROM_ISR(...) \
  TICKPROF_DETAIL_NOTIFY_FROM_ISR();        \
  TICKPROF_DETAIL_THEN_TASK_NOTIFY_GIVE_FROM_ISR(__VA_ARGS__)
#define traceTASK_NOTIFY_TAKE_BLOCK(...)                               \
  TICKPROF_DETAIL_OWN_NOTIFICATION(TICKPROF_DETAIL_SLEEP_ON(RECEIVE)); \
  TICKPROF_DETAIL_THEN_TASK_NOTIFY_TAKE_BLOCK(__VA_ARGS__)
#define traceTASK_NOTIFY_WAIT_BLOCK(...)                               \
  TICKPROF_DETAIL_OWN_NOTIFICATION(TICKPROF_DETAIL_SLEEP_ON(RECEIVE)); \
  TICKPROF_DETAIL_THEN_TASK_NOTIFY_WAIT_BLOCK(__VA_ARGS__)
#define traceTASK_NOTIFY_TAKE(...)                                                            \
  TICKPROF_DETAIL_OWN_NOTIFICATION(                                                           \
      TICKPROF_DETAIL_GOT(TICKPROF_DETAIL_OWN(uint32_t, ulNotifiedValue, __VA_ARGS__) != 0)); \
  TICKPROF_DETAIL_THEN_TASK_NOTIFY_TAKE(__VA_ARGS__)
#define traceTASK_NOTIFY_WAIT(...)                                                             \
  TICKPROF_DETAIL_OWN_NOTIFICATION(TICKPROF_DETAIL_GOT(                                        \
      TICKPROF_DETAIL_OWN(uint8_t, ucNotifyState, __VA_ARGS__) == taskNOTIFICATION_RECEIVED)); \
  TICKPROF_DETAIL_THEN_TASK_NOTIFY_WAIT(__VA_ARGS__)

/* Bits that an interrupt sets are set by the timer task. */
#define traceEVENT_GROUP_DELETE(group) \
  tickprof_object_delete(group);       \
  TICKPROF_DETAIL_THEN_EVENT_GROUP_DELETE(group)
#define traceEVENT_GROUP_SET_BITS(group, bits)                     \
  TICKPROF_DETAIL_EVENT(group, EVENT_GROUP, TICKPROF_KERNEL_SEND); \
  TICKPROF_DETAIL_THEN_EVENT_GROUP_SET_BITS(group, bits)
#define traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits)                           \
  TICKPROF_DETAIL_EVENT(group, EVENT_GROUP, TICKPROF_DETAIL_SLEEP_ON(RECEIVE)); \
  TICKPROF_DETAIL_THEN_EVENT_GROUP_WAIT_BITS_BLOCK(group, bits)
#define traceEVENT_GROUP_WAIT_BITS_END(group, bits, timed_out)                  \
  TICKPROF_DETAIL_EVENT(group, EVENT_GROUP, TICKPROF_DETAIL_GOT(!(timed_out))); \
  TICKPROF_DETAIL_THEN_EVENT_GROUP_WAIT_BITS_END(group, bits, timed_out)
#define traceEVENT_GROUP_SYNC_BLOCK(group, set, bits)                           \
  TICKPROF_DETAIL_EVENT(group, EVENT_GROUP, TICKPROF_DETAIL_SLEEP_ON(RECEIVE)); \
  TICKPROF_DETAIL_THEN_EVENT_GROUP_SYNC_BLOCK(group, set, bits)
#define traceEVENT_GROUP_SYNC_END(group, set, bits, timed_out)                  \
  TICKPROF_DETAIL_EVENT(group, EVENT_GROUP, TICKPROF_DETAIL_GOT(!(timed_out))); \
  TICKPROF_DETAIL_THEN_EVENT_GROUP_SYNC_END(group, set, bits, timed_out)

/* A task that blocks here goes on to wait for a notification. */
#define TICKPROF_DETAIL_STREAM(stream, action) \
  TICKPROF_DETAIL_EVENT(                       \
      stream, STREAM,                          \
      (uint32_t)(action) | tickprof_freertos_level(prvBytesInBuffer(pxStreamBuffer)))
#define traceSTREAM_BUFFER_DELETE(stream) \
  tickprof_object_delete(stream);         \
  TICKPROF_DETAIL_THEN_STREAM_BUFFER_DELETE(stream)
#define traceSTREAM_BUFFER_SEND(stream, bytes)          \
  TICKPROF_DETAIL_STREAM(stream, TICKPROF_KERNEL_SEND); \
  TICKPROF_DETAIL_THEN_STREAM_BUFFER_SEND(stream, bytes)
#define traceSTREAM_BUFFER_SEND_FAILED(stream)                 \
  TICKPROF_DETAIL_STREAM(stream, TICKPROF_KERNEL_SEND_FAILED); \
  TICKPROF_DETAIL_THEN_STREAM_BUFFER_SEND_FAILED(stream)
#define traceSTREAM_BUFFER_RECEIVE(stream, bytes)          \
  TICKPROF_DETAIL_STREAM(stream, TICKPROF_KERNEL_RECEIVE); \
  TICKPROF_DETAIL_THEN_STREAM_BUFFER_RECEIVE(stream, bytes)
#define traceSTREAM_BUFFER_RECEIVE_FAILED(stream)                 \
  TICKPROF_DETAIL_STREAM(stream, TICKPROF_KERNEL_RECEIVE_FAILED); \
  TICKPROF_DETAIL_THEN_STREAM_BUFFER_RECEIVE_FAILED(stream)
#define traceSTREAM_BUFFER_SEND_FROM_ISR(stream, bytes)                                           \
  TICKPROF_DETAIL_STREAM(                                                                         \
      stream,                                                                                     \
      TICKPROF_DETAIL_IN_ISR((bytes) != 0 ? TICKPROF_KERNEL_SEND : TICKPROF_KERNEL_SEND_FAILED)); \
  TICKPROF_DETAIL_THEN_STREAM_BUFFER_SEND_FROM_ISR(stream, bytes)
#define traceSTREAM_BUFFER_RECEIVE_FROM_ISR(stream, bytes)                                   \
  TICKPROF_DETAIL_STREAM(stream, TICKPROF_DETAIL_IN_ISR(TICKPROF_DETAIL_GOT((bytes) != 0))); \
  TICKPROF_DETAIL_THEN_STREAM_BUFFER_RECEIVE_FROM_ISR(stream, bytes)
#define traceBLOCKING_ON_STREAM_BUFFER_SEND(stream)              \
  TICKPROF_DETAIL_STREAM(stream, TICKPROF_KERNEL_BLOCK_ON_SEND); \
  TICKPROF_DETAIL_THEN_BLOCKING_ON_STREAM_BUFFER_SEND(stream)
#define traceBLOCKING_ON_STREAM_BUFFER_RECEIVE(stream)              \
  TICKPROF_DETAIL_STREAM(stream, TICKPROF_KERNEL_BLOCK_ON_RECEIVE); \
  TICKPROF_DETAIL_THEN_BLOCKING_ON_STREAM_BUFFER_RECEIVE(stream)

/* Command 0 is the kernel's own, for a timer that it restarts. */
#define TICKPROF_DETAIL_TIMER_COMMAND(timer, command)                                   \
  do {                                                                                  \
    if ((command) == tmrCOMMAND_DELETE) {                                               \
      tickprof_object_delete(timer);                                                    \
    } else if ((command) == tmrCOMMAND_STOP || (command) == tmrCOMMAND_STOP_FROM_ISR) { \
      TICKPROF_DETAIL_EVENT(timer, TIMER, TICKPROF_KERNEL_STOP);                        \
    } else if ((command) != 0) {                                                        \
      TICKPROF_DETAIL_EVENT(timer, TIMER, TICKPROF_KERNEL_START);                       \
    }                                                                                   \
  } while (0)

/* The kernel tells of an expiry in three places, so a firmware's own macro for it stays alone.
 * Timers without their expiries would have wrong counts. */
#ifndef traceTIMER_EXPIRED
#define traceTIMER_EXPIRED(timer) TICKPROF_DETAIL_EVENT(timer, TIMER, TICKPROF_KERNEL_EXPIRE)
#define traceTIMER_CREATE(timer)                     \
  tickprof_object_name(timer, (timer)->pcTimerName); \
  TICKPROF_DETAIL_THEN_TIMER_CREATE(timer)
#define traceTIMER_COMMAND_RECEIVED(timer, command, value) \
  TICKPROF_DETAIL_TIMER_COMMAND(timer, command);           \
  TICKPROF_DETAIL_THEN_TIMER_COMMAND_RECEIVED(timer, command, value)
#else
#define TICKPROF_DETAIL_GROUP_LEFT
#define traceTIMER_CREATE(...) TICKPROF_DETAIL_THEN_TIMER_CREATE(__VA_ARGS__)
#define traceTIMER_COMMAND_RECEIVED(...) TICKPROF_DETAIL_THEN_TIMER_COMMAND_RECEIVED(__VA_ARGS__)
#endif

#endif /* TICKPROF_FREERTOS_CHAINED */
