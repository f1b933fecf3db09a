file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pool-check ${sources})
target_link_libraries(pool-check PRIVATE poolproof_advise poolproof_fuzz)

# What `run` and its programs say to each other. The rest of the testkit would only slow the build.
set(testkit ../frontends/testkit)
target_sources(pool-check PRIVATE ${testkit}/schedule.cpp ${testkit}/settings.cpp)
target_include_directories(pool-check PRIVATE ${testkit}/include)
target_link_libraries(pool-check PRIVATE nlohmann_json::nlohmann_json)

poolproof_settings(pool-check UNITY)
