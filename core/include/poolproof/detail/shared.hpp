// Shared ownership whose count is a runtime atomic, so that the checker sees who frees what.
#pragma once

#include <cstdint>
#include <utility>

namespace poolproof::detail {

/// T has a member `owners`, an atomic that starts at 0.
template <class T>
class Shared {
 public:
  Shared() = default;
  explicit Shared(T* object) : object_(object) {
    if (object_ != nullptr) object_->owners.fetch_add(1);
  }
  Shared(const Shared& other) : Shared(other.object_) {}
  Shared(Shared&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Shared& operator=(Shared other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Shared() {
    if (object_ != nullptr && object_->owners.fetch_sub(1) == 1) destroy(object_);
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
