# A project of its own, for any C compiler: cmake -S examples/c -B build/c -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 4.4)
project(minsalt_c_example LANGUAGES C)

find_package(minsalt 0.1 REQUIRED COMPONENTS c)

add_executable(search_with_progress search_with_progress.c)
target_link_libraries(search_with_progress PRIVATE minsalt::c)
