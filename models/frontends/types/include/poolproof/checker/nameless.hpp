// Threads that a program can tell apart only by comparing them, so that a search of a program with
// Program::nameless can take one for another.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <system_error>
#include <type_traits>
#include <utility>

#include <poolproof/checker/detail/box.hpp>
#include <poolproof/checker/detail/calls.hpp>

namespace poolproof::checker {

/// It has no order and no hash. The default is that of no thread.
class NamelessId {
 public:
  NamelessId() = default;

  static NamelessId of_this_thread() { return NamelessId(detail::own_token(detail::Token::id)); }

  bool operator==(const NamelessId&) const = default;

 private:
  friend class NamelessThread;
  explicit NamelessId(std::uint64_t token) : token_(token) {}

  std::uint64_t token_ = 0;
};

/// As checker::Thread. Where a block of the heap holds nothing but these and zeros, as a
/// std::vector's does, their order in it must not matter to the program.
class NamelessThread {
  using Where = detail::Where;

 public:
  NamelessThread() = default;

  template <class Body>
    requires std::invocable<std::decay_t<Body>>
  explicit NamelessThread(Body&& body, Where where = Where::current()) {
    const auto [run, stored] = detail::box(std::forward<Body>(body));
    token_ = detail::spawn_nameless(run, stored, where);
  }

  NamelessThread(NamelessThread&& other) noexcept : token_(std::exchange(other.token_, 0)) {}
  NamelessThread& operator=(NamelessThread&& other) noexcept {
    require_released();
    token_ = std::exchange(other.token_, 0);
    return *this;
  }
  ~NamelessThread() { require_released(); }

  bool joinable() const { return token_ != 0; }
  NamelessId get_id() const { return NamelessId(joinable() ? detail::id_in(token_) : 0); }

  void join(Where where = Where::current()) {
    require(joinable(), std::errc::invalid_argument);
    require(get_id() != NamelessId::of_this_thread(), std::errc::resource_deadlock_would_occur);
    detail::join_nameless(token_, this, where);
    token_ = 0;
  }
  void detach() {
    require(joinable(), std::errc::invalid_argument);
    token_ = 0;
  }

 private:
  static void require(bool holds, std::errc error) {
    if (!holds) throw std::system_error(std::make_error_code(error));
  }
  void require_released() const {
    if (joinable()) detail::fail("exception", "A thread is destroyed while it is still joinable.");
  }

  std::uint64_t token_ = 0;
};

}  // namespace poolproof::checker
