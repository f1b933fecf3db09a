add_executable(pool-stress
  main.cpp
  soak.cpp
)
target_include_directories(pool-stress BEFORE PRIVATE ..)
target_link_libraries(pool-stress PRIVATE
  poolproof_report
  poolproof_soak
)
# No sanitizer can run the checker, which `jvm` uses, or see into the benchmark's peers.
if(POOLPROOF_SANITIZE)
  target_compile_definitions(pool-stress PRIVATE POOLPROOF_SOAK_ONLY)
else()
  target_sources(pool-stress PRIVATE bench.cpp jvm.cpp)
  target_link_libraries(pool-stress PRIVATE poolproof_bench)
  add_dependencies(pool-stress pool-stress-jvm)
endif()
poolproof_settings(pool-stress UNITY)
