find_package(rapidcheck REQUIRED GLOBAL)

poolproof_library(PUBLIC poolproof_scenario PRIVATE $<BUILD_INTERFACE:rapidcheck>)
