# Our search beside stock Relacy's. They are two programs, because each replaces operator new.
add_executable(baseline-stock stock.cpp)
target_link_libraries(baseline-stock PRIVATE poolproof::pool)
target_compile_options(baseline-stock PRIVATE -U_FORTIFY_SOURCE)  # It rejects a jump between fibers.

add_executable(baseline-ours ours.cpp)
target_link_libraries(baseline-ours PRIVATE poolproof::pool poolproof_checker)

foreach(side IN ITEMS baseline-stock baseline-ours)
  poolproof_settings(${side} FAST)
  set_target_properties(${side} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/baseline)
endforeach()
