// The one header that a program needs. basic_thread_pool.hpp documents the pool's functions, and
// options.hpp its options.
//
//   poolproof::ThreadPool pool({.core = 2, .max = 8, .queue_capacity = 100});
//   auto answer = pool.submit([] { return 42; });
//   answer.get();
#pragma once

// <windows.h> makes these macros, and some standard headers cannot bear that.
#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
#include <poolproof/basic_thread_pool.hpp>
#include <poolproof/real_runtime.hpp>
#include <poolproof/sizes.hpp>
#pragma pop_macro("max")
#pragma pop_macro("min")

namespace poolproof {

using ThreadPool = BasicThreadPool<RealRuntime>;
using Options = BasicOptions<RealRuntime>;
using Task = BasicTask<RealRuntime>;
using ThreadPlan = BasicThreadPlan<RealRuntime>;
template <class T>
using Future = BasicFuture<RealRuntime, T>;
using WaitLimit = BasicWaitLimit<RealRuntime>;
using Attempt = BasicAttempt<RealRuntime>;
template <class T>
using Submission = BasicSubmission<RealRuntime, T>;

}  // namespace poolproof
