# Headers under this folder are included by their path from here: "model/table.hpp".

add_library(poolproof_expr STATIC model/expr.cpp)
target_include_directories(poolproof_expr PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
poolproof_settings(poolproof_expr FAST)

# The steps, the lemmas and the theorems.
add_library(poolproof_model STATIC
  model/lemmas.cpp model/ranking.cpp model/steps.cpp model/steps_add_worker.cpp
  model/steps_algorithm.cpp model/steps_lifecycle.cpp model/steps_submission.cpp model/table.cpp
  model/theorems.cpp)
target_link_libraries(poolproof_model PUBLIC poolproof_expr poolproof_scenario)
poolproof_settings(poolproof_model UNITY)

# Concrete paths of a table: the search for counterexamples, and the following of executions.
add_library(poolproof_walk STATIC walk/counterexample.cpp walk/follower.cpp walk/state.cpp)
target_link_libraries(poolproof_walk PUBLIC poolproof_model poolproof_report)
poolproof_settings(poolproof_walk UNITY FAST)

add_library(poolproof_prover STATIC prover/prove.cpp prover/smtlib.cpp prover/solver.cpp)
target_link_libraries(poolproof_prover PUBLIC poolproof_walk)
poolproof_settings(poolproof_prover UNITY)

add_library(poolproof_conformance STATIC conformance/conformance.cpp conformance/translator.cpp)
target_link_libraries(poolproof_conformance PUBLIC poolproof_walk poolproof_harness)
poolproof_settings(poolproof_conformance UNITY FAST)

add_executable(pool-prove cli/conform.cpp cli/main.cpp cli/prove.cpp cli/show.cpp cli/subjects.cpp)
target_link_libraries(pool-prove PRIVATE poolproof_prover poolproof_conformance)
poolproof_settings(pool-prove UNITY)

file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/conformance/scenarios
  ${PROJECT_BINARY_DIR}/share/poolproof/conformance SYMBOLIC)

if(POOLPROOF_TESTS)
  poolproof_test(proofs_test
    SOURCES tests/command_test.cpp tests/conformance_test.cpp tests/theorems_test.cpp
    LIBRARIES poolproof_prover poolproof_conformance)
  add_dependencies(proofs_test pool-prove)
endif()
