#pragma once

#include <tickprof/trigger.h>

// What CALL_SITES does to a call.
#define FROM_ITS_SITE(function, call)                 \
  do {                                                \
    tickprof_call_enter(TICKPROF_FUNCTION(function)); \
    call;                                             \
    tickprof_call_exit(TICKPROF_FUNCTION(function));  \
  } while (0)
