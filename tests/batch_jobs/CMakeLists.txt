minsalt_add_test(batch_jobs
  SOURCES batch_reader_test.cpp batch_test.cpp checkpoint_test.cpp profile_test.cpp tune_test.cpp
  LIBRARIES minsalt::engine INTERNALS engine)

if(TARGET minsalt::mpi)
  minsalt_add_test(mpi SOURCES mpi_test.cpp LIBRARIES minsalt::mpi)
  set_target_properties(test_mpi PROPERTIES TEST_LAUNCHER
    "${Python3_EXECUTABLE};-B;${PROJECT_SOURCE_DIR}/tests/cli/local_mpi.py;-n;3")
endif()
