cmake_minimum_required(VERSION 3.16...3.25)
project(poolproof VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "The JDK's and Tomcat's thread pools in C++20, model-checked")

if(CMAKE_VERSION VERSION_LESS 3.21)
  string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" PROJECT_IS_TOP_LEVEL)
endif()

option(POOLPROOF_CHECKER "Build poolproof::checker, even without the programs" OFF)
option(POOLPROOF_TOOLS "Build the checker and the programs" ${PROJECT_IS_TOP_LEVEL})
option(POOLPROOF_ALL_TOOLS "Among the programs, build pool-stress too" ${PROJECT_IS_TOP_LEVEL})
option(POOLPROOF_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(POOLPROOF_INSTALL "Add the rules that install and package it" ${PROJECT_IS_TOP_LEVEL})

if(CMAKE_VERSION VERSION_LESS 3.25 AND (POOLPROOF_CHECKER OR POOLPROOF_TOOLS OR POOLPROOF_TESTS))
  message(FATAL_ERROR "The checker, the programs and the tests need CMake 3.25. For the pool alone, "
    "add -DPOOLPROOF_TOOLS=OFF -DPOOLPROOF_TESTS=OFF.")
endif()

include(ci/cmake/targets.cmake)
include(ci/cmake/instrumented.cmake)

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
if(POOLPROOF_INSTALL)
  include(ci/cmake/package.cmake)
endif()
