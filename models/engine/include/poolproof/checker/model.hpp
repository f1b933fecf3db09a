// What a program under the checker can ask of it, beyond the types in runtime.hpp.
//
// All that such a program allocates, and its threads' stacks, are the state that the checker saves,
// restores and hashes. It may read memory from outside, but must not write to it.
#pragma once

#include <cstdint>
#include <functional>
#include <source_location>
#include <string_view>

#include <poolproof/checker/operation.hpp>
#include <poolproof/checker/trace.hpp>

namespace poolproof::checker::model {

using Where = std::source_location;

/// Records a violation. The execution goes on. This is not a step.
void violate(std::string_view property, std::string_view message);

/// Adds to the search's set of outcomes.
void record_outcome(std::string_view outcome);

/// Ends this execution here, whatever the other threads are doing.
[[noreturn]] void finish();

/// Ends the whole search, because the program makes no sense. The search throws BadProgram.
[[noreturn]] void refuse(std::string_view message);

/// One pointer of the program's own, as part of its state. It is null at the start.
void*& context();

/// The calling thread's number.
int current_thread();

// Steps of a test harness.

/// A step that depends on every other, and orders no memory.
void pause(Where where = Where::current());

/// The same, but it can be taken only while `ready` is true. That reads the program's memory, has
/// no effects and takes no step. What it reads changes only in observed steps.
void await(const std::function<bool()>& ready, Where where = Where::current());

// Observation. None of these is a step: each is part of the calling thread's latest one.

/// Says that this step reads or writes state that the properties share between threads, so that no
/// reduction may move it past another such step.
void observe();

/// Calls `watcher` right after each operation on `object`, on the thread that performs it and as
/// part of that step. The watcher takes no step, and calls observe() if the order matters to it.
void watch(const void* object, void (*watcher)(const Operation&));

/// Shows an Observer an Action::remark. It changes no state and costs nothing in a search.
void remark(const void* object, std::uint64_t first, std::uint64_t second,
            Where where = Where::current());

// Direction. Only thread 0 calls these.

/// In setup and closing there is one fair schedule, on which no time-out fires and no wake-up is
/// spurious. A program starts in Phase::explored.
void enter(Phase phase);

/// Returns once no other thread can take a step, except by a time-out or a spurious wake-up. Other
/// threads' steps so far happen before its return. Which thread runs next costs no preemption.
void await_rest();

/// At rest, fires a pending time-out and says whether it did. In Phase::explored the search tries
/// each of them, and none. Otherwise it is the first.
bool offer_time_out();

enum class ThreadState : std::uint8_t { ready, blocked, timed_wait, finished };

/// How many threads have started, thread 0 included.
int thread_count();
ThreadState state_of(int thread);

/// The mutex, condition or thread that a thread is blocked on, or null.
const void* blocker_of(int thread);

}  // namespace poolproof::checker::model
