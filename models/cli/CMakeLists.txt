file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pool-check ${sources})
target_link_libraries(pool-check PRIVATE poolproof_fuzz)
poolproof_settings(pool-check UNITY)
