minsalt_add_test(soak SOURCES soak_test.cpp LIBRARIES minsalt::engine minsalt::http TBB::tbb)
set_property(TEST soak APPEND PROPERTY ENVIRONMENT "no_proxy=*")
