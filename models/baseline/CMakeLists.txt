# Our search beside stock Relacy's. They are two programs, so that stock's has none of the engine.
add_executable(baseline-stock stock.cpp)
target_link_libraries(baseline-stock PRIVATE poolproof::pool poolproof_stock)

add_executable(baseline-ours ours.cpp)
target_link_libraries(baseline-ours PRIVATE poolproof::pool poolproof_types)

foreach(side IN ITEMS baseline-stock baseline-ours)
  poolproof_settings(${side} FAST)
  set_target_properties(${side} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/baseline)
endforeach()

add_executable(baseline-catalog catalog.cpp)
target_link_libraries(baseline-catalog PRIVATE poolproof_relacy)
poolproof_settings(baseline-catalog)
set_target_properties(baseline-catalog PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/baseline)
add_test(NAME Baseline.TheEnginesAgreeOnTheCatalogue COMMAND baseline-catalog 1 6000)
set_tests_properties(Baseline.TheEnginesAgreeOnTheCatalogue PROPERTIES PROCESSORS 2)

function(poolproof_agree name)
  add_test(NAME Baseline.${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/agree ${PROJECT_BINARY_DIR}/baseline ${ARGN})
endfunction()

# With no bound, the two must agree. Under one they might not: see docs/speed.md.
poolproof_agree(SmallProgramsAgreeWithNoBound small none none)
poolproof_agree(PoolProgramsAgreeAtBound0 pool 0 0)
poolproof_agree(PoolProgramsAgreeAtBound1 pool 1 1)
poolproof_agree(ShutdownNowAgreesAtBound2 shutdown-now 2 2)
poolproof_agree(StockAtBound3FindsAllOfShutdownNow shutdown-now 3 none)

add_subdirectory(weak)

# The same programs on the checked types and unmodified, for models/baseline/twins.
add_executable(twin-checked EXCLUDE_FROM_ALL twin.cpp)
target_link_libraries(twin-checked PRIVATE poolproof::checker)
poolproof_settings(twin-checked FAST)
set_target_properties(twin-checked PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/baseline)
if(TARGET poolproof::instrumented)
  add_executable(twin-unmodified EXCLUDE_FROM_ALL twin.cpp)
  target_link_libraries(twin-unmodified PRIVATE poolproof::instrumented)
  target_compile_definitions(twin-unmodified PRIVATE UNMODIFIED)
  poolproof_settings(twin-unmodified)
  set_target_properties(twin-unmodified PROPERTIES EXPORT_COMPILE_COMMANDS OFF
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/baseline)
endif()

add_executable(promise EXCLUDE_FROM_ALL promise.cpp)
target_include_directories(promise PRIVATE ${PROJECT_SOURCE_DIR}/models)
target_link_libraries(promise PRIVATE poolproof::checker)
poolproof_settings(promise FAST)
set_target_properties(promise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/baseline)
