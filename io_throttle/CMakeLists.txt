find_path(MINSALT_ASIO_INCLUDE_DIR asio.hpp REQUIRED)

minsalt_add_library(io_throttle
  adaptive_control.cpp adaptive_limit.cpp adaptive_rate.cpp
  admission.cpp allocation.cpp awaiters.cpp blocking_wait.cpp clock.cpp
  event_loop.cpp fair_queue.cpp group.cpp hand_off.cpp io_arena.cpp io_threads.cpp
  overload_detector.cpp retry.cpp scheduler.cpp statistics.cpp task_context.cpp task_errors.cpp
  throttle.cpp wait_graph.cpp waits.cpp)
target_include_directories(minsalt_io_throttle SYSTEM PRIVATE "${MINSALT_ASIO_INCLUDE_DIR}")
# Asio's fences are for handlers that move between threads. Ours all run on one.
target_compile_definitions(minsalt_io_throttle PRIVATE ASIO_DISABLE_FENCED_BLOCK)
target_link_libraries(minsalt_io_throttle PRIVATE TBB::tbb Threads::Threads)
# The files are small, and the headers that they share take most of the time to compile.
set_target_properties(minsalt_io_throttle PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(event_loop.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_subdirectory(http)
