// Shared ownership whose count is the runtime's, so that the checker sees who frees what.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace poolproof::detail {

template <class R>
class AtomicCount {
 public:
  void up() { value_.fetch_add(1); }
  bool down() { return value_.fetch_sub(1) == 1; }

 private:
  typename R::template Atomic<std::int32_t> value_{0};
};

template <class R>
struct CountChoice : std::type_identity<AtomicCount<R>> {};

template <class R>
  requires requires { typename R::Count; }
struct CountChoice<R> : std::type_identity<typename R::Count> {};

template <class R>
using Count = typename CountChoice<R>::type;

/// T has a member `owners`, which is a Count.
template <class T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T* object) : object_(object) {
    if (object_ != nullptr) object_->owners.up();
  }
  Shared(const Shared& other) : Shared(other.object_) {}
  Shared(Shared&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Shared() {
    if (object_ != nullptr && object_->owners.down()) destroy(object_);
  }

  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  // Out of line, or g++ takes two owners in one function for a use after free.
  [[gnu::noinline]] static void destroy(T* object) { delete object; }

  T* object_ = nullptr;
};

}  // namespace poolproof::detail
