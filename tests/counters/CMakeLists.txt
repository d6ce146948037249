tickprof_add_test(counters_test accuracy_test.cpp chips_test.cpp example_figures_test.cpp host_test.cpp
                  overflow_cost_test.cpp ports_test.cpp stopwatch_test.cpp warnings_test.cpp)
