minsalt_add_test(io_throttle
  SOURCES adaptive_control.cpp coroutines.cpp group.cpp hand_off.cpp io_arena.cpp limit.cpp
          nested_waits.cpp policies.cpp random_waits.cpp ranges.cpp throttle.cpp
  LIBRARIES minsalt::engine minsalt::io_throttle TBB::tbb INTERNALS io_throttle)

# Each case calls exit(), and so needs a process of its own.
add_executable(test_exit_in_task exit_in_task.cpp)
minsalt_configure(test_exit_in_task)
target_link_libraries(test_exit_in_task PRIVATE minsalt::io_throttle)
foreach(context blocking nested coroutine callback)
  add_test(NAME exit_in_task_${context} COMMAND test_exit_in_task ${context})
  set_tests_properties(exit_in_task_${context} PROPERTIES TIMEOUT 60 ENVIRONMENT "${test_environment}")
endforeach()

add_test(NAME adaptive_fetch COMMAND Python3::Interpreter -B -m unittest test_adaptive_fetch
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(adaptive_fetch PROPERTIES ENVIRONMENT
  "MINSALT=$<TARGET_FILE:minsalt_cli>;PYTHONPATH=${PROJECT_SOURCE_DIR}/bench;${test_environment}")
