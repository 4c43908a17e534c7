find_package(doctest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(minsalt_test_main OBJECT main.cpp)
minsalt_configure(minsalt_test_main)
target_link_libraries(minsalt_test_main PUBLIC doctest::doctest PRIVATE TBB::tbb)
target_compile_definitions(minsalt_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

set(test_environment "TSAN_OPTIONS=halt_on_error=1 atexit_sleep_ms=0 suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tsan.supp"
                     "LSAN_OPTIONS=print_suppressions=0 suppressions=${CMAKE_CURRENT_SOURCE_DIR}/lsan.supp")

# minsalt_add_test(NAME SOURCES file... LIBRARIES target... [INTERNALS directory...]) makes the
# doctest program test_NAME, which may include the private headers of the INTERNALS directories.
# Its files compile as one unit, since the headers that they share take most of the time.
function(minsalt_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;INTERNALS")
  list(TRANSFORM arg_INTERNALS PREPEND "${PROJECT_SOURCE_DIR}/")
  add_executable(test_${name} ${arg_SOURCES})
  minsalt_configure(test_${name})
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(test_${name} PRIVATE -Og)
  target_include_directories(test_${name} PRIVATE "${PROJECT_SOURCE_DIR}/tests" ${arg_INTERNALS})
  target_link_libraries(test_${name} PRIVATE minsalt_test_main ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}")
endfunction()

add_subdirectory(kernels)
add_subdirectory(engine)
add_subdirectory(gpu)
add_subdirectory(io_throttle)
add_subdirectory(http)
add_subdirectory(cli)
add_subdirectory(formats)
add_subdirectory(bindings)
if(NOT MINSALT_SANITIZE)
  add_subdirectory(clients)
  add_subdirectory(package)
endif()
add_subdirectory(batch_jobs)
add_subdirectory(soak)
add_subdirectory(fuzz)
