# Also a project of its own, to show how to use the installed package.
cmake_minimum_required(VERSION 3.25)
if(NOT TARGET pooltune::tuner)
  project(tuner_examples LANGUAGES CXX)
  find_package(pooltune REQUIRED)
  enable_testing()
endif()

add_executable(example_own_task own_task.cpp)
target_link_libraries(example_own_task PRIVATE pooltune::tuner)
add_test(NAME Example.own_task COMMAND example_own_task)
