find_package(PkgConfig REQUIRED)
pkg_check_modules(cmark REQUIRED IMPORTED_TARGET libcmark)

tickprof_add_test(manual_test code_test.cpp commands_test.cpp page.cpp pitfalls_test.cpp
                  projects_test.cpp LIBRARIES PkgConfig::cmark tickprof_test_project)
add_dependencies(manual_test tickprof_plugins)
