add_executable(pool-stress
  bench.cpp
  jvm.cpp
  main.cpp
  soak.cpp
)
target_include_directories(pool-stress BEFORE PRIVATE ..)
target_link_libraries(pool-stress PRIVATE
  poolproof_bench
  poolproof_report
  poolproof_soak
)
add_dependencies(pool-stress pool-stress-jvm)
poolproof_settings(pool-stress UNITY)
