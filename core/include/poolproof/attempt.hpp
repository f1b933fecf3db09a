// What try_execute and try_submit answer.
#pragma once

#include <cstdint>

#include <poolproof/future.hpp>

namespace poolproof {

enum class Refusal : std::uint8_t {
  none,
  full,       ///< There was no room in the queue, and no new thread. A later attempt may succeed.
  shut_down,  ///< No later attempt will.
};

/// True if the pool accepted the task.
/// @check{CheckedAttempt.ATaskIsEitherRunOrGivenBack}
template <Runtime R>
struct BasicAttempt {
  explicit operator bool() const { return refusal == Refusal::none; }

  Refusal refusal = Refusal::none;
  BasicTask<R> task;         ///< If it was refused: the task, to run, to offer again or to let go.
  TaskId id = TaskId::none;  ///< If it was accepted: for ThreadPool::remove.
};

/// The future is valid either way. That of a refused task becomes ready when the task is run, by
/// whatever thread or pool, and is `abandoned` if the task is destroyed first.
/// @check{TrySubmit.TheFutureFollowsTheTaskThatCameBack}
template <Runtime R, class T>
struct BasicSubmission : BasicAttempt<R> {
  BasicFuture<R, T> future;
};

}  // namespace poolproof
