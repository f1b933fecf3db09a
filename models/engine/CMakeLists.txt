find_path(POOLPROOF_RELACY_INCLUDE_DIR relacy/relacy.hpp REQUIRED)
find_path(POOLPROOF_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

poolproof_library(FAST)
target_include_directories(poolproof_engine SYSTEM
  PRIVATE ${POOLPROOF_RELACY_INCLUDE_DIR} ${POOLPROOF_XXHASH_INCLUDE_DIR})

# Relacy and allocator.cpp each define operator new, so neither may share a unit with anything.
set_source_files_properties(state/relacy.cpp state/allocator.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Lazy binding would leave the dynamic linker's scratch on whichever thread first calls a function,
# and make equal states look different.
target_link_options(poolproof_engine INTERFACE LINKER:-z,now)

if(POOLPROOF_TESTS)
  add_subdirectory(tests)
endif()
