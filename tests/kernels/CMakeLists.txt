minsalt_add_test(kernels LIBRARIES minsalt::kernels INTERNALS kernels SOURCES
  backend_test.cpp condition_test.cpp job_test.cpp scanner_test.cpp stages_test.cpp
  condition_program_test.cpp pattern_test.cpp
  compiler/allocate_registers_test.cpp compiler/avoid_copies_test.cpp compiler/cut_test.cpp
  compiler/fold_constants_test.cpp compiler/fuse_logic_test.cpp compiler/interleave_test.cpp
  compiler/lower_test.cpp compiler/plan_test.cpp compiler/self_test_test.cpp
  compiler/reassociate_test.cpp compiler/remove_dead_code_test.cpp compiler/schedule_test.cpp
  compiler/split_linear_test.cpp compiler/split_stages_test.cpp compiler/trace_test.cpp)
