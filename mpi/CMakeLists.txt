set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  return()
endif()

minsalt_add_library(mpi channel.cpp search.cpp)
target_link_libraries(minsalt_mpi PUBLIC minsalt::engine MPI::MPI_CXX PRIVATE Threads::Threads)
