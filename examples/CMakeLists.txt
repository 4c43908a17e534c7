# A project of its own: cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 4.4)
project(minsalt_examples LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  find_package(minsalt 0.1 REQUIRED)
endif()

add_executable(proof_of_work proof_of_work.cpp)
target_link_libraries(proof_of_work PRIVATE minsalt::engine)

add_executable(own_predicate own_predicate.cpp)
target_link_libraries(own_predicate PRIVATE minsalt::engine)

add_executable(weak_server weak_server.cpp)
target_link_libraries(weak_server PRIVATE minsalt::io_throttle)

add_executable(solve_challenges solve_challenges.cpp)
target_link_libraries(solve_challenges PRIVATE minsalt::engine minsalt::http)
