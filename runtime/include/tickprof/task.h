/* What a kernel tells tickprof about its tasks. docs/rtos.md is the manual.
 *
 * A task or object is any address that stays its own while it lives, such as that of its control
 * block. All of these may be called from any context, and before the recording starts. */
#pragma once

#include <tickprof/kernel_event.h>
#include <tickprof/tickprof.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `name` is copied, and may be null. `flags` is 0 or TICKPROF_TASK_IDLE. With several cores, the
 * kernel's lock must keep two of them from creating, naming or deleting at the same moment. */
void tickprof_task_create(const void* task, const char* name, uint32_t priority, uint32_t flags);
void tickprof_task_name(const void* task, const char* name);
void tickprof_task_delete(const void* task);

/* The task can run now. */
void tickprof_task_ready(const void* task);

/* The task can go on no longer. For the running task, call it before the switch: one that is
 * switched out without this counts as preempted. It may also name a task that is not running, as
 * when another suspends it. */
void tickprof_task_wait(const void* task);

/* From now on, code outside interrupts on this core belongs to `task`. */
void tickprof_task_switch(const void* task);

/* For queues, semaphores and mutexes. `operation` is made of the values in kernel_event.h. */
void tickprof_object_name(const void* object, const char* name);
void tickprof_object_delete(const void* object);
void tickprof_kernel_event(const void* object, uint32_t operation);

/* Not for the firmware to use. tickprof_start() follows this pointer if any file includes this
 * header, so that it keeps room for names even if the first task is created later. */
void tickprof_follow_tasks(void);
#ifndef TICKPROF_TASK_DECLARATIONS_ONLY
#ifdef __cplusplus
#define TICKPROF_SHARED_CONSTANT extern __attribute__((weak))
#else
#define TICKPROF_SHARED_CONSTANT __attribute__((weak))
#endif
extern void (*const tickprof_before_start)(void);
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
TICKPROF_SHARED_CONSTANT void (*const tickprof_before_start)(void) = tickprof_follow_tasks;
#endif

#ifdef __cplusplus
}
#endif
