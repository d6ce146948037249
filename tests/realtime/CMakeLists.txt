tickprof_add_test(realtime_test contexts_test.cpp budget_test.cpp doubts_test.cpp edges_test.cpp
                  freertos_test.cpp kernel_test.cpp merger_test.cpp names_test.cpp
                  LIBRARIES tickprof_decoder)
