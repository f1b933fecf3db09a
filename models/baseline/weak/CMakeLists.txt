# The same comparison under weak memory. Only the benchmark builds stock Relacy's side.
add_executable(weak-ours ours.cpp)
target_link_libraries(weak-ours PRIVATE poolproof_types)

add_executable(weak-stock EXCLUDE_FROM_ALL stock.cpp)
target_include_directories(weak-stock SYSTEM PRIVATE ${POOLPROOF_RELACY_INCLUDE_DIR})

foreach(side IN ITEMS weak-ours weak-stock)
  poolproof_settings(${side} FAST)
  set_target_properties(${side} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/baseline)
endforeach()

add_test(NAME Baseline.LockFreeStructuresHoldAndEachWeakeningIsFound
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/verdicts $<TARGET_FILE:weak-ours> none)
