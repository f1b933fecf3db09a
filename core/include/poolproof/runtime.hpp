// Everything that the pool shares between threads goes through a Runtime. One runtime is real
// threads (real_runtime.hpp); the model checker supplies the other, and so runs the same code.
#pragma once

#include <chrono>
#include <concepts>
#include <condition_variable>
#include <functional>
#include <string>

namespace poolproof {

/// The types are shaped like the standard ones, and every atomic access is sequentially consistent.
///
///   Lock<M>      Holds a Mutex or a RecursiveMutex, as std::unique_lock does.
///   Deadline     The end of a wait. It is opaque, because the checker keeps no absolute time.
///   Guarded<T>   Data that only the holder of one mutex may touch.
///   Plain<T>     Data whose accesses must be ordered by some other means.
///   Gap          Padding that keeps two members off one cache line.
///
/// Before it sleeps, a waiter unlocks, calls `pause()`, locks and looks again, `looks_before_sleep`
/// times. Other threads cannot tell such a look from a wait that wakes spuriously. If the
/// runtime has `may_look()` and that says false, the waiter sleeps at once.
///
/// A runtime also has `note(Note)`, the seam that detail/seam.hpp describes. It may have a `Count`
/// of owners, which starts at 0 and has `up()` and `down()`, true at 0. Otherwise an Atomic serves.
/// It may also have a `Process`, which detail/process.hpp describes, and a `Counter`, which
/// detail/counters.hpp does.
template <class R>
concept Runtime = requires(
    typename R::template Atomic<int> atomic, int value, typename R::Mutex mutex,
    typename R::RecursiveMutex recursive, typename R::template Lock<typename R::Mutex> lock,
    typename R::Condition condition, typename R::Thread thread, typename R::StopSource source,
    typename R::template Guarded<int> guarded, typename R::template Plain<int> plain,
    std::chrono::nanoseconds duration, std::function<void()> body, std::string name) {
  { atomic.load() } -> std::same_as<int>;
  atomic.store(value);
  { atomic.exchange(value) } -> std::same_as<int>;
  { atomic.fetch_add(value) } -> std::same_as<int>;
  { atomic.fetch_sub(value) } -> std::same_as<int>;
  { atomic.compare_exchange_strong(value, value) } -> std::same_as<bool>;

  (typename R::template Lock<typename R::RecursiveMutex>(recursive));
  lock.unlock();
  lock.lock();
  condition.wait(lock);
  { condition.wait_until(lock, R::deadline_after(duration)) } -> std::same_as<std::cv_status>;
  condition.notify_one();
  condition.notify_all();

  (typename R::Thread(body));
  { thread.joinable() } -> std::same_as<bool>;
  thread.join();
  thread.detach();
  { thread.get_id() } -> std::same_as<typename R::ThreadId>;
  { R::this_thread() } -> std::same_as<typename R::ThreadId>;
  R::name_this_thread(name);
  R::Clock::now();
  R::pause();
  { R::looks_before_sleep } -> std::convertible_to<int>;
  typename R::Gap;

  source.request_stop();
  { source.get_token() } -> std::same_as<typename R::StopToken>;
  { source.get_token().stop_requested() } -> std::same_as<bool>;
  (typename R::template StopCallback<std::function<void()>>(source.get_token(), body));

  (typename R::template Guarded<int>(mutex));  // Or a RecursiveMutex. T is value-initialised.
  { *guarded } -> std::same_as<int&>;          // And operator->, both also on a const object.
  { plain.read() } -> std::same_as<const int&>;
  { plain.write() } -> std::same_as<int&>;
};

}  // namespace poolproof
