# Each example checks its own result, and fails by its exit status.
foreach(example burst graceful_shutdown prometheus segments task_timing)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE poolproof::pool)
  poolproof_settings(example_${example})
  set_target_properties(example_${example} PROPERTIES
    OUTPUT_NAME ${example} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  add_test(NAME Example.${example} COMMAND example_${example})
  set_tests_properties(Example.${example} PROPERTIES TIMEOUT 300)
endforeach()
