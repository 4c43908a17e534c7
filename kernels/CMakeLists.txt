# Only Highway's headers are used: its shared library takes 5 ms to load.
find_path(MINSALT_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

minsalt_add_library(kernels
  hashes/hash_shape.cpp
  job/canonical_form.cpp job/checksum_case.cpp job/match_probability.cpp
  job/pattern.cpp job/pattern_file.cpp job/pattern_set.cpp
  job/condition.cpp job/digest.cpp job/job_options.cpp job/message_template.cpp job/salt_encoder.cpp
  job/hash_names.cpp job/parse.cpp job/reference.cpp job/stages.cpp job/valid_job.cpp
  options/options.cpp options/read_file.cpp options/text_encoding.cpp
  scan/backend.cpp layout/digit_table.cpp scan/kernel_cache.cpp layout/layout.cpp scan/scanner.cpp
  layout/prefilter.cpp scan/condition_kernel.cpp portable/row_interpreter.cpp
  prefilter/bit_tracer.cpp prefilter/condition_plan.cpp prefilter/condition_program.cpp
  portable/portable_kernel.cpp portable/sha_ni.cpp portable/stage_input.cpp portable/targets.cpp
  compiler/allocate_registers.cpp compiler/avoid_copies.cpp compiler/compiled_kernel.cpp
  compiler/cut.cpp compiler/fold_constants.cpp compiler/fuse_logic.cpp compiler/interleave.cpp
  compiler/interpreter.cpp compiler/lower.cpp compiler/pipeline.cpp compiler/plan.cpp
  compiler/program.cpp compiler/self_test.cpp compiler/reassociate.cpp compiler/remove_dead_code.cpp
  compiler/schedule.cpp compiler/split_linear.cpp compiler/split_stages.cpp compiler/step.cpp
  compiler/trace.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  find_package(xbyak REQUIRED)
  target_sources(minsalt_kernels PRIVATE x86/emitters.cpp)
  target_link_libraries(minsalt_kernels PRIVATE $<BUILD_LOCAL_INTERFACE:xbyak::xbyak>)
endif()
# The rounds must be unrolled. The other two optimizations undo the interleaving of the chains.
set_source_files_properties(portable/targets.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "$<$<NOT:$<CONFIG:Debug>>:-fpeel-loops;-fno-tree-ter;-fno-tree-reassoc>")
target_include_directories(minsalt_kernels SYSTEM PRIVATE "${MINSALT_HIGHWAY_INCLUDE_DIR}")
target_link_libraries(minsalt_kernels PRIVATE ${cryptopp})
add_subdirectory(gpu)
