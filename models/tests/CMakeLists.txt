poolproof_test(command_test
  SOURCES advise_spring_test.cpp advise_test.cpp command_test.cpp files_test.cpp findings_test.cpp
    install_test.cpp jobs_test.cpp overview_test.cpp package_test.cpp page_test.cpp
    released_test.cpp report_test.cpp scenario_test.cpp trace_test.cpp
  LIBRARIES poolproof_report)
target_compile_definitions(command_test PRIVATE POOLPROOF_SOURCE="${PROJECT_SOURCE_DIR}"
  POOLPROOF_INSTALLS=$<BOOL:${POOLPROOF_INSTALL}>)
add_dependencies(command_test pool-check poolproof_adapter)

# Needs clang, and `fuzzer-no-link` in POOLPROOF_SANITIZE.
add_executable(fuzz_readers EXCLUDE_FROM_ALL fuzz_readers.cpp)
target_link_libraries(fuzz_readers PRIVATE poolproof_report -fsanitize=fuzzer)
poolproof_settings(fuzz_readers)
