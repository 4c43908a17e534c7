minsalt_add_benchmark(search LIBRARIES minsalt::formats TBB::tbb INTERNALS kernels SOURCES
  conditions.cpp find_first.cpp kernels.cpp latency.cpp scheduling.cpp unseen_jobs.cpp)
