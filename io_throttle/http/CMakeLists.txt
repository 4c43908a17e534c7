# A host that wants only the other libraries need not have curl.
if(MINSALT_PROGRAMS)
  set(needed REQUIRED)
endif()
find_package(CURL 7.88 ${needed})
if(NOT CURL_FOUND)
  return()
endif()

minsalt_add_library(http
  byte_range.cpp client.cpp connections.cpp headers.cpp redirect.cpp round_trip.cpp socket_set.cpp
  stream_log.cpp transfer.cpp url.cpp)
target_link_libraries(minsalt_http PUBLIC minsalt::io_throttle
                      PRIVATE CURL::libcurl $<BUILD_LOCAL_INTERFACE:minsalt_posix>)
set_target_properties(minsalt_http PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
