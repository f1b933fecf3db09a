poolproof_library(FAST PUBLIC poolproof_types poolproof_play)
# Both leave fewer dead values on the stack, and so fewer states. See engine/state/fresh_frames.cpp.
target_compile_options(poolproof_harness PRIVATE -Os)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(poolproof_harness PRIVATE -pg -mfentry)
endif()
# The pool under the checker is the slowest unit to compile, so the wording of traces is apart.
set_source_files_properties(narrator.cpp wording.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0)

if(POOLPROOF_TESTS)
  poolproof_test(harness_test SOURCES tests/defects_test.cpp tests/repairs_test.cpp
    LIBRARIES poolproof_harness poolproof_findings)
endif()
