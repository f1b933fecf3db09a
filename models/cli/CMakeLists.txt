add_executable(pool-check
  check.cpp list.cpp main.cpp merge.cpp options.cpp plan.cpp replay.cpp rerun.cpp
  search_case.cpp fuzz.cpp sweep.cpp)
target_link_libraries(pool-check PRIVATE poolproof_fuzz)
poolproof_settings(pool-check UNITY)
