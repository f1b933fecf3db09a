// A unit of work: any callable, move-only or not, with or without a stop token.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include <poolproof/errors.hpp>
#include <poolproof/runtime.hpp>

namespace poolproof {

struct TaskOptions {
  std::int32_t priority = 0;  ///< Higher runs first in a priority queue. A FIFO queue ignores it.
  std::uint32_t tag = 0;      ///< Any number, for hooks and handlers to tell tasks apart.
};

/// Names a task's place in one pool's queue, and nothing in another's. It is `none` for a task that
/// was never queued.
enum class TaskId : std::uint64_t { none = 0 };

namespace detail {

template <Runtime R>
class TaskStore;

template <class F, class R>
concept TakesToken = std::invocable<F&, const typename R::StopToken&>;

template <class F, class R>
concept Runnable = std::invocable<F&> || TakesToken<F, R>;

template <class R, class F>
decltype(auto) invoke_task(F& callable, const typename R::StopToken& token) {
  if constexpr (TakesToken<F, R>) {
    return std::invoke(callable, token);
  } else {
    return std::invoke(callable);
  }
}

/// Throws if `callable` is a null pointer or an empty std::function.
template <class F>
void require_target(const F& callable) {
  if constexpr (std::is_pointer_v<F> || requires { callable.target_type(); }) {
    if (!callable) refuse_value("task", "empty", "it must be callable");
  }
}

/// The base of a callable that has a future to tell: it has drop(reason) and is_cancelled().
struct HasFuture {};

}  // namespace detail

/// Owns a callable. One of up to 40 bytes whose move cannot throw needs no allocation.
/// Moving a task never throws, and leaves the source empty.
template <Runtime R>
class BasicTask {
 public:
  using StopToken = typename R::StopToken;

  static constexpr std::size_t inline_size = 40;

  BasicTask() = default;

  template <class F, class Callable = std::decay_t<F>>
    requires(!std::same_as<Callable, BasicTask> && detail::Runnable<Callable, R>)
  BasicTask(F&& callable, TaskOptions options = {})  // NOLINT(*-explicit-*,*-forwarding-*)
      : options_(options) {
    if constexpr (!std::is_function_v<std::remove_reference_t<F>>) detail::require_target(callable);
    if constexpr (fits<Callable>) {
      ::new (storage_.data()) Callable(std::forward<F>(callable));
    } else {
      ::new (storage_.data()) Callable*(new Callable(std::forward<F>(callable)));
    }
    methods_ = &methods_of<Callable>;
  }

  BasicTask(BasicTask&& other) noexcept
      : storage_(other.storage_),
        methods_(other.methods_),
        options_(other.options_),
        id_(other.id_) {
    finish_move(other);
  }
  BasicTask& operator=(BasicTask&& other) noexcept {
    if (this != &other) {
      reset();
      storage_ = other.storage_;
      methods_ = other.methods_;
      options_ = other.options_;
      id_ = other.id_;
      finish_move(other);
    }
    return *this;
  }
  BasicTask(const BasicTask&) = delete;
  BasicTask& operator=(const BasicTask&) = delete;
  ~BasicTask() {
    if (methods_ != nullptr) reset();
  }

  explicit operator bool() const { return methods_ != nullptr; }

  /// Runs the callable on this thread. An empty task throws std::bad_function_call.
  void operator()(const StopToken& token = {}) {
    if (methods_ == nullptr) throw std::bad_function_call();
    methods_->run(storage_.data(), token);
  }

  [[nodiscard]] std::int32_t priority() const { return options_.priority; }
  [[nodiscard]] std::uint32_t tag() const { return options_.tag; }

  /// Whether it has a future, and that was cancelled.
  [[nodiscard]] bool is_cancelled() {
    return methods_ != nullptr && methods_->is_cancelled(storage_.data());
  }

  /// Destroys the callable. If it has a future that is not ready, that fails with `reason`.
  void reset(DropReason reason = DropReason::abandoned) noexcept {
    if (methods_ == nullptr) return;
    const auto destroy_callable = std::exchange(methods_, nullptr)->destroy;
    if (destroy_callable != nullptr) destroy_callable(storage_.data(), reason);
    forget();
  }

 private:
  friend class detail::TaskStore<R>;

  struct Methods {
    void (*run)(void*, const StopToken&);
    bool (*is_cancelled)(void*);
    void (*relocate)(void* from, void* to) noexcept;  ///< Null if copying the bytes will do.
    void (*destroy)(void*, DropReason) noexcept;      ///< Null if there is nothing to do.
  };

  template <class F>
  static constexpr bool fits = sizeof(F) <= inline_size && alignof(F) <= alignof(void*) &&
                               std::is_nothrow_move_constructible_v<F>;

  template <class F>
  static F& stored(void* storage) {
    if constexpr (fits<F>) {
      return *std::launder(static_cast<F*>(storage));
    } else {
      return **std::launder(static_cast<F**>(storage));
    }
  }

  template <class F>
  static void run(void* storage, const StopToken& token) {
    static_cast<void>(detail::invoke_task<R>(stored<F>(storage), token));
  }

  template <class F>
  static bool cancelled([[maybe_unused]] void* storage) {
    if constexpr (std::derived_from<F, detail::HasFuture>) return stored<F>(storage).is_cancelled();
    return false;
  }

  template <class F>
  static void relocate([[maybe_unused]] void* from, [[maybe_unused]] void* to) noexcept {
    if constexpr (fits<F>) {
      ::new (to) F(std::move(stored<F>(from)));
      std::destroy_at(std::addressof(stored<F>(from)));
    }
  }

  template <class F>
  static void destroy(void* storage, [[maybe_unused]] DropReason reason) noexcept {
    F* callable = std::addressof(stored<F>(storage));
    if constexpr (std::derived_from<F, detail::HasFuture>) callable->drop(reason);
    if constexpr (fits<F>) {
      std::destroy_at(callable);
    } else {
      delete callable;
    }
  }

  template <class F>
  static constexpr Methods methods_of{
      &run<F>, &cancelled<F>, !fits<F> || std::is_trivially_copyable_v<F> ? nullptr : &relocate<F>,
      fits<F>&& std::is_trivially_destructible_v<F> ? nullptr : &destroy<F>};

  /// The bytes have been copied, which is all that most callables need.
  void finish_move(BasicTask& other) noexcept {
    if (methods_ != nullptr && methods_->relocate != nullptr) {
      methods_->relocate(other.storage_.data(), storage_.data());
    }
    other.forget();
  }

  /// All empty tasks are alike, byte for byte, so the checker sees no history in one.
  void forget() noexcept {
    storage_ = {};
    methods_ = nullptr;
    options_ = {};
    id_ = TaskId::none;
  }

  alignas(void*) std::array<std::byte, inline_size> storage_{};
  const Methods* methods_ = nullptr;
  TaskOptions options_;
  TaskId id_ = TaskId::none;
};

}  // namespace poolproof
