add_library(tickprof_accuracy STATIC accuracy.cpp call_truth.cpp)
target_link_libraries(tickprof_accuracy PUBLIC tickprof_plugin_flags)
target_compile_options(tickprof_accuracy PRIVATE -O1)

tickprof_add_test(tuning_test check_test.cpp tune_test.cpp LIBRARIES tickprof_accuracy tickprof_decoder)
