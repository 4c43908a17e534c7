find_package(nlohmann_json REQUIRED)
find_path(MINSALT_CSV_INCLUDE_DIR csv.h REQUIRED)

minsalt_add_library(engine
  cores.cpp estimate.cpp exit_guard.cpp format.cpp result_json.cpp run.cpp run_options.cpp
  scheduling/arena.cpp scheduling/ordered_search.cpp
  workloads/generic_search.cpp workloads/hash_search.cpp
  batch/batch.cpp batch/batch_reader.cpp batch/csv_record.cpp batch/csv_table.cpp
  batch/result_file.cpp batch/row_builder.cpp batch/row_json.cpp batch/row_search.cpp
  batch/batch_options.cpp batch/row_scheduler.cpp batch/row_schema.cpp
  checkpoint/checkpoint_file.cpp checkpoint/checkpoint_format.cpp checkpoint/fingerprint.cpp
  tuning/device_trial.cpp
  tuning/profile.cpp tuning/report.cpp tuning/setting.cpp tuning/trials.cpp tuning/tune.cpp)
# arena.cpp says why.
set_source_files_properties(scheduling/arena.cpp PROPERTIES
  COMPILE_OPTIONS "-fno-sanitize=thread;-O2" SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(minsalt_engine PUBLIC minsalt::kernels
                      PRIVATE TBB::tbb ${cryptopp} csv Threads::Threads $<BUILD_LOCAL_INTERFACE:minsalt_posix>
                              $<BUILD_LOCAL_INTERFACE:nlohmann_json::nlohmann_json>)
add_subdirectory(gpu)

# The batch reader is a unit of its own, so that the bindings, which do not call it, need no libcsv.
set_target_properties(minsalt_engine PROPERTIES UNITY_BUILD_MODE GROUP)
get_target_property(sources minsalt_engine SOURCES)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP search)
set_source_files_properties(batch/batch_reader.cpp batch/csv_record.cpp batch/csv_table.cpp
                            PROPERTIES UNITY_GROUP batch_reader)
