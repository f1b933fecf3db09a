find_path(POOLPROOF_RELACY_INCLUDE_DIR relacy/relacy.hpp REQUIRED)
find_path(POOLPROOF_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(poolproof_checker STATIC
  src/address_space.cpp
  src/allocator.cpp
  src/calls.cpp
  src/components.cpp
  src/conflicts.cpp
  src/explore.cpp
  src/fair_schedule.cpp
  src/fibers.cpp
  src/findings.cpp
  src/heap.cpp
  src/livelock.cpp
  src/machine.cpp
  src/memory.cpp
  src/narrator.cpp
  src/operations.cpp
  src/pass.cpp
  src/races.cpp
  src/relacy.cpp
  src/replay.cpp
  src/sample.cpp
  src/services.cpp
  src/session.cpp
  src/set_graph.cpp
  src/set_pass.cpp
  src/shorten.cpp
  src/split_state.cpp
  src/state_graph.cpp
  src/stepping.cpp
  src/team.cpp
  src/tuple_sets.cpp)
poolproof_settings(poolproof_checker FAST UNITY)
target_include_directories(poolproof_checker
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_include_directories(poolproof_checker SYSTEM
  PRIVATE ${POOLPROOF_RELACY_INCLUDE_DIR} ${POOLPROOF_XXHASH_INCLUDE_DIR})

# Relacy and allocator.cpp each define operator new, so neither may share a unit with anything.
set_source_files_properties(src/relacy.cpp src/allocator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Lazy binding would leave the dynamic linker's scratch on whichever thread first calls a function,
# and make equal states look different.
target_link_options(poolproof_checker INTERFACE LINKER:-z,now)

if(POOLPROOF_TESTS)
  add_subdirectory(tests)
endif()
