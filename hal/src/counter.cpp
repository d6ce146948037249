// What a build compiles of hal/counters/.

#include <tickprof/detail/unit.h>

#include "../counters/common/overflows.cpp"
#include "../counters/query.cpp"
#include "../counters/stand_in.cpp"
#include "../counters/systick.cpp"
