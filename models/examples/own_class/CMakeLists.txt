cmake_minimum_required(VERSION 3.25)
project(gate CXX)
include(FetchContent)
set(POOLPROOF_CHECKER ON)
# The installed package if there is one, or else the sources in ./poolproof.
FetchContent_Declare(poolproof SOURCE_DIR ${PROJECT_SOURCE_DIR}/poolproof FIND_PACKAGE_ARGS)
FetchContent_MakeAvailable(poolproof)

add_executable(gate_check main.cpp)
target_link_libraries(gate_check poolproof::instrumented)

find_package(GTest REQUIRED)
add_executable(gate_test gate_test.cpp)
target_link_libraries(gate_test poolproof::instrumented GTest::gtest_main)

add_executable(counter_test counter_test.cpp)
target_link_libraries(counter_test poolproof::checker GTest::gtest_main)
