tickprof_add_test(compat_test compat_test.cpp)
