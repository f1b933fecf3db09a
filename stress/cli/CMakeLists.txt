find_package(CLI11 REQUIRED)

add_executable(pool-stress
  main.cpp
)
target_include_directories(pool-stress PRIVATE ..)
target_compile_definitions(pool-stress PRIVATE POOLPROOF_VERSION="${PROJECT_VERSION}")
target_link_libraries(pool-stress PRIVATE
  CLI11::CLI11
  poolproof::pool
)
poolproof_settings(pool-stress UNITY)
