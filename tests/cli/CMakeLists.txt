# Modules for LD_PRELOAD.
foreach(module failing_directory_sync two_address_resolver)
  add_library(${module} MODULE ${module}.cpp)
  target_compile_features(${module} PRIVATE cxx_std_23)
  set_target_properties(${module} PROPERTIES CXX_SCAN_FOR_MODULES OFF)
endforeach()

# Each test_*.py drives the real program, which it finds in $MINSALT. OCL_ICD_VENDORS names a
# directory with no driver, since PoCL is not built for the sanitizers; pocl.py overrides it.
file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM module)
  string(REPLACE test_ cli_ name ${module})
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "MINSALT=$<TARGET_FILE:minsalt_cli>;FAILING_DIRECTORY_SYNC=$<TARGET_FILE:failing_directory_sync>;TWO_ADDRESS_RESOLVER=$<TARGET_FILE:two_address_resolver>;MINSALT_SANITIZE=${MINSALT_SANITIZE};OCL_ICD_VENDORS=${CMAKE_CURRENT_SOURCE_DIR};XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/config;${test_environment}")
endforeach()
# It compiles many kernels on PoCL, so it starts first.
set_tests_properties(cli_vectors PROPERTIES COST 2000)
