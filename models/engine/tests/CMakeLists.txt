file(GLOB sources CONFIGURE_DEPENDS *.cpp)
poolproof_test(checker_tests SOURCES ${sources} LIBRARIES checked_engine poolproof::checker)
