# tickprof::runtime. Its sources are compiled as part of each executable that links it, which is the
# only way to get CPU flags that are set on that target alone. A library that links it gets the
# headers and the settings.

function(_tickprof_add_runtime)
  _tickprof_root(root)
  _tickprof_quote_glob(pattern "${root}")
  file(GLOB sources CONFIGURE_DEPENDS "${pattern}/runtime/src/*.cpp" "${pattern}/hal/src/*.cpp")
  set(unwind "${root}/hal/wrap/unwind.cpp")
  file(STRINGS "${root}/runtime/settings.txt" settings REGEX "^TICKPROF_")
  string(REGEX MATCHALL "(^|;)TICKPROF_[A-Z0-9_]+" settings "${settings}")
  list(FILTER settings INCLUDE REGEX .)

  set(executable "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
  set(wraps "$<BOOL:$<TARGET_PROPERTY:_TICKPROF_WRAPS>>")
  set(script "$<TARGET_PROPERTY:_TICKPROF_SCRIPT>")
  set(link_options "${script}" "$<${executable}:LINKER:--gc-sections>")
  foreach(name setjmp longjmp __cxa_begin_catch _Unwind_VRS_Set)
    list(APPEND link_options "$<${wraps}:LINKER:--wrap=${name}>")
  endforeach()

  set(malloc "$<FILTER:$<TARGET_PROPERTY:COMPILE_DEFINITIONS>,INCLUDE,^TICKPROF_MALLOC(=1)?$>")
  file(STRINGS "${root}/hal/wrap/malloc.txt" names)
  list(JOIN names ",--wrap=" names) # CMake gives such a property only once to a list of options.
  list(APPEND link_options "$<$<BOOL:${malloc}>:LINKER:--wrap=${names}>")

  # The property reads "|NAME|NAME" (see Definitions.cmake); the first "=" matches no setting.
  set(overridden "^(=$<GENEX_EVAL:$<TARGET_PROPERTY:_TICKPROF_OVERRIDDEN>>)=")
  set(definitions "$<FILTER:$<TARGET_PROPERTY:_TICKPROF_DEFINITIONS>,EXCLUDE,${overridden}>")

  add_library(tickprof::runtime INTERFACE IMPORTED GLOBAL)
  set_target_properties(tickprof::runtime PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${root}/runtime/include;${root}/hal/include"
    INTERFACE_COMPILE_DEFINITIONS "${definitions}"
    INTERFACE_SOURCES "$<${executable}:${sources}>;$<${wraps}:${unwind}>"
    INTERFACE_LINK_DEPENDS "${script}"
    INTERFACE_LINK_OPTIONS "${link_options}")
  set_property(GLOBAL PROPERTY _TICKPROF_SOURCES ${sources} ${unwind})
  set_property(GLOBAL PROPERTY _TICKPROF_SETTINGS ${settings})

  # Source properties belong to the directory of the target that compiles the source, and settings
  # may be made after find_package(), so both wait until the whole project has been read.
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _tickprof_prepare_project)
endfunction()

function(_tickprof_prepare_project)
  _tickprof_prepare_directory("${CMAKE_SOURCE_DIR}")
  get_property(executables GLOBAL PROPERTY _TICKPROF_EXECUTABLES)
  foreach(executable IN LISTS executables)
    _tickprof_take_from_libraries(${executable})
  endforeach()
  get_property(libraries GLOBAL PROPERTY _TICKPROF_COMPILED_LIBRARIES)
  foreach(target IN LISTS executables libraries)
    _tickprof_let_definitions_win(${target})
  endforeach()
endfunction()

# For what no compiler has a macro for. A flag may come from the directory, the target or a library.
function(_tickprof_compile_flags out target)
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  get_property(flags TARGET ${target} PROPERTY COMPILE_OPTIONS)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  foreach(name C_FLAGS CXX_FLAGS C_FLAGS_${type} CXX_FLAGS_${type})
    get_directory_property(more DIRECTORY "${directory}" DEFINITION CMAKE_${name})
    list(APPEND flags "${more}")
  endforeach()
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  foreach(library IN LISTS libraries)
    if(TARGET "${library}")
      get_property(more TARGET ${library} PROPERTY INTERFACE_COMPILE_OPTIONS)
      list(APPEND flags "${more}")
    endif()
  endforeach()
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

