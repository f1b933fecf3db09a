# Headers under this folder are included by their path from here: "scenario/scenario.hpp".
add_subdirectory(checker)
find_package(CLI11 REQUIRED GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)

add_subdirectory(scenario)
add_subdirectory(report)
add_subdirectory(harness)
add_subdirectory(cli)
