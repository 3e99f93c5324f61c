include(CMakePackageConfigHelpers)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/pooltune)

install(TARGETS pooltune_pool EXPORT pool-targets)
install(DIRECTORY pool/include/ TYPE INCLUDE)
install(EXPORT pool-targets NAMESPACE pooltune:: DESTINATION ${package_directory})

if(POOLTUNE_TUNER)
  install(TARGETS pooltune)
  install(TARGETS pooltune_tuner EXPORT tuner-targets)
  install(DIRECTORY tuner/include/ TYPE INCLUDE)
  install(EXPORT tuner-targets NAMESPACE pooltune:: DESTINATION ${package_directory})
  install(FILES scripts/cmake/import-library.cmake scripts/cmake/hwloc.cmake scripts/cmake/pcre2.cmake
          DESTINATION ${package_directory})
  install(FILES scripts/plot.py DESTINATION share/pooltune)
  install(DIRECTORY scripts/plots DESTINATION share/pooltune PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
  install(FILES scripts/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME pooltune)
  include(scripts/cmake/package.cmake)
endif()

write_basic_package_version_file(pooltune-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES scripts/cmake/pooltune-config.cmake ${PROJECT_BINARY_DIR}/pooltune-config-version.cmake
        DESTINATION ${package_directory})
