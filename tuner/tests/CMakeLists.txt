file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(tuner_tests ${sources})
target_link_libraries(tuner_tests PRIVATE pooltune_cli pooltune_spring pooltune_emit pooltune_tuner fmt::fmt GTest::gmock GTest::gtest_main)
target_compile_options(tuner_tests PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(tuner_tests PRIVATE POOLTUNE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
gtest_discover_tests(tuner_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzz fuzz.cpp)
  target_link_libraries(fuzz PRIVATE pooltune_cli pooltune_spring pooltune_emit pooltune_tuner -fsanitize=fuzzer)
endif()

# The command as users run it. The system's Python is the one that has the distribution's pytest and matplotlib.
find_program(POOLTUNE_PYTHON python3 HINTS /usr/bin REQUIRED)
set(environment "POOLTUNE=$<TARGET_FILE:pooltune>" "POOLTUNE_TEST_DATA=${POOLTUNE_TEST_DATA}"
                "POOLTUNE_COMPILE=${CMAKE_CXX_COMPILER} ${CMAKE_CXX_FLAGS}" "POOLTUNE_POOL_LIBRARY=$<TARGET_FILE:pooltune_pool>")
file(GLOB scripts CONFIGURE_DEPENDS commands/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REPLACE test_ Command. name ${name})
  add_test(NAME ${name} COMMAND ${POOLTUNE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}")
  if(name MATCHES outside_ AND NOT POOLTUNE_TEST_DATA)
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION " skipped")
  endif()
endforeach()

if(POOLTUNE_INSTALL)
  add_test(NAME Package.tuner COMMAND ${PROJECT_SOURCE_DIR}/scripts/cmake/try-package.sh ${PROJECT_BINARY_DIR}
                                      ${PROJECT_SOURCE_DIR}/tuner/examples -G ${CMAKE_GENERATOR}
                                     -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
  set_tests_properties(Package.tuner PROPERTIES LABELS unsanitized RESOURCE_LOCK install)
  add_test(NAME Package.tarball COMMAND ${PROJECT_SOURCE_DIR}/scripts/cmake/try-tarball.sh ${PROJECT_BINARY_DIR})
  set_tests_properties(Package.tarball PROPERTIES LABELS unsanitized RESOURCE_LOCK install SKIP_RETURN_CODE 77)
endif()
