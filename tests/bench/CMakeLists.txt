find_package(benchmark REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# The peers get every advantage that a hand-written loop would have.
add_library(tarn_peers STATIC peers.cpp)
target_include_directories(tarn_peers PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(tarn_peers PRIVATE -O3 -march=native)
target_link_libraries(tarn_peers PRIVATE OpenMP::OpenMP_CXX)

add_executable(tarn_bench actors_bench.cpp ripple_bench.cpp side_by_side.cpp)
target_link_libraries(tarn_bench PRIVATE tarn_sim tarn_check tarn_peers benchmark::benchmark)
