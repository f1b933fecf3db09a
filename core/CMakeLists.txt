find_package(Threads REQUIRED)

add_library(poolproof_pool INTERFACE)
add_library(poolproof::pool ALIAS poolproof_pool)
set_target_properties(poolproof_pool PROPERTIES EXPORT_NAME pool)
target_include_directories(poolproof_pool INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(poolproof_pool INTERFACE cxx_std_20)
target_link_libraries(poolproof_pool INTERFACE Threads::Threads)

if(POOLPROOF_TESTS)
  add_subdirectory(tests)
endif()
if(POOLPROOF_TESTS AND NOT POOLPROOF_SANITIZE)
  add_subdirectory(examples)
endif()
