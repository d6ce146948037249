tickprof_add_test(realtime_test contexts_test.cpp budget_test.cpp edges_test.cpp merger_test.cpp
                  LIBRARIES tickprof_decoder)
