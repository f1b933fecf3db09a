// Delayed and periodic tasks on a pool. basic_scheduler.hpp documents the functions.
//
//   poolproof::Scheduler scheduler(pool);
//   auto heartbeat = scheduler.schedule_at_fixed_rate(0s, 5s, send_heartbeat);
#pragma once

#include <poolproof/thread_pool.hpp>

// <windows.h> makes these macros, and some standard headers cannot bear that.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include <poolproof/basic_scheduler.hpp>
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace poolproof {

using Scheduler = BasicScheduler<RealRuntime>;

}  // namespace poolproof
