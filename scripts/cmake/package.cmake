# `cpack` makes a .deb that depends on the system's libraries, and a tarball that bundles them.
add_executable(pooltune_launcher EXCLUDE_FROM_ALL scripts/cmake/launcher.cpp)
target_link_options(pooltune_launcher PRIVATE -static)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The pooltune project")
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME pooltune-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
set(CPACK_POOLTUNE_BUILD ${PROJECT_BINARY_DIR})

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)  # adds the package of each linked library to Depends
set(CPACK_DEBIAN_PACKAGE_DEPENDS "python3, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, libfmt-dev, libhwloc-dev, libcurl4-openssl-dev, libpcre2-dev")
set(CPACK_PACKAGE_DESCRIPTION "It measures the wait/service ratio of a task, recommends a size and verifies it.")
include(CPack)
