# What the C API and the Python module share.
add_library(minsalt_bindings STATIC
  core/async_batch.cpp core/async_search.cpp core/job_result.cpp core/request.cpp)
minsalt_configure(minsalt_bindings)
target_include_directories(minsalt_bindings PUBLIC core)
target_compile_definitions(minsalt_bindings PUBLIC MINSALT_VERSION="${PROJECT_VERSION}")
target_link_libraries(minsalt_bindings PUBLIC minsalt::formats minsalt_posix)

# Makes `target` export only what ./exports.map lists, so that the C++ runtime inside it and the
# host's never meet. It is never unloaded, since threads and exit handlers may still use its code.
function(minsalt_link_binding target)
  minsalt_configure(${target})
  set(map "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  target_link_libraries(${target} PRIVATE minsalt_bindings)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${map},--as-needed,-z,nodelete")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${map}" INTERFACE_COMPILE_FEATURES "")
endfunction()

if(MINSALT_C_API)
  add_subdirectory(c)
endif()
# An interpreter cannot load a module that was built with a sanitizer.
if(MINSALT_PYTHON OR (PROJECT_IS_TOP_LEVEL AND BUILD_TESTING AND NOT MINSALT_SANITIZE))
  add_subdirectory(python)
endif()
