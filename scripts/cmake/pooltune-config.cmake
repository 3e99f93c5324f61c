# Components: `pool`, which needs only threads, and `tuner`. Without COMPONENTS, every installed one is loaded.
include(CMakeFindDependencyMacro)

find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/pool-targets.cmake)
set(pooltune_pool_FOUND TRUE)

if(EXISTS ${CMAKE_CURRENT_LIST_DIR}/tuner-targets.cmake
   AND (NOT pooltune_FIND_COMPONENTS OR "tuner" IN_LIST pooltune_FIND_COMPONENTS))
  find_dependency(fmt)
  find_dependency(CURL)
  foreach(pooltune_dependency hwloc pcre2)
    include(${CMAKE_CURRENT_LIST_DIR}/${pooltune_dependency}.cmake)
    if(NOT TARGET pooltune::${pooltune_dependency})
      set(pooltune_FOUND FALSE)
      set(pooltune_NOT_FOUND_MESSAGE
          "pooltune::tuner requires ${pooltune_dependency}. For the pool alone, specify COMPONENTS pool.")
      return()
    endif()
  endforeach()
  include(${CMAKE_CURRENT_LIST_DIR}/tuner-targets.cmake)
  set(pooltune_tuner_FOUND TRUE)
endif()

foreach(component IN LISTS pooltune_FIND_COMPONENTS)
  if(pooltune_FIND_REQUIRED_${component} AND NOT pooltune_${component}_FOUND)
    set(pooltune_FOUND FALSE)
    set(pooltune_NOT_FOUND_MESSAGE "The component ${component} is not installed.")
  endif()
endforeach()
