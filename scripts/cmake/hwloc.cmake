# hwloc ships no CMake package, and its pkg-config file requires those of its private dependencies.
include(${CMAKE_CURRENT_LIST_DIR}/import-library.cmake)
pooltune_import_library(hwloc hwloc hwloc.h)
