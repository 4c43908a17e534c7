find_package(nlohmann_json REQUIRED)

add_library(minsalt_fetch_command STATIC fetch_command.cpp)
minsalt_configure(minsalt_fetch_command)
target_include_directories(minsalt_fetch_command PUBLIC ..)
target_link_libraries(minsalt_fetch_command PUBLIC minsalt::kernels)

add_library(minsalt_fetch_run STATIC
  file_name.cpp journal.cpp limit_file.cpp name_allocator.cpp output_directory.cpp
  partial_file.cpp progress_line.cpp request_headers.cpp row.cpp run.cpp settings.cpp url_list.cpp)
minsalt_configure(minsalt_fetch_run)
set_target_properties(minsalt_fetch_run PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(minsalt_fetch_run PUBLIC
  minsalt_fetch_command minsalt_program minsalt::http ${cryptopp} nlohmann_json::nlohmann_json)

minsalt_add_program(minsalt_fetch minsalt-fetch main.cpp)
target_link_libraries(minsalt_fetch PRIVATE minsalt_fetch_run)

target_link_libraries(minsalt_commands PRIVATE minsalt_fetch_command)
