target_sources(minsalt_kernels PRIVATE
  assign_multiplier.cpp gpu_kernel.cpp gpu_plan.cpp gpu_tables.cpp opencl_generator.cpp
  ptx_generator.cpp split_words.cpp)
