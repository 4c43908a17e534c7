add_executable(minsalt_manual completion.cpp main.cpp man_page.cpp)
minsalt_configure(minsalt_manual)
set_target_properties(minsalt_manual PROPERTIES UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY .)
target_link_libraries(minsalt_manual PRIVATE minsalt_commands)

add_custom_command(OUTPUT minsalt.1 minsalt.bash COMMAND minsalt_manual minsalt.1 minsalt.bash
                   DEPENDS minsalt_manual)
add_custom_target(minsalt_manual_files ALL DEPENDS minsalt.1 minsalt.bash)
if(MINSALT_INSTALL)
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/minsalt.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/minsalt.bash" RENAME minsalt
          DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endif()
