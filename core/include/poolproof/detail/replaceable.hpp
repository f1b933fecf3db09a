// A callable that one thread may replace while others are calling it.
#pragma once

#include <forward_list>
#include <utility>

#include <poolproof/runtime.hpp>

namespace poolproof::detail {

/// Earlier values live as long as this does, so a reader needs no lock.
template <Runtime R, class T>
class Replaceable {
 public:
  explicit Replaceable(T value) : first_(std::move(value)) {}

  [[nodiscard]] const T& get() const { return *current_.load(); }

  void set(T value) {
    std::forward_list<T> node;
    node.push_front(std::move(value));
    const typename R::template Lock<typename R::Mutex> lock(mutex_);
    later_->splice_after(later_->before_begin(), node);
    current_.store(&later_->front());
  }

 private:
  const T first_;
  typename R::template Atomic<const T*> current_{&first_};
  typename R::Mutex mutex_;
  typename R::template Guarded<std::forward_list<T>> later_{mutex_};
};

}  // namespace poolproof::detail
