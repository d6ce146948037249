# The parsers and what they feed, built once more with libFuzzer, ASan and UBSan.
set(decoder "${PROJECT_SOURCE_DIR}/decoder")
set(plugins "${PROJECT_SOURCE_DIR}/compiler-flags/plugins")
file(GLOB_RECURSE stages CONFIGURE_DEPENDS "${decoder}/base/*.cpp" "${decoder}/reader/*.cpp"
     "${decoder}/stacks/*.cpp")
set(analyses call_tree data_profile distribution kernel_objects profile sample_watch schedule)
list(TRANSFORM analyses REPLACE "(.+)" "${decoder}/analysis/\\1.cpp")
add_executable(tickprof_fuzzer fuzzer.cpp ${stages} ${analyses} "${plugins}/names.cpp"
                               "${plugins}/policy.cpp")
target_include_directories(tickprof_fuzzer PRIVATE "${plugins}")
target_link_libraries(tickprof_fuzzer PRIVATE tickprof_symbols ${TICKPROF_ZIP_LIBRARY})

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
# The seeds hold the magic numbers, and tracing each comparison would take most of the time.
target_compile_options(tickprof_fuzzer PRIVATE ${sanitizers} -fno-sanitize-coverage=trace-cmp -O1
                                               -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS)
target_link_options(tickprof_fuzzer PRIVATE ${sanitizers})
set(launcher env "LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}" "${CMAKE_CURRENT_SOURCE_DIR}/with-clang")
set_target_properties(tickprof_fuzzer PROPERTIES CXX_COMPILER_LAUNCHER "${launcher}"
                      CXX_LINKER_LAUNCHER "${launcher}" EXPORT_COMPILE_COMMANDS OFF)

file(STRINGS parsers.txt parsers)
foreach(parser IN LISTS parsers)
  add_test(NAME fuzz.${parser}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" "${PROJECT_BINARY_DIR}" ${parser} -seed=1
                   -runs=1000)
endforeach()
