# Defines the imported target pooltune::<name> for a library that ships no CMake package. If `library` or `header` is
# not found, the target stays undefined. POOLTUNE_<NAME>_LIBRARY and POOLTUNE_<NAME>_INCLUDE override the search.
function(pooltune_import_library name library header)
  string(TOUPPER POOLTUNE_${name} prefix)
  find_library(${prefix}_LIBRARY ${library})
  find_path(${prefix}_INCLUDE ${header})
  if(${prefix}_LIBRARY AND ${prefix}_INCLUDE AND NOT TARGET pooltune::${name})
    add_library(pooltune::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(pooltune::${name} PROPERTIES IMPORTED_LOCATION ${${prefix}_LIBRARY}
                                                       INTERFACE_INCLUDE_DIRECTORIES ${${prefix}_INCLUDE})
  endif()
endfunction()
