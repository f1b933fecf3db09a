file(GLOB sources CONFIGURE_DEPENDS *.cpp)
poolproof_test(checker_tests SOURCES ${sources} LIBRARIES checked_engine poolproof::checker)
set_source_files_properties(axioms.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
