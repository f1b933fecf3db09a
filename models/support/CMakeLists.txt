find_package(fmt REQUIRED GLOBAL)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(DW_LIBRARY dw REQUIRED)

# An installed package finds the system's libraries for itself: ci/cmake/poolproof-checker.cmake.in.
poolproof_library(PUBLIC $<BUILD_INTERFACE:fmt::fmt>
  PRIVATE $<BUILD_INTERFACE:${UTF8PROC_LIBRARY}> $<BUILD_INTERFACE:${DW_LIBRARY}>)
target_include_directories(poolproof_support PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/models>)
