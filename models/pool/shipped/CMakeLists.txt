# The catalogue on poolproof::ThreadPool as it ships. Only play.cpp is instrumented, and it comes
# first. The rest is optimised, so that it calls no instrumented copy of an inline function.
add_library(shipped_witness STATIC main.cpp onlooker.cpp)
target_link_libraries(shipped_witness PUBLIC poolproof::checker poolproof_play)
target_include_directories(shipped_witness PUBLIC ${PROJECT_SOURCE_DIR}/models)
poolproof_settings(shipped_witness FAST UNITY)

add_executable(shipped_pool play.cpp)
target_link_libraries(shipped_pool PRIVATE poolproof::instrumented shipped_witness)
poolproof_settings(shipped_pool)
set_target_properties(shipped_pool PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# These contend for each lock, free the pool's state and a future's from either side, and sleep with
# and without a time-out. ci/deep plays the whole catalogue.
add_test(NAME ShippedPool.JdkHardenedHolds COMMAND shipped_pool jdk-hardened
  await-idle-vs-submit backlog-wakes-workers cancel-vs-start core-timeout-vs-submit
  destroy-from-task destroy-inside-execute full-caller-runs get-vs-submit race-for-core
  submit-vs-shutdown-now)
add_test(NAME ShippedPool.TomcatHardenedHolds COMMAND shipped_pool tomcat-hardened
  bug-65454 false-rejection renewal-race)
add_test(NAME ShippedPool.JdkLosesATask COMMAND shipped_pool jdk shutdown-backout)
# The standard library's weaker orders would make this one three times as long.
set_tests_properties(ShippedPool.JdkHardenedHolds PROPERTIES
  ENVIRONMENT "POOLPROOF_MEMORY_MODEL=sc;POOLPROOF_TIME_LIMIT=300")
set_tests_properties(ShippedPool.TomcatHardenedHolds PROPERTIES ENVIRONMENT POOLPROOF_BOUND=1)
set_tests_properties(ShippedPool.JdkLosesATask PROPERTIES
  PASS_REGULAR_EXPRESSION "no-lost-task is violated")
