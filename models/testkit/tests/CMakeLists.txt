poolproof_test(testkit_test LIBRARIES poolproof::catalog
  SOURCES black_box_test.cpp check_test.cpp checked_pool_test.cpp stray_assertion.cpp types_test.cpp)
target_include_directories(testkit_test PRIVATE ${PROJECT_SOURCE_DIR}/models)
set_source_files_properties(stray_assertion.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
