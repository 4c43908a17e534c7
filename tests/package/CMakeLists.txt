# The product as a stranger gets it: installed, packed, linked, and used as the docs say.
set(prefix "${CMAKE_CURRENT_BINARY_DIR}/prefix")
add_test(NAME package_install COMMAND ${CMAKE_COMMAND} --install "${PROJECT_BINARY_DIR}" --prefix "${prefix}")
set_tests_properties(package_install PROPERTIES FIXTURES_SETUP installed)

foreach(module IN ITEMS archives bindings components consumers docs)
  add_test(NAME package_${module} COMMAND Python3::Interpreter -B -m unittest test_${module}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(package_${module} PROPERTIES FIXTURES_REQUIRED installed TIMEOUT 900 ENVIRONMENT
    "BUILD=${PROJECT_BINARY_DIR};PREFIX=${prefix};CXX=${CMAKE_CXX_COMPILER};XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/config")
endforeach()
set_tests_properties(package_bindings package_consumers PROPERTIES COST 1000)
