/* An addition to the firmware's own linker script. Give it to the linker with a second -T, in any
   place, or as an input file before the libraries. */

/* The probes call the firmware's counter function if any object or library has one. The default
   never takes its name: a weak one would keep the linker from searching libraries, and GNU ld lets a
   PROVIDE that it has settled win over what it reads later. */
EXTERN(QueryAndResetPerformanceCounter)
PROVIDE(QueryAndResetPerformanceCounter_or_default = DEFINED(QueryAndResetPerformanceCounter)
          ? QueryAndResetPerformanceCounter : tickprof_default_counter);

/* The code whose hash identifies the firmware. If the linker finds no such section, set
   TICKPROF_CODE_SECTION in CMake or Make to the one that holds the code, or edit a copy of this. */
PROVIDE(tickprof_code_start = ADDR(.text));
PROVIDE(tickprof_code_end = ADDR(.text) + SIZEOF(.text));

/* Only `tickprof check` reads this, to name the counter, so --gc-sections would drop it. */
EXTERN(tickprof_counter_descriptor)
