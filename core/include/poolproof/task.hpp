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

#include <poolproof/detail/agenda.hpp>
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
class Executor;
template <Runtime R>
class StandIn;
template <Runtime R>
class Timetable;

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

enum class Ending : std::uint8_t {
  returned,
  failed,
  cancelled,
  unpublished,  ///< It has a result, and its future does not know yet.
};

/// The base of such a callable that runs on its worker's agenda: `Ending compute(token, agenda)`.
struct UsesAgenda : HasFuture {};

/// The base of one whose `compute` may say `unpublished`. Then `Ending publish(agenda)` follows.
struct HasHalves : UsesAgenda {};

}  // namespace detail

/// Owns a callable. One of up to 40 bytes whose move cannot throw needs no allocation. A priority
/// or a tag takes 8 of those bytes. Moving a task never throws, and leaves the source empty.
/// @check{Hardened.ASmallTaskAllocatesNothing}
/// @check{FirstCalls.ATaskThatFillsItsStorageKeepsItsOptions}
template <Runtime R>
class BasicTask {
 public:
  using StopToken = typename R::StopToken;

  static constexpr std::size_t inline_size = 40;

  BasicTask() = default;

  template <class F, class Callable = std::decay_t<F>>
    requires(!std::same_as<Callable, BasicTask> &&
             (std::derived_from<Callable, detail::UsesAgenda> || detail::Runnable<Callable, R>))
  BasicTask(F&& callable, TaskOptions options = {}) {  // NOLINT(*-explicit-*,*-forwarding-*)
    if constexpr (!std::is_function_v<std::remove_reference_t<F>>) detail::require_target(callable);
    if constexpr (fits<Callable> && sizeof(Callable) > options_place) {
      if (options.priority != 0 || options.tag != 0) {
        hold<Callable, Place::heap>(std::forward<F>(callable), options);
        return;
      }
    }
    hold<Callable, place_of<Callable>>(std::forward<F>(callable), options);
  }

