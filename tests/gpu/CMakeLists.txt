minsalt_add_test(gpu LIBRARIES minsalt::engine minsalt_posix INTERNALS kernels engine SOURCES
  caching_device_test.cpp device_list_test.cpp fault_test.cpp gpu_kernel_test.cpp
  gpu_condition_test.cpp gpu_scanner_test.cpp oclgrind_test.cpp ptxas_test.cpp)
# Two PoCL devices, with a kernel cache in the build directory.
set_property(TEST gpu APPEND PROPERTY ENVIRONMENT
  "POCL_DEVICES=pthread pthread" "POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache")

# With this library's directory in LD_LIBRARY_PATH, any program finds a GPU "cuda:0".
add_library(minsalt_simulated_cuda SHARED simulated_cuda/driver.cpp simulated_cuda/ptx_interpreter.cpp)
minsalt_configure(minsalt_simulated_cuda)
set_target_properties(minsalt_simulated_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
# The interpreter checks its own accesses, and is over ten times slower under a sanitizer.
target_compile_options(minsalt_simulated_cuda PRIVATE -fno-sanitize=all -O2)
add_dependencies(test_gpu minsalt_simulated_cuda)
if(MINSALT_CUDA)
  add_test(NAME gpu_simulated_cuda COMMAND test_gpu)
  set_property(TEST gpu_simulated_cuda PROPERTY ENVIRONMENT ${test_environment}
    "LD_LIBRARY_PATH=$<TARGET_FILE_DIR:minsalt_simulated_cuda>" OCL_ICD_VENDORS=/nonexistent
    MINSALT_CAMPAIGN=3)
endif()

# No sanitizer changes generated code or the order of exit handlers.
if(NOT MINSALT_SANITIZE)
  add_executable(test_gpu_exit exit_test.cpp)
  minsalt_configure(test_gpu_exit)
  target_include_directories(test_gpu_exit PRIVATE .. "${PROJECT_SOURCE_DIR}/engine")
  target_link_libraries(test_gpu_exit PRIVATE minsalt::engine)
  add_test(NAME gpu_exit COMMAND test_gpu_exit)

  # Oclgrind is the only platform here. It cannot interpret all that LLVM's optimizer emits.
  find_library(MINSALT_OCLGRIND_ICD oclgrind-rt-icd PATH_SUFFIXES oclgrind REQUIRED)
  add_test(NAME gpu_oclgrind COMMAND test_gpu --test-suite=oclgrind --no-skip --minimal)
  set_property(TEST gpu_oclgrind PROPERTY ENVIRONMENT
    "OCL_ICD_VENDORS=${MINSALT_OCLGRIND_ICD}" OCLGRIND_BUILD_OPTIONS=-cl-opt-disable
    OCLGRIND_CHECK_API=1 OCLGRIND_DATA_RACES=1 OCLGRIND_UNINITIALIZED=1 OCLGRIND_MAX_WGSIZE=4)
  # Oclgrind reports a fault only on the standard error, and a test that passes prints nothing.
  set_property(TEST gpu_oclgrind PROPERTY FAIL_REGULAR_EXPRESSION "[A-Za-z]")

  find_program(MINSALT_PTXAS ptxas PATHS /usr/local/cuda/bin "${PROJECT_SOURCE_DIR}/build/ptxas/bin")
  add_test(NAME gpu_ptxas COMMAND test_gpu --test-suite=ptxas --no-skip)
  set_tests_properties(gpu_ptxas PROPERTIES ENVIRONMENT "MINSALT_PTXAS=${MINSALT_PTXAS}"
                       DISABLED $<NOT:$<BOOL:${MINSALT_PTXAS}>>)
endif()
