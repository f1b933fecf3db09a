# Nothing here needs the checker, so it all builds under the sanitizers.
add_library(poolproof_rounds STATIC jitter.cpp mix.cpp play.cpp)
target_link_libraries(poolproof_rounds PUBLIC poolproof_play)
target_include_directories(poolproof_rounds PUBLIC ..)
poolproof_settings(poolproof_rounds UNITY FAST)

add_library(poolproof_soak STATIC soak.cpp)
target_link_libraries(poolproof_soak PUBLIC poolproof_rounds poolproof_report)
poolproof_settings(poolproof_soak)

if(POOLPROOF_TESTS)
  poolproof_test(soak_test SOURCES soak_test.cpp LIBRARIES poolproof_report)
  add_dependencies(soak_test pool-stress)
endif()
