// A callable that one thread may replace while others are calling it.
#pragma once

#include <utility>
#include <vector>

#include <poolproof/detail/shared.hpp>
#include <poolproof/runtime.hpp>

namespace poolproof::detail {

/// The first value lives as long as this does, and is read with no lock. A later one goes when it
/// has been replaced and its last lease has ended, never under the mutex, unless it has been
/// pinned.
template <Runtime R, class T>
class Replaceable {
  struct Later {
    const T value;
    Count<R> owners{};
  };

 public:
  /// Keeps a value alive. `value` is null if the callable is empty.
  struct Lease {
    const T* value;
    Shared<Later> owner{};
  };

  explicit Replaceable(T first = {}) : first_(std::move(first)) {}

  [[nodiscard]] Lease lease() const {
    if (const T* first = unreplaced_.load(); first != nullptr) return {*first ? first : nullptr};
    const Lock lock(mutex_);
    const Shared<Later>& later = state_->later;
    return {later ? &later->value : nullptr, later};
  }

  [[nodiscard]] T copy() const {
    const Lease leased = lease();
    return leased.value != nullptr ? *leased.value : T();
  }

  /// The present value, which then lives as long as this does.
  [[nodiscard]] const T& pin() {
    if (const T* first = unreplaced_.load(); first != nullptr) return *first;
    const Lock lock(mutex_);
    auto& [later, pinned] = *state_;
    if (!later) return none_;
    if (pinned.empty() || &*pinned.back() != &*later) pinned.push_back(later);
    return later->value;
  }

  /// It cannot throw if `value` is empty.
  void set(T value) {
    Shared<Later> other(value ? new Later{std::move(value)} : nullptr);
    const Lock lock(mutex_);
    std::swap(state_->later, other);
    unreplaced_.store(nullptr);
  }

 private:
  using Lock = typename R::template Lock<typename R::Mutex>;

  struct State {
    Shared<Later> later;
    std::vector<Shared<Later>> pinned;
  };

  const T first_;
  const T none_{};
  typename R::template Atomic<const T*> unreplaced_{&first_};
  mutable typename R::Mutex mutex_;
  typename R::template Guarded<State> state_{mutex_};
};

}  // namespace poolproof::detail
