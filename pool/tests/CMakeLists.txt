find_package(nlohmann_json REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(pool_tests ${sources})
target_link_libraries(pool_tests PRIVATE pooltune::pool GTest::gmock GTest::gtest_main nlohmann_json::nlohmann_json)
target_include_directories(pool_tests PRIVATE ../src)
target_compile_definitions(pool_tests PRIVATE POOLTUNE_TEST_DATA="${POOLTUNE_TEST_DATA}")
target_compile_options(pool_tests PRIVATE $<$<CONFIG:Release>:-O1>)
gtest_discover_tests(pool_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER -Resources.*)
# A sanitizer has its own allocator and threads, which the Resources tests would measure.
gtest_discover_tests(pool_tests DISCOVERY_MODE PRE_TEST TEST_FILTER Resources.* PROPERTIES LABELS unsanitized)

add_test(NAME Protocol.model COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check-protocol.sh)
set_tests_properties(Protocol.model PROPERTIES LABELS unsanitized SKIP_RETURN_CODE 77)

if(POOLTUNE_INSTALL AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME Package.pool COMMAND ${PROJECT_SOURCE_DIR}/scripts/cmake/try-package.sh ${PROJECT_BINARY_DIR}
                                     ${PROJECT_SOURCE_DIR}/pool/examples -G ${CMAKE_GENERATOR}
                                     -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                                     -DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON -DCMAKE_DISABLE_FIND_PACKAGE_CURL=ON)
  set_tests_properties(Package.pool PROPERTIES LABELS unsanitized RESOURCE_LOCK install)
  foreach(method add_subdirectory FetchContent)
    add_test(NAME Package.${method}
             COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/embedded ${method}
                     --build-generator ${CMAKE_GENERATOR} --build-noclean
                     --build-options -DINCLUDE_METHOD=${method} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                                     -DCMAKE_UNITY_BUILD=ON
                     --test-command orders)
    set_tests_properties(Package.${method} PROPERTIES LABELS unsanitized)
  endforeach()
endif()
