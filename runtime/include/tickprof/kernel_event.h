/* What a kernel event says. These values stand in the log, so the decoder reads this file too. */
#pragma once

/* The parts of an operation: in one enum, since C++ does not let two be combined. */
enum {
  /* The low byte is the action. Here the object is a task. The last three carry its new priority in
     the upper 16 bits. */
  TICKPROF_KERNEL_WAIT = 1,
  TICKPROF_KERNEL_SET_PRIORITY = 2,
  TICKPROF_KERNEL_INHERIT = 3,
  TICKPROF_KERNEL_DISINHERIT = 4,

  /* The object is a queue, semaphore or mutex. To give is to send, and to take is to receive. */
  TICKPROF_KERNEL_SEND = 16,
  TICKPROF_KERNEL_RECEIVE = 17,
  TICKPROF_KERNEL_BLOCK_ON_SEND = 18,
  TICKPROF_KERNEL_BLOCK_ON_RECEIVE = 19,
  TICKPROF_KERNEL_SEND_FAILED = 20,
  TICKPROF_KERNEL_RECEIVE_FAILED = 21,
  TICKPROF_KERNEL_PEEK = 22,

  TICKPROF_KERNEL_ACTION_MASK = 0xFF,

  /* Added to the action on an object. */
  TICKPROF_KERNEL_QUEUE = 0x000,
  TICKPROF_KERNEL_SEMAPHORE = 0x100,
  TICKPROF_KERNEL_MUTEX = 0x200,
  TICKPROF_KERNEL_TYPE_MASK = 0xF00,

  TICKPROF_KERNEL_FROM_INTERRUPT = 0x1000
};

enum { TICKPROF_KERNEL_PRIORITY_SHIFT = 16 };

/* Flags of a task. */
enum { TICKPROF_TASK_IDLE = 1 };
