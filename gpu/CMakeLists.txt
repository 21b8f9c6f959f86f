add_library(tarn_gpu STATIC ipc_channel.cpp runner.cpp)
target_link_libraries(tarn_gpu PUBLIC tarn_base)
