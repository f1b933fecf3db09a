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

#include <poolproof/checker/detail/box.hpp>
#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/detail/remarks.hpp>
#include <poolproof/checker/model.hpp>

namespace poolproof::checker {

/// A thread's identity. The default is that of no thread.
struct ThreadId {
  int number = -1;          ///< As in Operation::thread.
  int identity = number;    ///< A thread may have that of one which has ended.
  std::uint64_t token = 0;  ///< In place of both, under Program::nameless_users.

  /// What a Thread calls its own.
  static ThreadId of_numbered_thread() {
    const int own = model::current_thread();
    return {own, detail::identity_of(own)};
  }

  /// What a user's thread does.
  static ThreadId of_users_thread() {
    if (!detail::has_nameless_users()) return of_numbered_thread();
    return {.token = detail::own_token(detail::Token::id)};
  }

  /// What ids are sorted and hashed by. To ask it of a token ends the reduction "symmetry".
  int rank() const { return token != 0 ? detail::number_of(token) : identity; }

  bool operator==(const ThreadId& other) const {
    return identity == other.identity && token == other.token;
  }
  auto operator<=>(const ThreadId& other) const { return rank() <=> other.rank(); }
};

/// As std::thread. The new thread runs at once, up to its first operation. A user's takes the id of
/// one that has ended and been joined or detached, as with glibc. Under Program::nameless_users it
/// is as a NamelessThread instead.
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
      : handle_(spawn(std::forward<Body>(body), where)) {}

  template <class F, class... Arguments>
    requires(is_users && std::invocable<std::decay_t<F>, std::decay_t<Arguments>...>)
  explicit BasicThread(F&& function, Arguments&&... arguments)
      : handle_(
            spawn(std::bind_front(std::forward<F>(function), std::forward<Arguments>(arguments)...),
                  Where::current())) {}

  BasicThread(BasicThread&& other) noexcept { take_from(other); }
  BasicThread& operator=(BasicThread&& other) noexcept {
    require_released();
    take_from(other);
    return *this;
  }
  ~BasicThread() { require_released(); }

  /// The search must try this on both sides of another thread's join.
  bool joinable() const {
    if constexpr (is_users) detail::touch(this, detail::Use::read);
    return handle_ != 0;
  }
  ThreadId get_id() const {
    if (!has_token()) return {number(), static_cast<int>(handle_ >> 8U) - 1};
    detail::single_out(this);
    return {.token = detail::id_in(handle_)};
  }

  void swap(BasicThread& other) noexcept {
    if (has_token()) detail::single_out(this);
    if (other.has_token()) detail::single_out(&other);
    std::swap(handle_, other.handle_);
  }

  void join(Where where = Where::current()) {
    if constexpr (is_users) detail::may_block(where);
    require_joinable();
    const std::uint64_t handle = handle_;
    if (has_token() ? detail::id_in(handle) == ThreadId::of_users_thread().token
                    : number() == model::current_thread()) {
      if (has_token()) detail::single_out(this);
      throw std::system_error(std::make_error_code(std::errc::resource_deadlock_would_occur),
                              "a thread joins itself");
    }
    if (has_token()) {
      detail::join_nameless(handle, this, where);
    } else {
      detail::step(Action::join, nullptr, std::uint64_t(number()), detail::word_of(this), where);
    }
    if (handle_ != handle) {
      detail::fail("data-race", "A thread is joined, detached or moved while another joins it.");
    }
    let_go();
  }
  void detach() {
    require_joinable();
    if (has_token()) detail::single_out(this);
    let_go();
  }

  static unsigned hardware_concurrency() { return 2; }

 private:
  template <class Body>
  static std::uint64_t spawn(Body&& body, Where where) {
    constexpr detail::Flags flags = is_users ? detail::reuses_id : detail::sequential;
    const auto [run, stored] = detail::box(std::forward<Body>(body));
    if (is_users && detail::has_nameless_users()) return detail::spawn_nameless(run, stored, where);
    const auto child = static_cast<int>(detail::step(Action::spawn, nullptr, detail::word_of(run),
                                                     detail::word_of(stored), where, flags));
    return std::uint64_t(detail::identity_of(child) + 1) << 8U | std::uint64_t(child + 1);
  }

  void take_from(BasicThread& other) {
    if (other.has_token()) return detail::move_handle(other.handle_, handle_);
    handle_ = std::exchange(other.handle_, 0);
  }

  bool has_token() const { return handle_ > UINT16_MAX; }
  int number() const { return static_cast<int>(handle_ & 0xFFU) - 1; }

  void let_go() {
    if constexpr (is_users) {
      detail::touch(this, detail::Use::write);
      if (!has_token()) detail::give_up_identity(number());
    }
    handle_ = 0;
  }

  void require_joinable() const {
    if (joinable()) return;
    throw std::system_error(std::make_error_code(std::errc::invalid_argument),
                            "a thread that is not joinable is joined or detached");
  }
  void require_released() const {
    if (handle_ != 0)
      detail::fail("exception", "A thread is destroyed while it is still joinable.");
  }

  /// A token, or a byte each for one more than its identity and number.
  std::uint64_t handle_ = 0;
};

using Thread = BasicThread<Client::harness>;

}  // namespace poolproof::checker

template <>
struct std::hash<poolproof::checker::ThreadId> {
  std::size_t operator()(poolproof::checker::ThreadId id) const {
    return std::hash<int>()(id.rank());
  }
};
