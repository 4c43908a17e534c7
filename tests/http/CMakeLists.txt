minsalt_add_test(http SOURCES client.cpp protocol.cpp redirects.cpp retries.cpp
                 LIBRARIES minsalt::http TBB::tbb INTERNALS io_throttle)
set_property(TEST http APPEND PROPERTY ENVIRONMENT "no_proxy=*")

add_executable(send_requests send_requests.cpp)
minsalt_configure(send_requests)
target_link_libraries(send_requests PRIVATE minsalt::http)
add_test(NAME http2 COMMAND Python3::Interpreter -B -m unittest test_http2
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(http2 PROPERTIES ENVIRONMENT
  "SEND_REQUESTS=$<TARGET_FILE:send_requests>;PYTHONPATH=../cli;no_proxy=*;${test_environment}")
