# Our search beside stock Relacy's. They are two programs, because each replaces operator new.
add_executable(baseline-stock stock.cpp)
target_link_libraries(baseline-stock PRIVATE poolproof::pool)

add_executable(baseline-ours ours.cpp)
target_link_libraries(baseline-ours PRIVATE poolproof::pool poolproof_types)

foreach(side IN ITEMS baseline-stock baseline-ours)
  poolproof_settings(${side} FAST)
  set_target_properties(${side} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/baseline)
endforeach()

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
