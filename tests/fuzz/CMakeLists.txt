# The parsers and the stacks, built once more with libFuzzer, ASan and UBSan. The linker takes
# whatever else is needed from the ordinary library.
set(decoder "${PROJECT_SOURCE_DIR}/decoder")
file(GLOB_RECURSE stages CONFIGURE_DEPENDS "${decoder}/reader/*.cpp" "${decoder}/stacks/*.cpp"
     "${PROJECT_SOURCE_DIR}/compiler-flags/rules/*.cpp")
foreach(reader IN ITEMS patch/thumb patch/program patch/proofs patch/sites patch/choice patch/flash
                        analysis/printf analysis/limits analysis/event_pattern analysis/report_file
                        base/quantity input/gdb_client symbols/operation symbols/patches
                        symbols/source_marks tune/plan)
  list(APPEND stages "${decoder}/${reader}.cpp")
endforeach()
add_executable(tickprof_fuzzer fuzzer.cpp parsers.cpp platform_text.cpp ${stages})
find_package(PkgConfig REQUIRED)
pkg_check_modules(TICKPROF_PYTHON REQUIRED IMPORTED_TARGET python3-embed)
target_link_libraries(tickprof_fuzzer PRIVATE tickprof_decoder PkgConfig::TICKPROF_PYTHON)

set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
# The seeds hold the magic numbers, and tracing each comparison would take most of the time.
target_compile_options(tickprof_fuzzer PRIVATE ${sanitizers} -fno-sanitize-coverage=trace-cmp -O1
                                               -gline-tables-only -UNDEBUG -D_GLIBCXX_ASSERTIONS)
target_link_options(tickprof_fuzzer PRIVATE ${sanitizers})
set(launcher env "LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}" "${CMAKE_CURRENT_SOURCE_DIR}/with-clang")
set_target_properties(tickprof_fuzzer PROPERTIES CXX_COMPILER_LAUNCHER "${launcher}"
                      CXX_LINKER_LAUNCHER "${launcher}" EXPORT_COMPILE_COMMANDS OFF)

file(STRINGS parsers.txt parsers)
# Each run is the same: the corpus is not read again by the clock, and leaks are sought at the end.
foreach(parser IN LISTS parsers)
  add_test(NAME fuzz.${parser}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run" "${PROJECT_BINARY_DIR}" ${parser} -seed=1
                   -runs=400 -reload=0 -detect_leaks=0)
endforeach()
