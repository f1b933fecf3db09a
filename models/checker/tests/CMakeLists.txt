poolproof_test(checker_tests
  SOURCES litmus_test.cpp
  LIBRARIES poolproof::checker)
