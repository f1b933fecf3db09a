// Coroutines: co_await pool.schedule(), co_await on a future, and a future as a coroutine's type.
//
//   poolproof::Future<int> answer(poolproof::ThreadPool& pool) {
//     co_await pool.schedule();
//     co_return co_await pool.submit([] { return 42; });
//   }
#pragma once

#include <poolproof/compose.hpp>

#include <poolproof/detail/awaiters.hpp>
#include <poolproof/detail/frame.hpp>

#include <coroutine>
#include <utility>

namespace poolproof {

/// Gives what get() would. The coroutine goes on where the future is made ready, or at once if it
/// is ready already. A future always becomes ready, so the coroutine is never left suspended.
/// @check{CheckedCoroutine.AnAwaitRacesWithTheResultAndACancel}
/// @check{Coroutines.ALongChainNeedsNoStack}
template <Runtime R, class T>
auto operator co_await(BasicFuture<R, T> future) {
  return detail::FutureAwaiter<R, BasicFuture<R, T>>(std::move(future));
}

/// The same, for any number of coroutines at once.
/// @check{Coroutines.ManyMayAwaitASharedFuture}
template <Runtime R, class T>
auto operator co_await(BasicSharedFuture<R, T> future) {
  return detail::FutureAwaiter<R, BasicSharedFuture<R, T>>(std::move(future));
}

}  // namespace poolproof

namespace std {

/// A coroutine may return a Future. It starts at once on its caller's thread, and its frame is
/// destroyed before the future becomes ready. Once the future is cancelled, each `co_await` of a
/// future or of schedule() throws TaskDropped as it ends.
/// @check{Coroutines.TheFrameIsGoneWhenTheFutureIsReady}
/// @check{Coroutines.ACancelledOneStopsAtItsNextAwait}
template <poolproof::Runtime R, class T, class... Parameters>
struct coroutine_traits<poolproof::BasicFuture<R, T>, Parameters...> {
  using promise_type = poolproof::detail::Frame<R, T>;
};

}  // namespace std
