# How each of our targets is compiled and installed. Nothing here reaches a user's targets,
# except that our headers need C++23.

function(minsalt_configure target)
  target_compile_features(${target} PUBLIC cxx_std_23)
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                         -Wno-missing-field-initializers)
  # A host that names no build type has not asked for kernels that are many times slower.
  target_compile_options(${target} PRIVATE $<$<CONFIG:>:-O2>)
  if(MINSALT_SANITIZE)
    target_compile_options(${target} PRIVATE -fsanitize=${MINSALT_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${MINSALT_SANITIZE})
  endif()
endfunction()

# minsalt_add_library(NAME source...) makes minsalt_NAME, known to users as minsalt::NAME.
# Its public headers are the ones under ./include. Its include path has only its own directory and
# its dependencies' public headers, so including another library's private header fails to compile.
function(minsalt_add_library name)
  set(target minsalt_${name})
  add_library(${target} ${ARGN})
  add_library(minsalt::${name} ALIAS ${target})
  minsalt_configure(${target})
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/*.hpp)
  target_sources(${target} PUBLIC FILE_SET HEADERS BASE_DIRS include FILES ${headers})
  target_include_directories(${target} PRIVATE .)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} INSTALL_RPATH "$ORIGIN")
  if(MINSALT_INSTALL)
    install(TARGETS ${target} EXPORT minsalt FILE_SET HEADERS)
    set_property(GLOBAL APPEND PROPERTY MINSALT_COMPONENTS ${name})
  endif()
endfunction()

# minsalt_add_program(TARGET NAME source...) makes the installed program bin/NAME.
function(minsalt_add_program target name)
  add_executable(${target} ${ARGN})
  minsalt_configure(${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name}
                        INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
  if(MINSALT_INSTALL)
    install(TARGETS ${target})
  endif()
endfunction()
