// Futures that compose: then, handle and share, when_all and when_any, and a promise.
//
//   auto length = pool.submit(download).then([](std::string page) { return page.size(); });
#pragma once

#include <poolproof/thread_pool.hpp>

#include <poolproof/basic_promise.hpp>
#include <poolproof/basic_shared_future.hpp>
#include <poolproof/detail/gather.hpp>
#include <poolproof/detail/link.hpp>

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace poolproof {

template <class T>
using Promise = BasicPromise<RealRuntime, T>;
template <class T>
using SharedFuture = BasicSharedFuture<RealRuntime, T>;

template <Runtime R, class T>
template <class F>
auto BasicFuture<R, T>::then(F&& next) && {
  return detail::link<R, detail::Takes::value>(std::move(*this), std::forward<F>(next));
}

template <Runtime R, class T>
template <class F>
auto BasicFuture<R, T>::then(BasicThreadPool<R>& pool, F&& next, TaskOptions options) && {
  return detail::link<R, detail::Takes::value>(std::move(*this), std::forward<F>(next),
                                               detail::Trip<R>(pool, options));
}

template <Runtime R, class T>
template <class F>
auto BasicFuture<R, T>::handle(F&& next) && {
  return detail::link<R, detail::Takes::future>(std::move(*this), std::forward<F>(next));
}

template <Runtime R, class T>
BasicSharedFuture<R, T> BasicFuture<R, T>::share() && {
  return BasicSharedFuture<R, T>(std::move(*this));
}

/// A future that already has its value.
/// @check{Compose.WhenAllJoinsSeveralTypes}
template <class T>
Future<std::decay_t<T>> make_ready_future(T&& value) {
  Promise<std::decay_t<T>> promise;
  promise.set_value(std::forward<T>(value));
  return promise.get_future();
}

template <std::same_as<void> T = void>
Future<T> make_ready_future() {
  Promise<T> promise;
  promise.set_value();
  return promise.get_future();
}

/// Ready once all the futures are, with a vector of their values in order: nothing for `void`, and
/// `std::reference_wrapper` for references. If any failed or was dropped, it ends as the first such
/// one in the vector did, but still only once all are ready. With no futures it is ready at once.
/// @check{CheckedCompose.WhenAllWaitsForEveryFuture}
/// @check{Compose.WhenAllEndsAsItsFirstFailure}
template <Runtime R, class T>
auto when_all(std::vector<BasicFuture<R, T>> futures) {
  std::vector<detail::Completion<R>*> awaited;
  awaited.reserve(futures.size());
  for (const auto& future : futures) awaited.push_back(&detail::Futures::state_of(future));
  auto collect = [all = std::move(futures)]() mutable {
    if constexpr (std::is_void_v<T>) {
      for (auto& future : all) future.get();
    } else {
      std::vector<typename detail::Outcome<T>::Value> values;
      values.reserve(all.size());
      for (auto& future : all) values.push_back(future.get());
      return values;
    }
  };
  return detail::All<R, decltype(collect)>::make(std::move(awaited), std::move(collect));
}

/// The same for futures of several types. The value is a tuple, with `std::monostate` for `void`.
/// @check{Compose.WhenAllJoinsSeveralTypes}
template <Runtime R, class... T>
auto when_all(BasicFuture<R, T>... futures) {
  std::vector<detail::Completion<R>*> awaited{&detail::Futures::state_of(futures)...};
  auto collect = [... each = std::move(futures)]() mutable {
    // Braces take the values from left to right.
    return std::tuple<detail::Element<T>...>{detail::take_element(each)...};
  };
  return detail::All<R, decltype(collect)>::make(std::move(awaited), std::move(collect));
}

/// The value of when_any.
/// @check{CheckedCompose.WhenAnyTakesExactlyOneResult}
template <class T>
struct Winner {
  std::size_t index;  ///< Of the future, in the vector.
  T value;
};

template <>
struct Winner<void> {
  std::size_t index;  ///< Of the future, in the vector.
};

/// Ends as the first of the futures to become ready does, even if that one failed or was dropped.
/// The others are neither cancelled nor read, so keep copies to do either. They keep nothing of
/// this call. With no futures it throws std::invalid_argument.
/// @check{CheckedCompose.WhenAnyTakesExactlyOneResult}
/// @check{CheckedCompose.WhenAnyLeavesNothingOnALoser}
template <Runtime R, class T>
BasicFuture<R, Winner<T>> when_any(std::vector<BasicFuture<R, T>> futures) {
  if (futures.empty()) detail::refuse_value("futures", "empty", "when_any needs one");
  return detail::Race<R, T, Winner<T>>::make(std::move(futures));
}

}  // namespace poolproof
