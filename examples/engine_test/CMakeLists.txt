# An engine's own tests, as a project apart from Tarn's. docs/library.md explains it.
cmake_minimum_required(VERSION 3.25)
project(EngineTest LANGUAGES CXX)

set(TARN_GIT_URL "" CACHE STRING "Build Tarn from this repository, in place of an installed one")
if(TARN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Tarn GIT_REPOSITORY ${TARN_GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Tarn)
else()
  find_package(Tarn 0.1 REQUIRED)
endif()
find_package(GTest REQUIRED)

add_executable(water_test water_test.cpp)
target_link_libraries(water_test PRIVATE Tarn::tarn GTest::gtest_main)

enable_testing()
add_test(NAME water COMMAND water_test)
