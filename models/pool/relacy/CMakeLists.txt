# The pool compiles in about half the time at -O1, and most of a search's time is Relacy's.
poolproof_library(PUBLIC poolproof_harness PRIVATE poolproof_stock)
target_compile_options(poolproof_relacy PRIVATE -O1)

if(POOLPROOF_TESTS)
  poolproof_test(relacy_test SOURCES tests/command_test.cpp LIBRARIES poolproof_report)
  add_dependencies(relacy_test pool-check)
endif()
