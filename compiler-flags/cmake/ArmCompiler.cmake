# Arm Compiler 6, which CMake calls ARMClang. It takes no plugin, and its linker, armlink, takes
# neither the options nor the scripts of GNU ld. So it gets the prebuilt runtime and probes after
# linking, and no option at all: armlink drops unused sections of its own accord.

# Turns tickprof::runtime from sources into a library.
function(_tickprof_use_prebuilt_runtime)
  set_target_properties(tickprof::runtime PROPERTIES
    INTERFACE_SOURCES "" INTERFACE_LINK_DEPENDS "" INTERFACE_LINK_OPTIONS ""
    INTERFACE_LINK_LIBRARIES "$<TARGET_PROPERTY:_TICKPROF_LIBRARY>" _TICKPROF_IS_PREBUILT TRUE)
  _tickprof_at_the_end(_tickprof_choose_libraries)
endfunction()

# Reads and sets the arg_* variables of tickprof_instrument().
function(_tickprof_suit_prebuilt_runtime target)
  get_target_property(is_prebuilt tickprof::runtime _TICKPROF_IS_PREBUILT)
  if(is_prebuilt AND (arg_EVERY_CALL OR arg_AFTER_INLINING))
    message(FATAL_ERROR "tickprof_instrument(${target}): Arm Compiler gets its probes after linking. "
                        "Leave out EVERY_CALL and AFTER_INLINING; MIN_SIZE 0 times every call.")
  elseif(is_prebuilt)
    set(arg_AFTER_LINKING TRUE PARENT_SCOPE)
  endif()
endfunction()

# The folder of lib/ that suits the core, or "" if nothing names a Cortex-M.
function(_tickprof_profile_of out executable)
  get_property(directory TARGET ${executable} PROPERTY SOURCE_DIR)
  get_property(targets TARGET ${executable} PROPERTY _TICKPROF_MADE_OF)
  get_property(flags TARGET ${executable} PROPERTY COMPILE_OPTIONS)
  foreach(target IN LISTS targets)
    get_property(more TARGET ${target} PROPERTY INTERFACE_COMPILE_OPTIONS)
    list(APPEND flags ${more})
  endforeach()
  foreach(name C_FLAGS CXX_FLAGS SYSTEM_PROCESSOR SYSTEM_ARCH)
    get_directory_property(more DIRECTORY "${directory}" DEFINITION CMAKE_${name})
    list(APPEND flags "=${more}")
  endforeach()
  string(TOLOWER "${flags}" flags)
  string(REGEX MATCH "=(cortex-m[0-9]+|armv[0-9.]+e?-m(\\.base|\\.main)?)" core "${flags}")
  set(core "${CMAKE_MATCH_1}")
  foreach(row "armv6-m:0|1" "armv8-m.base:23" "armv7-m:3" "armv7e-m:4|7" "armv8-m.main:33|35"
              "armv8.1-m.main:52|55|85")
    string(REGEX REPLACE "(.*):(.*)" "^cortex-m(\\2)$;\\1" row "${row}")
    list(GET row 0 cores)
    list(GET row 1 profile)
    if(core MATCHES "${cores}" OR core STREQUAL profile)
      set(${out} ${profile} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${out} "" PARENT_SCOPE)
endfunction()

# armlink takes a function from the first library that has it, so the default counter must go last.
# CMake puts it there if every library depends on it.
function(_tickprof_link_default_counter executable archive)
  set_property(TARGET ${executable} PROPERTY _TICKPROF_DEFAULT_COUNTER "${archive}")
  list(REMOVE_ITEM ARGN ${executable})
  foreach(library IN LISTS ARGN)
    get_property(original TARGET ${library} PROPERTY ALIASED_TARGET)
    if(original)
      set(library ${original})
    endif()
    set_property(TARGET ${library} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
                 "$<TARGET_PROPERTY:_TICKPROF_DEFAULT_COUNTER>")
  endforeach()
endfunction()

function(_tickprof_choose_libraries)
  _tickprof_root(root)
  get_property(executables GLOBAL PROPERTY _TICKPROF_EXECUTABLES)
  foreach(executable IN LISTS executables)
    get_property(targets TARGET ${executable} PROPERTY _TICKPROF_MADE_OF)
    if(NOT "tickprof::runtime" IN_LIST targets)
      continue()
    endif()
    _tickprof_profile_of(profile ${executable})
    set(folder "${root}/lib/${profile}/iar-keil")
    set(library "${folder}/libtickprof.a")
    get_property(settings TARGET ${executable} PROPERTY _TICKPROF_DEFINITIONS)
    list(FILTER settings EXCLUDE REGEX "^TICKPROF_PROBES=")
    if(NOT profile)
      set(fault "needs a Cortex-M. Name the core with -mcpu or in CMAKE_SYSTEM_PROCESSOR")
    elseif(settings)
      set(fault "has the default settings, so ${settings} would do nothing. Leave it out; \
QueryAndResetPerformanceCounter() gives another counter")
    elseif(NOT EXISTS "${library}")
      set(fault "should be at ${library}. Use an installed tickprof: a checkout has none")
    else()
      set_property(TARGET ${executable} PROPERTY _TICKPROF_LIBRARY "${library}")
      _tickprof_link_default_counter(${executable} "${folder}/for_cmake.a" ${targets})
      continue()
    endif()
    message(FATAL_ERROR "tickprof: with Arm Compiler, ${executable} gets a prebuilt runtime, which "
                        "${fault}.")
  endforeach()
endfunction()
