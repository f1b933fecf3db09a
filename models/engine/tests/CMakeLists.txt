# This program has its own copy of the Relacy unit, with Relacy's internal assertions switched on.
# It is fortified, as some distributions fortify everything.
poolproof_test(checker_tests
  SOURCES
    ../state/relacy.cpp
    generated.cpp
    jobs_test.cpp
    limits_test.cpp
    litmus_test.cpp
    model_test.cpp
    reductions_test.cpp
    replay_test.cpp
    sets_test.cpp
  LIBRARIES poolproof::checker)
set_source_files_properties(../state/relacy.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS RL_DO_ASSERT=1
  COMPILE_OPTIONS "-O2;-Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3")
target_include_directories(checker_tests SYSTEM PRIVATE ${POOLPROOF_RELACY_INCLUDE_DIR})
target_include_directories(checker_tests PRIVATE ${PROJECT_SOURCE_DIR}/models)
