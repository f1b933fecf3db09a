poolproof_test(testkit_test LIBRARIES poolproof::checker
  SOURCES check_test.cpp checked_compose_test.cpp checked_coroutine_test.cpp checked_pool_test.cpp
    checked_relay_test.cpp checked_scheduler_test.cpp scene_test.cpp standard_data_test.cpp
    standard_thread_test.cpp standard_waiting_test.cpp stray_assertion.cpp symmetric_test.cpp
    types_test.cpp)
target_sources(testkit_test PRIVATE checked_service_test.cpp)
target_include_directories(testkit_test PRIVATE ${PROJECT_SOURCE_DIR}/models)
set_source_files_properties(stray_assertion.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_executable(static_program static_program.cpp)
target_link_libraries(static_program PRIVATE poolproof::checker)
target_link_options(static_program PRIVATE -static-libstdc++ -static-libgcc)
poolproof_settings(static_program)
set_target_properties(static_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME Check.WorksWithAStaticRuntime COMMAND static_program)
add_test(NAME Check.WorksInTwoGiBOfAddressSpace
  COMMAND sh -c "ulimit -v 2097152 && exec \"$0\"" $<TARGET_FILE:static_program>)
