find_package(rapidcheck REQUIRED GLOBAL)

# What needs no checker.
add_library(poolproof_invent STATIC blocking.cpp invent.cpp known.cpp smaller.cpp sweep.cpp)
target_link_libraries(poolproof_invent PUBLIC poolproof_scenario PRIVATE rapidcheck)
poolproof_settings(poolproof_invent UNITY)

add_library(poolproof_fuzz STATIC campaign.cpp findings.cpp probe.cpp shrink.cpp)
target_link_libraries(poolproof_fuzz PUBLIC poolproof_invent poolproof_harness poolproof_report)
poolproof_settings(poolproof_fuzz UNITY)

if(POOLPROOF_TESTS)
  poolproof_test(fuzz_test
    SOURCES tests/command_test.cpp tests/making_test.cpp tests/reductions_test.cpp
    LIBRARIES poolproof_fuzz)
  add_dependencies(fuzz_test pool-check)
endif()
