// What stands between the scenarios and somebody else's pool. docs/adapter.md is the guide.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace poolproof::check {

template <class Adapter>
concept HasShutdown = requires(Adapter& pool) { pool.shutdown(); };

template <class Adapter>
concept HasJoin = requires(Adapter& pool) { pool.join(); };

/// What the scenarios need of a pool. Any thread or task may make any call, unless it says
/// otherwise.
///
///   Adapter(threads)   Makes a pool with no limit on its queue, to run that many tasks at once.
///   execute(task)      Says whether it accepted the task.
///
/// It has both of the next two, or neither. With neither, the destructor lets the accepted tasks
/// run and waits for them.
///
///   shutdown()         Refuses later tasks and lets the accepted ones run. It does not wait. It
///                      may be called more than once.
///   join()             Waits until the pool has finished. It is called once, after a shutdown.
///
/// More scenarios can run with each of these:
///
///   await_idle()       Waits for a moment with no task queued or running.
///   static constexpr bool survives_exceptions = true;
///   static constexpr Offers offers{...};
template <class Adapter>
concept PoolAdapter = requires(Adapter pool, std::function<void()> task) {
  Adapter(1);
  { pool.execute(std::move(task)) } -> std::same_as<bool>;
} && HasShutdown<Adapter> == HasJoin<Adapter>;

/// What a submission does when the queue is full.
enum class WhenFull : std::uint8_t {
  never,    ///< The queue has no limit.
  refuses,  ///< It may wait a while first.
  waits,    ///< For room, or by running the task itself.
};

/// What else an adapter has. Each is declared, so that no function is taken for one by its name.
struct Offers {
  /// submit(task) returns a future, or a std::optional of one that is empty for a refusal. Its
  /// get() is called at most once. That throws what the task did, or anything else if the task has
  /// been dropped.
  bool futures = false;

  /// cancel(future) drops the task if it is still queued, and says whether it did. Another thread
  /// may be in get(). It needs `futures`.
  bool cancel = false;

  /// shutdown_now() drops the queued tasks, and counts as a shutdown. It does not wait. It returns
  /// nothing, or how many it dropped.
  bool shutdown_now = false;

  /// resize(threads) sets how many tasks may run at once. It does not wait for any.
  bool resize = false;

  /// Adapter(threads, capacity) makes a pool in which at most that many tasks wait.
  WhenFull when_full = WhenFull::never;

  /// The capacity may be 0: a task goes straight to a thread that is free.
  bool hand_off = false;

  /// It promises less: a task may wait behind a running one, though another thread is free.
  bool queue_per_thread = false;
};

template <class Adapter>
concept HasOffers = std::same_as<decltype(Adapter::offers), const Offers>;

/// An adapter with its type erased. What it lacks is null.
struct BlackBox {
  using Task = std::function<void()>;

  std::function<std::shared_ptr<void>(int threads)> make;
  bool (*execute)(void* pool, Task task) = nullptr;
  void (*shutdown)(void* pool) = nullptr;
  void (*join)(void* pool) = nullptr;
  void (*await_idle)(void* pool) = nullptr;
  bool survives_exceptions = false;

  Offers offers{};
  std::shared_ptr<void> (*make_bounded)(int threads, int capacity) = nullptr;
  std::shared_ptr<void> (*submit)(void* pool, Task task) = nullptr;  ///< Gives null for a refusal.
  void (*get)(void* future) = nullptr;
  bool (*cancel)(void* pool, void* future) = nullptr;
  std::optional<std::size_t> (*shutdown_now)(void* pool) = nullptr;
  void (*resize)(void* pool, int threads) = nullptr;

  template <PoolAdapter Adapter>
  static BlackBox of();
};

namespace detail {

template <class Future>
std::shared_ptr<Future> keep_future(Future future) {
  return std::make_shared<Future>(std::move(future));
}

template <class Future>
std::shared_ptr<Future> keep_future(std::optional<Future> future) {
  return future ? keep_future(std::move(*future)) : nullptr;
}

template <class Adapter>
void add_futures(BlackBox& box) {
  using Kept = decltype(keep_future(std::declval<Adapter&>().submit(BlackBox::Task())));
  using Future = typename Kept::element_type;
  box.submit = [](void* pool, BlackBox::Task task) -> std::shared_ptr<void> {
    return keep_future(static_cast<Adapter*>(pool)->submit(std::move(task)));
  };
  box.get = [](void* future) { static_cast<Future*>(future)->get(); };
  if constexpr (Adapter::offers.cancel) {
    box.cancel = [](void* pool, void* future) -> bool {
      return static_cast<Adapter*>(pool)->cancel(*static_cast<Future*>(future));
    };
  }
}

template <class Adapter>
std::optional<std::size_t> shut_down_now(void* pool) {
  Adapter& adapter = *static_cast<Adapter*>(pool);
  if constexpr (std::is_void_v<decltype(adapter.shutdown_now())>) {
    adapter.shutdown_now();
    return std::nullopt;
  } else {
    return static_cast<std::size_t>(adapter.shutdown_now());
  }
}

template <class Adapter>
void add_offers(BlackBox& box) {
  constexpr Offers offers = Adapter::offers;
  static_assert(offers.futures || !offers.cancel, "`cancel` needs `futures`");
  static_assert(offers.when_full != WhenFull::never || !offers.hand_off,
                "`hand_off` needs `when_full`");
  box.offers = offers;
  if constexpr (offers.futures) add_futures<Adapter>(box);
  if constexpr (offers.shutdown_now) box.shutdown_now = shut_down_now<Adapter>;
  if constexpr (offers.resize) {
    box.resize = [](void* pool, int threads) { static_cast<Adapter*>(pool)->resize(threads); };
  }
  if constexpr (offers.when_full != WhenFull::never) {
    box.make_bounded = [](int threads, int capacity) -> std::shared_ptr<void> {
      return std::make_shared<Adapter>(threads, capacity);
    };
  }
}

}  // namespace detail

template <PoolAdapter Adapter>
BlackBox BlackBox::of() {
  BlackBox box{
      [](int threads) { return std::make_shared<Adapter>(threads); },
      [](void* pool, Task task) { return static_cast<Adapter*>(pool)->execute(std::move(task)); }};
  if constexpr (HasShutdown<Adapter>) {
    box.shutdown = [](void* pool) { static_cast<Adapter*>(pool)->shutdown(); };
    box.join = [](void* pool) { static_cast<Adapter*>(pool)->join(); };
  }
  if constexpr (requires(Adapter& pool) { pool.await_idle(); }) {
    box.await_idle = [](void* pool) { static_cast<Adapter*>(pool)->await_idle(); };
  }
  box.survives_exceptions = requires { requires Adapter::survives_exceptions; };
  if constexpr (HasOffers<Adapter>) detail::add_offers<Adapter>(box);
  return box;
}

}  // namespace poolproof::check
