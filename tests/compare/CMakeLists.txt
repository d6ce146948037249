tickprof_add_test(compare_test diff_test.cpp manual_test.cpp LIBRARIES tickprof_common)
