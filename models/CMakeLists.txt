# Headers under this folder are included by their path from here: "scenario/scenario.hpp".
find_package(CLI11 REQUIRED GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)

add_subdirectory(checker)
add_subdirectory(scenario)
add_subdirectory(report)
add_subdirectory(harness)
add_subdirectory(fuzz)
add_subdirectory(cli)
if(POOLPROOF_TESTS)
  add_subdirectory(tests)
endif()
