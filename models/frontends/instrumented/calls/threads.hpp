// The beginning and the end of a native program's threads.
#pragma once

#include <functional>

#include "frontends/instrumented/runtime.hpp"

namespace poolproof::instrumented {

/// Thread 0. When the body returns, the process ends, whatever the other threads are doing.
[[noreturn]] void run_main_thread(const std::function<void()>& body);

/// Calls the functions on a list and those that they add, the latest first.
void say_farewells(Farewell*& list);

/// As `exit`.
[[noreturn]] void exit_process(int status);

}  // namespace poolproof::instrumented
