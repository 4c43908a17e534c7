cmake_minimum_required(VERSION 4.4)
project(minsalt VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Least-salt search, fan-out and throttling on oneTBB")

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "minsalt needs GCC 16 or later, not "
                      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(MINSALT_PROGRAMS "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(MINSALT_CUDA "Use NVIDIA cards through CUDA, which has not yet run on a real one" OFF)
option(MINSALT_C_API "Build the shared library of the C API" ${PROJECT_IS_TOP_LEVEL})
option(MINSALT_PYTHON "Build the Python module, which pip does by itself" OFF)
option(MINSALT_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
if(PROJECT_IS_TOP_LEVEL)
  include(CMakeDependentOption)
  # The tests reach inside the libraries, where shared ones export nothing.
  cmake_dependent_option(BUILD_TESTING "Build the tests and benchmarks" ON
                         "NOT BUILD_SHARED_LIBS;MINSALT_PROGRAMS;MINSALT_INSTALL" OFF)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()
set(MINSALT_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

# The headers and templates that a library's files share take most of the time to compile.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

include(GNUInstallDirs)
include(cmake/targets.cmake)

find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(cryptopp REQUIRED IMPORTED_TARGET libcrypto++)

# Our own programs carry Crypto++, whose shared library takes 3 ms to load, and the C++ runtime,
# which is newer than Debian's. Users of our libraries link the shared ones.
set(cryptopp PkgConfig::cryptopp)
if(PROJECT_IS_TOP_LEVEL AND NOT BUILD_SHARED_LIBS AND NOT MINSALT_SANITIZE)
  find_library(MINSALT_STATIC_CRYPTOPP libcrypto++.a REQUIRED)
  set(cryptopp $<BUILD_INTERFACE:${MINSALT_STATIC_CRYPTOPP}> $<INSTALL_INTERFACE:PkgConfig::cryptopp>)
  add_link_options(-static-libstdc++)
  # std::format needs arithmetic routines that Debian 12's libgcc_s lacks. The unwinder stays shared.
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -lgcc")
endif()

add_subdirectory(posix)
add_subdirectory(kernels)
add_subdirectory(engine)
add_subdirectory(formats)
# The Python wheel needs neither, nor their dependencies.
if(NOT SKBUILD)
  add_subdirectory(io_throttle)
  add_subdirectory(mpi)
endif()
if(MINSALT_C_API OR MINSALT_PYTHON)
  add_subdirectory(bindings)
endif()
if(MINSALT_PROGRAMS)
  add_subdirectory(cli)
endif()
if(MINSALT_INSTALL)
  include(cmake/package.cmake)
  include(cmake/pkg_config.cmake)
  if(PROJECT_IS_TOP_LEVEL)
    include(cmake/cpack.cmake)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
  if(NOT MINSALT_SANITIZE)
    add_subdirectory(bench)
    # The tests build these against the installed package. Here they only reach the linter.
    add_subdirectory(examples EXCLUDE_FROM_ALL)
  endif()
endif()
