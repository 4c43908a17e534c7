# `cpack` builds a .deb and a tarball.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The minsalt developers")
set(CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_PACKAGE_FILE_NAME "minsalt-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION "Finds the least salt whose hash meets a condition, and fans out and throttles\nremote calls. Has the programs, the C++ libraries and the manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# Named here, since dpkg-shlibdeps would make every user install MPI.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36), libgcc-s1, libtbb12, libcurl4, libcsv3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "git, gnuplot-nox, openmpi-bin, pkgconf, libtbb-dev, libcrypto++-dev, libcurl4-openssl-dev, libcsv-dev")
if(BUILD_SHARED_LIBS)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libcrypto++8")
endif()

install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
include(CPack)