  BasicTask(BasicTask&& other) noexcept : storage_(other.storage_), methods_(other.methods_) {
    finish_move(other);
  }
  BasicTask& operator=(BasicTask&& other) noexcept {
    if (this != &other) {
      reset();
      storage_ = other.storage_;
      methods_ = other.methods_;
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
  /// @check{Options.AnEmptyTaskIsRefused} @check{Hardened.AHandlerReceivesTheTask}
  void operator()(const StopToken& token = {}) {
    if (methods_ == nullptr) throw std::bad_function_call();
    detail::Agenda agenda;
    run(token, agenda);
  }

  [[nodiscard]] std::int32_t priority() const { return options().priority; }
  [[nodiscard]] std::uint32_t tag() const { return options().tag; }

  /// Whether it has a future, and that was cancelled.
  /// @check{purge-spares-live-tasks}
  [[nodiscard]] bool is_cancelled() {
    return methods_ != nullptr && methods_->is_cancelled != nullptr &&
           methods_->is_cancelled(storage_.data());
  }

  /// The callable if it is an F, and otherwise null, as for std::function.
  /// @check{Timings.TellTheWaitFromTheRunAndCountATaskOnce}
  template <class F>
  [[nodiscard]] F* target() {
    if (methods_ == &methods_of<F, Place::heap>) return &stored<F, Place::heap>(storage_.data());
    if (methods_ != &methods_of<F, place_of<F>>) return nullptr;
    return &stored<F, place_of<F>>(storage_.data());
  }

  /// Destroys the callable. If it has a future that is not ready, that fails with `reason`.
  /// @check{Hardened.ADroppedTasksFutureSaysWhy}
  void reset(DropReason reason = DropReason::abandoned) noexcept {
    if (methods_ == nullptr) return;
    const auto destroy_callable = std::exchange(methods_, nullptr)->destroy;
    if (destroy_callable != nullptr) destroy_callable(storage_.data(), reason);
    forget();
  }

 private:
  friend class detail::Executor<R>;
  friend class detail::StandIn<R>;
  friend class detail::Timetable<R>;
  using Ending = detail::Ending;

  /// The options lie here in the storage, unless the callable does.
  static constexpr std::size_t options_place = inline_size - sizeof(TaskOptions);

  enum class Place : std::uint8_t { storage, heap };

  struct Methods {
    Ending (*compute)(void*, const StopToken&, detail::Agenda&);
    Ending (*publish)(void*, detail::Agenda&);        ///< Null unless it has halves.
    bool (*is_cancelled)(void*);                      ///< Null unless it has a future.
    void (*relocate)(void* from, void* to) noexcept;  ///< Null if copying the bytes will do.
    void (*destroy)(void*, DropReason) noexcept;      ///< Null if there is nothing to do.
    bool has_options;
  };

  template <class F>
  static constexpr bool fits = sizeof(F) <= inline_size && alignof(F) <= alignof(void*) &&
                               std::is_nothrow_move_constructible_v<F>;

  template <class F>
  static constexpr Place place_of = fits<F> ? Place::storage : Place::heap;

  template <class F, Place place>
  static F& stored(void* storage) {
    if constexpr (place == Place::storage) {
      return *std::launder(static_cast<F*>(storage));
    } else {
      return **std::launder(static_cast<F**>(storage));
    }
  }

  template <class F, Place place>
  static Ending compute_with(void* storage, const StopToken& token,
                             [[maybe_unused]] detail::Agenda& agenda) {
    if constexpr (std::derived_from<F, detail::UsesAgenda>) {
      return stored<F, place>(storage).compute(token, agenda);
    } else {
      static_cast<void>(detail::invoke_task<R>(stored<F, place>(storage), token));
      return Ending::returned;
    }
  }

  template <class F, Place place>
  static Ending publish_with(void* storage, detail::Agenda& agenda) {
    return stored<F, place>(storage).publish(agenda);
  }

  template <class F, Place place>
  static bool cancelled(void* storage) {
    return stored<F, place>(storage).is_cancelled();
  }

  template <class F>
  static void relocate(void* from, void* to) noexcept {
    F& callable = stored<F, Place::storage>(from);
    ::new (to) F(std::move(callable));
    std::destroy_at(std::addressof(callable));  // NOLINT(*-use-after-move)
  }

  template <class F, Place place>
  static void destroy(void* storage, [[maybe_unused]] DropReason reason) noexcept {
    F* callable = std::addressof(stored<F, place>(storage));
    if constexpr (std::derived_from<F, detail::HasFuture>) callable->drop(reason);
    if constexpr (place == Place::storage) {
      std::destroy_at(callable);
    } else {
      delete callable;
    }
  }

  template <class F, Place place>
  static consteval Methods make_methods() {
    constexpr bool is_inside = place == Place::storage;
    Methods methods{};
    methods.compute = &compute_with<F, place>;
    if constexpr (std::derived_from<F, detail::HasHalves>) {
      methods.publish = &publish_with<F, place>;
    }
    if constexpr (std::derived_from<F, detail::HasFuture>) {
      methods.is_cancelled = &cancelled<F, place>;
    }
    if constexpr (is_inside && !std::is_trivially_copyable_v<F>) methods.relocate = &relocate<F>;
    if constexpr (!is_inside || !std::is_trivially_destructible_v<F>) {
      methods.destroy = &destroy<F, place>;
    }
    methods.has_options = !is_inside || sizeof(F) <= options_place;
    return methods;
  }

  template <class F, Place place>
  static constexpr Methods methods_of = make_methods<F, place>();

  template <class Callable, Place place, class F>
  void hold(F&& callable, [[maybe_unused]] TaskOptions options) {
    if constexpr (place == Place::storage) {
      ::new (storage_.data()) Callable(std::forward<F>(callable));
    } else {
      ::new (storage_.data()) Callable*(new Callable(std::forward<F>(callable)));
    }
    methods_ = &methods_of<Callable, place>;
    if constexpr (methods_of<Callable, place>.has_options) {
      ::new (&storage_[options_place]) TaskOptions(options);
    }
  }

  [[nodiscard]] TaskOptions options() const {
    if (methods_ == nullptr || !methods_->has_options) return {};
    const void* const place = &storage_[options_place];
    return *std::launder(static_cast<const TaskOptions*>(place));
  }

  Ending run(const StopToken& token, detail::Agenda& agenda) {
    const Ending ending = compute(token, agenda);
    if (ending != Ending::unpublished) return ending;
    agenda.before_result();
    const Ending published = publish(agenda);
    agenda.run();
    return published;
  }

  Ending compute(const StopToken& token, detail::Agenda& agenda) {
    return methods_->compute(storage_.data(), token, agenda);
  }
  Ending publish(detail::Agenda& agenda) { return methods_->publish(storage_.data(), agenda); }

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
  }

  alignas(void*) std::array<std::byte, inline_size> storage_{};
  const Methods* methods_ = nullptr;
};

}  // namespace poolproof
