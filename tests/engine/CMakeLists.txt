minsalt_add_test(engine LIBRARIES minsalt::engine TBB::tbb ${cryptopp} INTERNALS engine SOURCES
  chunk_sizer_test.cpp cores_test.cpp device_pool_test.cpp
  estimate_test.cpp find_first_test.cpp guest_test.cpp
  ordered_search_test.cpp range_scheduler_test.cpp search_test.cpp)

# A sanitizer's own run time has shut down by the end of this program.
if(NOT MINSALT_SANITIZE)
  add_executable(exit_while_searching exit_while_searching.cpp)
  minsalt_configure(exit_while_searching)
  target_link_libraries(exit_while_searching PRIVATE minsalt::engine)
  add_test(NAME exit_while_searching COMMAND exit_while_searching)
  add_test(NAME exit_while_searching_on_device COMMAND exit_while_searching opencl:0)
  set_property(TEST exit_while_searching_on_device PROPERTY ENVIRONMENT
               "POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache")
endif()

# ThreadSanitizer does not support new threads in a forked child.
if(NOT MINSALT_SANITIZE)
  add_executable(search_after_fork search_after_fork.cpp)
  minsalt_configure(search_after_fork)
  target_link_libraries(search_after_fork PRIVATE minsalt::engine)
  add_test(NAME search_after_fork COMMAND search_after_fork)
  set_property(TEST search_after_fork PROPERTY SKIP_RETURN_CODE 77)
endif()

# With our suppressions and annotations, ThreadSanitizer must still see a race in a user's code.
add_executable(planted_race planted_race.cpp)
minsalt_configure(planted_race)
target_link_libraries(planted_race PRIVATE minsalt::engine TBB::tbb)
if(MINSALT_SANITIZE STREQUAL "thread")
  add_test(NAME planted_race COMMAND planted_race)
  set_tests_properties(planted_race PROPERTIES ENVIRONMENT "${test_environment}"
                       PASS_REGULAR_EXPRESSION "data race.*planted_race.cpp")
endif()
