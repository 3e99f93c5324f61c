find_package(Threads REQUIRED)

add_library(pooltune_pool STATIC
  src/admission.cpp
  src/completion.cpp
  src/deadlock_detector.cpp
  src/error_sink.cpp
  src/futex.cpp
  src/options.cpp
  src/priority_queue.cpp
  src/registry.cpp
  src/scheduled_pool.cpp
  src/segment_list.cpp
  src/settings.cpp
  src/task_group.cpp
  src/thread.cpp
  src/thread_pool.cpp
  src/ticket_queue.cpp
  src/wait_list.cpp
  src/worker.cpp
  src/worker_lifecycle.cpp)
add_library(pooltune::pool ALIAS pooltune_pool)
set_target_properties(pooltune_pool PROPERTIES EXPORT_NAME pool POSITION_INDEPENDENT_CODE ON)
target_compile_features(pooltune_pool PUBLIC cxx_std_20)
target_compile_options(pooltune_pool PRIVATE -fno-semantic-interposition)
target_include_directories(pooltune_pool PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(pooltune_pool PUBLIC Threads::Threads)

if(POOLTUNE_TESTS)
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
