# Each format's real client judges our output for seeded random inputs.
add_test(NAME clients_install COMMAND npm ci --prefer-offline --no-audit --no-fund
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(clients_install PROPERTIES FIXTURES_SETUP npm_clients)

set(client_environment
    "MINSALT=$<TARGET_FILE:minsalt_cli>;PYTHONPATH=../cli;XDG_CONFIG_HOME=${CMAKE_CURRENT_BINARY_DIR}/config")
foreach(client IN ITEMS cast git hashcash nostr_tools)
  add_test(NAME clients_${client} COMMAND Python3::Interpreter -B -m unittest test_${client}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(clients_${client} PROPERTIES ENVIRONMENT "${client_environment}")
endforeach()
foreach(client IN ITEMS anvil viem)
  add_test(NAME clients_${client} COMMAND node --test ${client}.test.js
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(clients_${client} PROPERTIES ENVIRONMENT "${client_environment}")
endforeach()
set_tests_properties(clients_anvil clients_cast clients_nostr_tools clients_viem
                     PROPERTIES FIXTURES_REQUIRED npm_clients)
