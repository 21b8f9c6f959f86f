cmake_minimum_required(VERSION 3.25)
project(Tarn VERSION 0.1.0 LANGUAGES C CXX)

option(TARN_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TARN_WERROR "Treat warnings as errors" OFF)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(core)
add_subdirectory(render)
add_subdirectory(cli)
if(TARN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
