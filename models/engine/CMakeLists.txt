find_path(POOLPROOF_RELACY_INCLUDE_DIR relacy/relacy.hpp REQUIRED)
find_path(POOLPROOF_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(POOLPROOF_BOOST_INCLUDE_DIR boost/graph/strong_components.hpp REQUIRED)
find_path(POOLPROOF_ROBIN_MAP_INCLUDE_DIR tsl/robin_map.h REQUIRED)
get_target_property(json_headers nlohmann_json::nlohmann_json INTERFACE_INCLUDE_DIRECTORIES)
set(third_party_headers ${POOLPROOF_RELACY_INCLUDE_DIR} ${POOLPROOF_XXHASH_INCLUDE_DIR}
  ${POOLPROOF_BOOST_INCLUDE_DIR} ${POOLPROOF_ROBIN_MAP_INCLUDE_DIR} ${json_headers})

poolproof_library(FAST)
target_include_directories(poolproof_engine SYSTEM PRIVATE ${third_party_headers})

# Relacy and allocator.cpp each define operator new, so neither may share a unit with anything. The
# other two are slow to compile and seldom change.
set_source_files_properties(state/relacy.cpp state/allocator.cpp search/components.cpp
  search/report.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# It runs once for each helper in a pass.
set_source_files_properties(search/report.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Lazy binding would leave the dynamic linker's scratch on whichever thread first calls a function,
# and make equal states look different.
target_link_options(poolproof_engine INTERFACE LINKER:-z,now)

if(POOLPROOF_TESTS)
  # The tests' own build, which checks our invariants and Relacy's. It is fortified, as some
  # distributions fortify everything. Being objects, it leaves the linker no use for the library,
  # except for the two slow units, which assert nothing.
  get_target_property(sources poolproof_engine SOURCES)
  list(REMOVE_ITEM sources search/components.cpp search/report.cpp)
  add_library(checked_engine OBJECT ${sources})
  target_include_directories(checked_engine PUBLIC include ${PROJECT_SOURCE_DIR}/models)
  target_include_directories(checked_engine SYSTEM PUBLIC ${third_party_headers})
  target_compile_definitions(checked_engine PUBLIC POOLPROOF_CHECK_INVARIANTS=1 RL_DO_ASSERT=1)
  target_compile_options(checked_engine PRIVATE -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3)
  poolproof_settings(checked_engine FAST UNITY)
  # The linter sees every invariant in the library already.
  set_target_properties(checked_engine PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_subdirectory(tests)
endif()
