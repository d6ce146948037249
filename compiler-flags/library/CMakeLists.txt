# The runtime as a library, for compilers that cannot build it: see docs/build-integration.md.

find_program(TICKPROF_ARM_GCC arm-none-eabi-gcc)
find_program(TICKPROF_ARM_AR arm-none-eabi-ar)
find_program(TICKPROF_ARM_OBJCOPY arm-none-eabi-objcopy)
if(NOT TICKPROF_ARM_GCC OR NOT TICKPROF_ARM_AR OR NOT TICKPROF_ARM_OBJCOPY)
  message(STATUS "arm-none-eabi-gcc was not found, so there will be no runtime for IAR and Keil")
  return()
endif()

set(root "${PROJECT_SOURCE_DIR}")
file(GLOB sources CONFIGURE_DEPENDS ../../runtime/src/*.cpp ../../hal/src/*.cpp)
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ../../runtime/* ../../hal/* *.h *.cpp)
set(folder "${CMAKE_CURRENT_BINARY_DIR}/lib")
file(MAKE_DIRECTORY "${folder}")
set(query QueryAndResetPerformanceCounter)

# The runtime has code for only two instruction sets, so later profiles share the first one's build.
foreach(profiles "armv6-m;armv8-m.base" "armv7-m;armv7e-m;armv8-m.main;armv8.1-m.main")
  list(GET profiles 0 first)
  string(REPLACE "6-m" "6s-m" architecture ${first})
  # -fno-jump-tables: in Thumb-1 they need helpers that only GCC's library has.
  # -fno-short-enums: the one enum in a struct is followed by padding, so a word suits both sizes.
  set(compile COMMAND "${TICKPROF_ARM_GCC}" -march=${architecture} -mthumb -std=gnu++17 -Os
      -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections -fno-jump-tables -fno-short-enums
      -DTICKPROF_PROBES=4 "-I${root}/runtime/include" "-I${root}/hal/include"
      -include "${CMAKE_CURRENT_SOURCE_DIR}/attributes.h" -c)
  set(commands COMMAND "${CMAKE_COMMAND}" -E rm -rf made
               COMMAND "${CMAKE_COMMAND}" -E make_directory made/iar-keil)
  set(objects "")
  foreach(source IN LISTS sources)
    get_filename_component(name "${source}" NAME_WE)
    list(APPEND objects tickprof_${name}.o)
    list(APPEND commands ${compile} "${source}" -o tickprof_${name}.o)
  endforeach()
  list(APPEND commands COMMAND "${TICKPROF_ARM_AR}" rcsD made/libtickprof.a ${objects})

  # Their linkers cannot read tickprof.ld, so the probes call the function by its own name.
  list(APPEND commands
       COMMAND "${TICKPROF_ARM_OBJCOPY}" -D --strip-symbol=${query} made/libtickprof.a
               made/iar-keil/libtickprof.a
       COMMAND "${TICKPROF_ARM_OBJCOPY}" -D --redefine-sym=${query}_or_default=${query}
               --weaken-symbol=tickprof_default_counter made/iar-keil/libtickprof.a
       ${compile} "${CMAKE_CURRENT_SOURCE_DIR}/default_counter.cpp" -o made/iar-keil/default_counter.o
       COMMAND "${TICKPROF_ARM_AR}" rcsD made/iar-keil/for_cmake.a made/iar-keil/default_counter.o)

  set(copies "")
  foreach(profile IN LISTS profiles)
    list(APPEND copies "${folder}/${profile}/libtickprof.a")
    list(APPEND commands COMMAND "${CMAKE_COMMAND}" -E copy_directory made "${folder}/${profile}")
  endforeach()
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${first}")
  add_custom_command(OUTPUT ${copies} DEPENDS ${inputs} VERBATIM ${commands}
                     WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${first}"
                     COMMENT "Building the runtime for ${first}")
  list(APPEND libraries ${copies})
endforeach()
add_custom_target(tickprof_runtimes ALL DEPENDS ${libraries})
install(DIRECTORY "${folder}" DESTINATION ${destination})
