poolproof_test(pool_tests
  SOURCES allocation.cpp fork.cpp futures.cpp growth.cpp hooks.cpp lifetime.cpp options.cpp
    queues.cpp rejection.cpp thread_ends.cpp threads.cpp
  LIBRARIES poolproof::pool)
target_sources(pool_tests PRIVATE back_pressure.cpp first_calls.cpp metrics.cpp)

# allocation.cpp stands between the tests and operator new. Replacing the operator instead would
# clash with the sanitizers' own.
target_link_options(pool_tests PRIVATE LINKER:--wrap=_Znwm)

add_library(pool_with_macros OBJECT macros.cpp)
target_link_libraries(pool_with_macros PRIVATE poolproof::pool)
poolproof_settings(pool_with_macros)

# These take long to compile, so .ci/run builds them once, in its sanitizer's build, and not Asio's.
set(extras extras/compose.cpp extras/coroutines.cpp extras/scheduling.cpp)
poolproof_test(extras_deep SOURCES extras/asio.cpp ${extras} LIBRARIES poolproof::pool)
target_compile_options(extras_deep PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>) # Asio has fences.
if(POOLPROOF_SANITIZE)
  target_sources(pool_tests PRIVATE ${extras})
endif()
