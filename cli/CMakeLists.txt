find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# What each of our programs needs to be a command line.
add_library(minsalt_program STATIC
  interrupt.cpp option_values.cpp output_stream.cpp program.cpp terminal.cpp)
minsalt_configure(minsalt_program)
target_include_directories(minsalt_program PUBLIC .)
target_compile_definitions(minsalt_program PUBLIC MINSALT_VERSION="${PROJECT_VERSION}")
target_link_libraries(minsalt_program PUBLIC minsalt_posix minsalt::kernels
                      PRIVATE CLI11::CLI11 Threads::Threads)

# The commands that compute.
add_library(minsalt_commands STATIC
  hit_printer.cpp progress.cpp resume_hint.cpp run_arguments.cpp run_search.cpp
  user_profile.cpp
  commands/batch.cpp
  commands/commands.cpp
  commands/info.cpp
  commands/tune.cpp
  commands/verify.cpp)
minsalt_configure(minsalt_commands)
target_link_libraries(minsalt_commands PUBLIC minsalt_program minsalt::engine minsalt::formats
                      PRIVATE TBB::tbb nlohmann_json::nlohmann_json)

minsalt_add_program(minsalt_cli minsalt main.cpp)
target_link_libraries(minsalt_cli PRIVATE minsalt_commands)

add_subdirectory(fetch)
if(TARGET minsalt::mpi)
  minsalt_add_program(minsalt_mpi_cli minsalt-mpi mpi/main.cpp mpi/order.cpp)
  target_link_libraries(minsalt_mpi_cli PRIVATE minsalt_commands minsalt::mpi)
endif()
add_subdirectory(manual)
