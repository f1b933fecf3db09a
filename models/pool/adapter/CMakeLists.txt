# Users know this as poolproof::catalog: the scenarios and the fuzzer, for other people's pools.
# It is optimised so that its bookkeeping calls no instrumented copy of an inline function.
poolproof_library(FAST PUBLIC poolproof::checker PRIVATE poolproof_invent poolproof_play)
add_library(poolproof::catalog ALIAS poolproof_adapter)
set_target_properties(poolproof_adapter PROPERTIES EXPORT_NAME catalog)
target_compile_definitions(poolproof_adapter
  PUBLIC $<BUILD_INTERFACE:POOLPROOF_CATALOG="${PROJECT_SOURCE_DIR}/models/catalog">)
# Under poolproof::instrumented a call into libfmt.so is refused. This copy serves the judge too.
target_compile_definitions(poolproof_adapter PRIVATE FMT_HEADER_ONLY)

if(POOLPROOF_TESTS)
  poolproof_test(adapter_test SOURCES tests/black_box_test.cpp tests/offers_test.cpp
    LIBRARIES poolproof::catalog)
  target_include_directories(adapter_test PRIVATE ${PROJECT_SOURCE_DIR}/models)

  add_library(checker_with_macros OBJECT tests/macros.cpp)
  target_link_libraries(checker_with_macros PRIVATE poolproof::catalog GTest::gtest)
  poolproof_settings(checker_with_macros)
endif()

if(POOLPROOF_TESTS AND TARGET poolproof::instrumented)
  poolproof_test(plain_pool_test SOURCES tests/plain_test.cpp
    LIBRARIES poolproof::catalog poolproof::instrumented)
  target_include_directories(plain_pool_test PRIVATE ${PROJECT_SOURCE_DIR}/models)
  # A trace would take a unit that is made in this folder for the checker's own.
  set_target_properties(plain_pool_test PROPERTIES UNITY_BUILD OFF)
endif()
