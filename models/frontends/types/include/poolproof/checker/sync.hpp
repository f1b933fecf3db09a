// Mutexes, conditions, threads and time under the checker, shaped like the standard ones.
#pragma once

#include <poolproof/checker/condition.hpp>
#include <poolproof/checker/mutex.hpp>
#include <poolproof/checker/thread.hpp>
#include <poolproof/checker/time.hpp>
