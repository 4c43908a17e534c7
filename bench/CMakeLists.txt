find_package(benchmark REQUIRED)

# minsalt_add_benchmark(NAME SOURCES file... LIBRARIES target... [INTERNALS directory...]) makes the
# program bench_NAME, as minsalt_add_test() makes a test.
function(minsalt_add_benchmark name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;INTERNALS")
  list(TRANSFORM arg_INTERNALS PREPEND "${PROJECT_SOURCE_DIR}/")
  add_executable(bench_${name} ${arg_SOURCES})
  minsalt_configure(bench_${name})
  set_target_properties(bench_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(bench_${name} PRIVATE
    "${PROJECT_SOURCE_DIR}/bench" "${PROJECT_SOURCE_DIR}/tests" ${arg_INTERNALS})
  target_link_libraries(bench_${name} PRIVATE benchmark::benchmark_main ${arg_LIBRARIES})
endfunction()

add_subdirectory(search)
add_subdirectory(gpu)
add_subdirectory(io_throttle)
add_subdirectory(mpi)
