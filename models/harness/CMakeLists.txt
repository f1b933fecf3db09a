# The pool under the checker. It is the slowest unit to compile, so the wording of traces is apart.
add_library(poolproof_harness STATIC observation.cpp pool_program.cpp stage.cpp)
target_link_libraries(poolproof_harness PUBLIC poolproof_checker poolproof_player
  PRIVATE poolproof_narrator)
poolproof_settings(poolproof_harness UNITY FAST)

add_library(poolproof_narrator OBJECT narrator.cpp wording.cpp)
target_link_libraries(poolproof_narrator PUBLIC poolproof_checker poolproof_player)
poolproof_settings(poolproof_narrator UNITY)

if(POOLPROOF_TESTS)
  poolproof_test(harness_test
    SOURCES tests/monitor_test.cpp tests/monitor_queue_test.cpp tests/monitor_sizes_test.cpp
      tests/monitor_waits_test.cpp tests/repairs_test.cpp
    LIBRARIES poolproof_harness)
endif()
