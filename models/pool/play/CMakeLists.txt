# The player and the properties run at every step of a search.
poolproof_library(FAST PUBLIC poolproof_scenario)

if(POOLPROOF_TESTS)
  poolproof_test(play_test LIBRARIES poolproof_play SOURCES tests/judge_test.cpp
    tests/monitor_test.cpp
    tests/monitor_queue_test.cpp tests/monitor_sizes_test.cpp tests/monitor_waits_test.cpp)
endif()
