# It takes only plain data types from the engine's headers, and links none of the engine.
poolproof_library(FAST)
target_include_directories(poolproof_stock PUBLIC ${PROJECT_SOURCE_DIR}/models
  ${PROJECT_SOURCE_DIR}/models/engine/include)
target_include_directories(poolproof_stock SYSTEM PRIVATE ${POOLPROOF_RELACY_INCLUDE_DIR})

# These allocate, so they may not share a unit with Relacy: see inside/relacy.hpp.
set_source_files_properties(session.cpp search.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS -O1)

if(POOLPROOF_TESTS)
  poolproof_test(stock_test SOURCES tests/stock_test.cpp LIBRARIES poolproof_stock)
endif()
