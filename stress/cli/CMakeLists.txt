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
if(NOT POOLPROOF_SANITIZE)  # That program holds the checker, which no sanitizer can run.
  add_dependencies(pool-stress pool-stress-jvm)
endif()
poolproof_settings(pool-stress UNITY)
