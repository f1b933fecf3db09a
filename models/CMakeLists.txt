# Headers under this folder are included by their path from here: "scenario/scenario.hpp".
find_package(fmt REQUIRED GLOBAL)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)

# Text, traces in columns and child processes: all that a user's tests need of scenario/ and report/.
add_library(poolproof_support STATIC
  report/budget.cpp report/counterexample.cpp report/jobs.cpp report/table.cpp scenario/text.cpp)
target_include_directories(poolproof_support PUBLIC . checker/include)
target_link_libraries(poolproof_support PUBLIC fmt::fmt PRIVATE ${UTF8PROC_LIBRARY})
poolproof_settings(poolproof_support UNITY)

add_subdirectory(checker)
if(NOT POOLPROOF_TOOLS)
  add_subdirectory(testkit)
  return()
endif()

find_package(CLI11 REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
add_subdirectory(scenario)
add_subdirectory(report)
add_subdirectory(harness)
add_subdirectory(fuzz)
add_subdirectory(cli)
add_subdirectory(testkit)
if(POOLPROOF_TESTS)
  add_subdirectory(baseline)
  add_subdirectory(examples)
  add_test(NAME Mutants.AgreeWithThePoolAndTheCatalogue
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mutants/verify)
  add_subdirectory(tests)
endif()
