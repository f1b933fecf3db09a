cmake_minimum_required(VERSION 3.25)
project(poolproof VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "The JDK's and Tomcat's thread pools in C++20, model-checked")

option(POOLPROOF_CHECKER "Build poolproof::checker, even without the programs" OFF)
option(POOLPROOF_TOOLS "Build the checker and the programs" ${PROJECT_IS_TOP_LEVEL})
option(POOLPROOF_ALL_TOOLS "Among the programs, build pool-stress too" ${PROJECT_IS_TOP_LEVEL})
option(POOLPROOF_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})

include(ci/cmake/targets.cmake)

add_subdirectory(core)
if(POOLPROOF_TOOLS OR POOLPROOF_CHECKER)
  add_subdirectory(models)
endif()
if(POOLPROOF_TOOLS)
  add_subdirectory(proofs)
endif()
if(POOLPROOF_TOOLS AND POOLPROOF_ALL_TOOLS)
  add_subdirectory(stress)
endif()
