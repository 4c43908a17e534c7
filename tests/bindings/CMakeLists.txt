if(TARGET minsalt_c)
  minsalt_add_test(c_api LIBRARIES minsalt::c SOURCES c_api_test.cpp)
endif()

if(TARGET minsalt_python)
  add_test(NAME python COMMAND Python3::Interpreter -B -m unittest
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(TEST python PROPERTY ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python"
               "POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl-cache")
endif()
