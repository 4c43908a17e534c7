# Takes minsalt in through FetchContent, builds its examples, and checks that it is a quiet guest.
cmake_minimum_required(VERSION 4.4)
project(host LANGUAGES CXX)
option(BUILD_TESTING "The host's own tests" ON)

include(FetchContent)
FetchContent_Declare(minsalt GIT_REPOSITORY "${REPOSITORY}" GIT_TAG "${COMMIT}")
FetchContent_MakeAvailable(minsalt)
add_subdirectory("${minsalt_SOURCE_DIR}/examples" examples)

set(private test_engine bench_search TBB::tbb PkgConfig::cryptopp)
if(NOT MINSALT_PROGRAMS)
  list(APPEND private minsalt_cli)
endif()
foreach(target IN LISTS private)
  if(TARGET ${target})
    message(FATAL_ERROR "the host can see ${target}")
  endif()
endforeach()
