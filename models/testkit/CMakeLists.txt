# poolproof::checker: the checker for other people's code.
add_library(poolproof_testkit STATIC
  src/repeating.cpp src/run.cpp src/schedule.cpp src/search.cpp src/story.cpp src/symbols.cpp)
add_library(poolproof::checker ALIAS poolproof_testkit)
target_include_directories(poolproof_testkit PUBLIC include)
target_link_libraries(poolproof_testkit PUBLIC poolproof::pool poolproof_checker
  PRIVATE poolproof_support)
# A trace takes its lines from debugging information.
target_compile_options(poolproof_testkit PUBLIC -g)
poolproof_settings(poolproof_testkit UNITY)

# poolproof::catalog: the scenarios and the fuzzer, for other people's pools.
if(POOLPROOF_TOOLS)
  add_library(poolproof_black_box STATIC src/black_box.cpp src/outsider.cpp)
  add_library(poolproof::catalog ALIAS poolproof_black_box)
  target_link_libraries(poolproof_black_box PUBLIC poolproof::checker
    PRIVATE poolproof_invent poolproof_player)
  target_compile_definitions(poolproof_black_box
    PUBLIC POOLPROOF_CATALOG="${PROJECT_SOURCE_DIR}/models/catalog")
  poolproof_settings(poolproof_black_box UNITY)
endif()

if(POOLPROOF_INSTALL)
  include(install.cmake)
endif()

if(POOLPROOF_TESTS AND POOLPROOF_TOOLS)
  add_subdirectory(tests)
endif()
