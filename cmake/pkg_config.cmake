# A relocatable minsalt-NAME.pc for each library.

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}"
           OUTPUT_VARIABLE include_from_lib)

# `hidden` is what only the users of a static library must link; further arguments are such
# libraries that have no .pc file.
function(minsalt_install_pc name requires hidden)
  if(NOT BUILD_SHARED_LIBS)
    string(APPEND requires " ${hidden}")
    set(flags ${ARGN})
  endif()
  set(library minsalt_${name})
  set(summary "the ${name} library. Compile with -std=c++23")
  if(name STREQUAL "c")
    set(library minsalt)
    set(summary "the C API")
  endif()
  configure_file(cmake/minsalt.pc.in minsalt-${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/minsalt-${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()

minsalt_install_pc(kernels "" libcrypto++)
minsalt_install_pc(engine minsalt-kernels tbb -lcsv)
minsalt_install_pc(formats minsalt-engine "")
minsalt_install_pc(io_throttle "" tbb)
if(TARGET minsalt::c)
  minsalt_install_pc(c "" "")
endif()
if(TARGET minsalt::http)
  minsalt_install_pc(http minsalt-io_throttle libcurl)
endif()
if(TARGET minsalt::mpi)
  # <mpi.h> pulls in the C++ bindings, whose library ompi.pc omits.
  minsalt_install_pc(mpi "minsalt-engine ompi-cxx" "")
endif()
