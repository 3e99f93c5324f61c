# Debian's PCRE2 ships no CMake package. pcre2.h requires PCRE2_CODE_UNIT_WIDTH, which must match the linked library.
include(${CMAKE_CURRENT_LIST_DIR}/import-library.cmake)
pooltune_import_library(pcre2 pcre2-8 pcre2.h)
if(TARGET pooltune::pcre2)
  set_target_properties(pooltune::pcre2 PROPERTIES INTERFACE_COMPILE_DEFINITIONS PCRE2_CODE_UNIT_WIDTH=8)
endif()
