// The headers must compile where min and max are macros, as <windows.h> makes them.
#include <cstddef>

#define min(a, b) min_is_a_macro
#define max(a, b) max_is_a_macro

#include <poolproof/coroutine.hpp>
#include <poolproof/scheduler.hpp>
#include <poolproof/sync.hpp>
#include <poolproof/thread_pool.hpp>

#if !defined(min) || !defined(max)
#error The headers must leave the macros as they were.
#endif

template class poolproof::BasicThreadPool<poolproof::RealRuntime>;
