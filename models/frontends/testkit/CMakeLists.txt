# Users know this as poolproof::checker.
poolproof_library(PUBLIC poolproof::pool poolproof_types
  PRIVATE poolproof_counterexample $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
add_library(poolproof::checker ALIAS poolproof_testkit)
set_target_properties(poolproof_testkit PROPERTIES EXPORT_NAME checker)
# A trace takes its lines from debugging information.
target_compile_options(poolproof_testkit PUBLIC -g)
# See engine/state/fresh_frames.cpp. g++ would refuse -pg beside a user's -fomit-frame-pointer.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(poolproof_testkit INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-pg -mfentry -fno-omit-frame-pointer>")
endif()

if(POOLPROOF_TESTS AND POOLPROOF_TOOLS)
  add_subdirectory(tests)
endif()
