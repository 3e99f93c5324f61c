# A project that embeds pooltune's source tree and builds the pool without the tuner's dependencies.
cmake_minimum_required(VERSION 3.25)
project(embedded LANGUAGES CXX)
foreach(package Boost CLI11 CURL fmt nlohmann_json yaml-cpp GTest benchmark)
  set(CMAKE_DISABLE_FIND_PACKAGE_${package} ON)
endforeach()

cmake_path(SET source_directory NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
if(INCLUDE_METHOD STREQUAL FetchContent)
  include(FetchContent)
  FetchContent_Declare(pooltune SOURCE_DIR ${source_directory})
  FetchContent_MakeAvailable(pooltune)
else()
  add_subdirectory(${source_directory} pooltune)
endif()

add_executable(orders ${source_directory}/pool/examples/orders.cpp)
target_link_libraries(orders PRIVATE pooltune::pool)
