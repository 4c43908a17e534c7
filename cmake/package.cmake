# What `cmake --install` adds so that other projects can find the libraries.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/minsalt")
install(EXPORT minsalt NAMESPACE minsalt:: FILE minsaltTargets.cmake DESTINATION "${package_dir}")
get_property(components GLOBAL PROPERTY MINSALT_COMPONENTS)
list(JOIN components ", " components)
configure_package_config_file(cmake/minsaltConfig.cmake.in minsaltConfig.cmake
                              INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(minsaltConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/minsaltConfig.cmake"
              "${PROJECT_BINARY_DIR}/minsaltConfigVersion.cmake" DESTINATION "${package_dir}")
