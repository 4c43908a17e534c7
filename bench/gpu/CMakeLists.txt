minsalt_add_benchmark(gpu LIBRARIES minsalt::engine INTERNALS engine kernels SOURCES device_rates.cpp)
