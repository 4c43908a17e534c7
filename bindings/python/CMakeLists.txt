find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter Development.SABIModule)

# With the stable ABI, one wheel serves every CPython from 3.11 on.
Python3_add_library(minsalt_python MODULE USE_SABI 3.11 conversions.cpp module.cpp)
minsalt_link_binding(minsalt_python)
set(package "${PROJECT_BINARY_DIR}/python/minsalt")
set_target_properties(minsalt_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so
                      LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "$ORIGIN")

if(SKBUILD)
  install(TARGETS minsalt_python DESTINATION minsalt)
  # The wheel carries oneTBB, under the name that the module loads.
  file(GENERATE OUTPUT install_tbb.cmake CONTENT [[
    file(INSTALL "$<TARGET_FILE:TBB::tbb>" DESTINATION "${CMAKE_INSTALL_PREFIX}/minsalt"
         RENAME "$<TARGET_SONAME_FILE_NAME:TBB::tbb>")]])
  install(SCRIPT "${CMAKE_CURRENT_BINARY_DIR}/install_tbb.cmake")
  # The licences of the code that minsalt/NOTICE lists. Debian's copyright files only refer to the
  # text of the Apache License.
  function(minsalt_install_license source name)
    if(EXISTS "${source}")
      file(REAL_PATH "${source}" source)
      install(FILES "${source}" DESTINATION minsalt/licenses RENAME "${name}")
    else()
      message(WARNING "${source} does not exist, so the wheel will lack the licence ${name}")
    endif()
  endfunction()
  foreach(debian_package IN ITEMS libtbb-dev libcrypto++-dev libhwy-dev libxbyak-dev nlohmann-json3-dev)
    string(REGEX REPLACE "-dev$" "" name "${debian_package}")
    minsalt_install_license("/usr/share/doc/${debian_package}/copyright" "${name}")
  endforeach()
  minsalt_install_license(/usr/share/common-licenses/Apache-2.0 Apache-2.0)
else()
  # Makes the package importable from the build directory.
  file(MAKE_DIRECTORY "${package}")
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/minsalt" minsalt/*.py*)
  foreach(file IN LISTS files)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/minsalt/${file}" "${package}/${file}" SYMBOLIC)
  endforeach()
endif()
