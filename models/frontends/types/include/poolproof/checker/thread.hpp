// std::thread under the checker.
#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <system_error>
#include <type_traits>
#include <utility>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/detail/remarks.hpp>
#include <poolproof/checker/model.hpp>

namespace poolproof::checker {

/// A thread's identity. The default is that of no thread.
struct ThreadId {
  int number = -1;        ///< As in Operation::thread.
  int identity = number;  ///< A thread may have that of one which has ended.

  bool operator==(const ThreadId& other) const { return identity == other.identity; }
  auto operator<=>(const ThreadId& other) const { return identity <=> other.identity; }
};

/// As std::thread. The new thread runs at once, up to its first operation. A user's takes the id of
/// one that has ended and been joined or detached, as with glibc.
template <Client client>
class BasicThread {
  using Where = detail::Where;
  static constexpr bool is_users = client == Client::user;

 public:
  using id = ThreadId;

  BasicThread() = default;

  template <class Body>
    requires(!is_users && std::invocable<std::decay_t<Body>>)
  explicit BasicThread(Body&& body, Where where = Where::current())
      : id_(spawn(std::forward<Body>(body), where)) {}

  template <class F, class... Arguments>
    requires(is_users && std::invocable<std::decay_t<F>, std::decay_t<Arguments>...>)
  explicit BasicThread(F&& function, Arguments&&... arguments)
      : id_(spawn(std::bind_front(std::forward<F>(function), std::forward<Arguments>(arguments)...),
                  Where::current())) {}

  BasicThread(BasicThread&& other) noexcept : id_(std::exchange(other.id_, {})) {}
  BasicThread& operator=(BasicThread&& other) noexcept {
    require_released();
    id_ = std::exchange(other.id_, {});
    return *this;
  }
  ~BasicThread() { require_released(); }

  /// The search must try this on both sides of another thread's join.
  bool joinable() const {
    if constexpr (is_users) detail::touch(this, detail::Use::read);
    return id_ != ThreadId();
  }
  ThreadId get_id() const { return id_; }

  void swap(BasicThread& other) noexcept { std::swap(id_, other.id_); }

  void join(Where where = Where::current()) {
    if constexpr (is_users) detail::may_block(where);
    require_joinable();
    const int number = id_.number;
    if (number == model::current_thread()) {
      throw std::system_error(std::make_error_code(std::errc::resource_deadlock_would_occur),
                              "a thread joins itself");
    }
    detail::step(Action::join, nullptr, static_cast<std::uint64_t>(number), detail::word_of(this),
                 where);
    if (id_.number != number) {
      detail::fail("data-race", "A thread is joined, detached or moved while another joins it.");
    }
    let_go();
  }
  void detach() {
    require_joinable();
    let_go();
  }

  static unsigned hardware_concurrency() { return 2; }

 private:
  template <class Body>
  static ThreadId spawn(Body&& body, Where where) {
    constexpr detail::Flags flags = is_users ? detail::reuses_id : detail::sequential;
    using Stored = std::decay_t<Body>;
    void (*const run)(void*) = [](void* stored) {
      const std::unique_ptr<Stored> owned(static_cast<Stored*>(stored));
      std::move (*owned)();
    };
    auto* const stored = std::make_unique<Stored>(std::forward<Body>(body)).release();
    const auto number = static_cast<int>(detail::step(Action::spawn, nullptr, detail::word_of(run),
                                                      detail::word_of(stored), where, flags));
    return {number, detail::identity_of(number)};
  }

  void let_go() {
    if constexpr (is_users) {
      detail::touch(this, detail::Use::write);
      detail::give_up_identity(id_.number);
    }
    id_ = {};
  }

  void require_joinable() const {
    if (joinable()) return;
    throw std::system_error(std::make_error_code(std::errc::invalid_argument),
                            "a thread that is not joinable is joined or detached");
  }
  void require_released() const {
    if (id_ != ThreadId())
      detail::fail("exception", "A thread is destroyed while it is still joinable.");
  }

  ThreadId id_;
};

using Thread = BasicThread<Client::harness>;

}  // namespace poolproof::checker

template <>
struct std::hash<poolproof::checker::ThreadId> {
  std::size_t operator()(poolproof::checker::ThreadId id) const {
    return std::hash<int>()(id.identity);
  }
};
