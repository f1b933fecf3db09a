# Nothing here needs Java to build.
add_library(poolproof_jvm STATIC
  compare.cpp races.cpp scripts.cpp snapshot.cpp stepwise.cpp suspects.cpp upstream.cpp)
target_link_libraries(poolproof_jvm PUBLIC poolproof_harness poolproof_report
  PRIVATE poolproof_invent nlohmann_json::nlohmann_json)
target_include_directories(poolproof_jvm PUBLIC ..)
poolproof_settings(poolproof_jvm UNITY)
# The pool on the checker's runtime shares a unit with nothing else.
set_source_files_properties(stepwise.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(poolproof_jvm_main OBJECT main.cpp)
target_link_libraries(poolproof_jvm_main PUBLIC poolproof_jvm)
poolproof_settings(poolproof_jvm_main)

add_executable(pool-stress-jvm)
target_link_libraries(pool-stress-jvm PRIVATE poolproof_jvm_main)
poolproof_settings(pool-stress-jvm)

# The program finds the driver's sources beside the catalogue.
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/driver ${PROJECT_BINARY_DIR}/share/poolproof/jvm
  SYMBOLIC)

if(POOLPROOF_TESTS)
  add_subdirectory(tests)
endif()
