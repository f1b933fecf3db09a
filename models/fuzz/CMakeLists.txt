poolproof_library(PUBLIC poolproof_invent poolproof_relacy poolproof_report)

if(POOLPROOF_TESTS)
  poolproof_test(fuzz_test
    SOURCES tests/command_test.cpp tests/making_test.cpp tests/reductions_test.cpp
      tests/findings_test.cpp
    LIBRARIES poolproof_advise poolproof_fuzz)
  add_dependencies(fuzz_test pool-check)
endif()