function(_tickprof_notice_execute_only target)
  _tickprof_compile_flags(flags ${target})
  get_property(is_set TARGET ${target} PROPERTY TICKPROF_EXECUTE_ONLY SET)
  if(NOT is_set AND "${flags}" MATCHES "-m(pure-code|execute-only)")
    set_property(TARGET ${target} PROPERTY TICKPROF_EXECUTE_ONLY 1)
  endif()
endfunction()

# Each setting comes from the target's own definitions, else its property, else the variable.
function(_tickprof_apply_settings target directory)
  get_property(settings GLOBAL PROPERTY _TICKPROF_SETTINGS)
  get_property(own TARGET ${target} PROPERTY COMPILE_DEFINITIONS)
  string(GENEX_STRIP "${own}" own) # _tickprof_let_definitions_win() sees to those.
  _tickprof_notice_execute_only(${target})
  foreach(name IN LISTS settings)
    get_property(value TARGET ${target} PROPERTY ${name})
    if("${value}" STREQUAL "")
      get_directory_property(value DIRECTORY "${directory}" DEFINITION ${name})
    endif()
    if("${value}" STREQUAL "" OR ";${own};" MATCHES ";${name}[=;]")
      continue()
    endif()
    string(TOUPPER "${value}" upper)
    if(upper MATCHES "^(ON|TRUE|YES)$")
      set(value 1)
    elseif(upper MATCHES "^(OFF|FALSE|NO)$")
      set(value 0)
    endif()
    set_property(TARGET ${target} APPEND PROPERTY _TICKPROF_DEFINITIONS "${name}=${value}")
  endforeach()
endfunction()

function(_tickprof_linker_script out directory)
  _tickprof_root(root)
  set(script "${root}/runtime/tickprof.ld")
  get_directory_property(section DIRECTORY "${directory}" DEFINITION TICKPROF_CODE_SECTION)
  if(section)
    file(READ "${script}" text)
    string(REPLACE "(.text)" "(${section})" text "${text}")
    set(script "${CMAKE_BINARY_DIR}/tickprof/code-in-${section}.ld")
    file(CONFIGURE OUTPUT "${script}" CONTENT "${text}")
  endif()
  set(${out} "${script}" PARENT_SCOPE)
endfunction()

function(_tickprof_prepare_directory directory)
  get_directory_property(children DIRECTORY "${directory}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    _tickprof_prepare_directory("${child}")
  endforeach()

  get_directory_property(targets DIRECTORY "${directory}" BUILDSYSTEM_TARGETS)
  set(executables "")
  foreach(target IN LISTS targets)
    _tickprof_apply_settings(${target} "${directory}")
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      list(APPEND executables ${target})
    elseif(type MATCHES "^(STATIC|OBJECT|SHARED|MODULE)_LIBRARY$")
      set_property(GLOBAL APPEND PROPERTY _TICKPROF_COMPILED_LIBRARIES ${target})
    endif()
  endforeach()
  set_property(GLOBAL APPEND PROPERTY _TICKPROF_EXECUTABLES ${executables})
  _tickprof_language(language "${directory}")
  if(NOT executables OR NOT language)
    return()
  endif()

  _tickprof_is_bare_metal_arm(wraps "${directory}" ${language})
  _tickprof_linker_script(script "${directory}")
  set_target_properties(${executables} PROPERTIES _TICKPROF_WRAPS ${wraps}
                                                  _TICKPROF_SCRIPT "${script}")

  # -w: the firmware's warning options are not for this code.
  set(options -x c++ -std=gnu++17 -Os -w -fno-lto -fno-exceptions -fno-rtti -fno-unwind-tables
              -fno-asynchronous-unwind-tables -ffunction-sections -fdata-sections)
  get_directory_property(id DIRECTORY "${directory}" DEFINITION CMAKE_${language}_COMPILER_ID)
  if(id STREQUAL "GNU")
    # GCC objects to options meant for C as it reads them; -Wp puts -w ahead of them.
    list(APPEND options -fno-instrument-functions -Wp,-w -Wno-error)
  else()
    list(APPEND options -mno-implicit-float) # See unit.h.
  endif()
  get_property(sources GLOBAL PROPERTY _TICKPROF_SOURCES)
  set_source_files_properties(${sources} DIRECTORY "${directory}" PROPERTIES
    LANGUAGE ${language} COMPILE_OPTIONS "${options}"
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
