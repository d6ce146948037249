tickprof_add_test(account_test changed_code_test.cpp firmware_test.cpp handlers_test.cpp
                  logs_test.cpp prologues_test.cpp unseen_handlers_test.cpp
                  LIBRARIES tickprof_plugin_flags tickprof_decoder)
target_include_directories(account_test PRIVATE "${PROJECT_SOURCE_DIR}/runtime"
                                                "${PROJECT_SOURCE_DIR}/runtime/include")
add_dependencies(account_test tickprof_plugins)
