# Runs on CPack's staged files. For the tarball it adds every shared library, the loader included, and a launcher.
if(NOT CPACK_GENERATOR STREQUAL TGZ)
  return()
endif()

set(root ${CPACK_TEMPORARY_INSTALL_DIRECTORY})

function(copy_license package)
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(COPY_FILE /usr/share/doc/${package}/copyright ${root}/share/doc/${package}.copyright)
  endif()
endfunction()

file(MAKE_DIRECTORY ${root}/libexec ${root}/share/doc)
file(RENAME ${root}/bin/pooltune ${root}/libexec/pooltune)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${CPACK_POOLTUNE_BUILD} --target pooltune_launcher COMMAND_ERROR_IS_FATAL ANY)
file(COPY_FILE ${CPACK_POOLTUNE_BUILD}/bin/pooltune_launcher ${root}/bin/pooltune)

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${root}/libexec/pooltune RESOLVED_DEPENDENCIES_VAR libraries)
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  string(REGEX REPLACE "^ld-linux.*" loader name ${name})
  file(REAL_PATH ${library} real_path)
  file(COPY_FILE ${real_path} ${root}/libexec/${name})

  cmake_path(GET real_path FILENAME real_name)
  execute_process(COMMAND dpkg-query --search */${real_name} OUTPUT_VARIABLE search_output ERROR_QUIET)
  string(REGEX MATCH "^[^:]*" package "${search_output}")
  copy_license("${package}")
endforeach()

# Header-only libraries are compiled into the executable, so they are not among its runtime dependencies.
foreach(package libboost-dev libcli11-dev libeigen3-dev nlohmann-json3-dev)
  copy_license(${package})
endforeach()
