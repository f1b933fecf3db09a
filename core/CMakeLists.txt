find_package(Threads REQUIRED)

add_library(poolproof_pool INTERFACE)
add_library(poolproof::pool ALIAS poolproof_pool)
target_include_directories(poolproof_pool INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(poolproof_pool INTERFACE cxx_std_20)
target_link_libraries(poolproof_pool INTERFACE Threads::Threads)
