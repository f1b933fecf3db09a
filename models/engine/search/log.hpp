// An array that is only appended to. A private one grows. One that forked processes share is
// reserved whole and never moves, and each process appends to a batch of places of its own.
//
// Place 0, and any place of a batch that was never filled, holds zeros.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "engine/state/invariant.hpp"
#include "engine/state/pages.hpp"

namespace poolproof::checker::detail {

template <class T>
class Log {
 public:
  Log() : Log(1024, Sharing::copied) {}

  /// A copy that processes forked from now on will share.
  Log shared_copy(std::size_t memory_bytes) const {
    const std::size_t wanted = std::min(memory_bytes / sizeof(T), most_items);
    Log copy(std::max(wanted, size()) + spare_items, Sharing::shared);
    std::memcpy(static_cast<void*>(copy.items_.data()), items_.data(), size() * sizeof(T));
    copy.size_->store(size());
    return copy;
  }

  /// Where the next item goes. It stays the same until keep() is called.
  std::uint32_t next_place() {
    if (batch_next_ != batch_end_) return batch_next_;
    if (!is_shared() && size() == capacity()) items_.grow(capacity() * 3 / 2);
    const std::uint32_t batch = is_shared() ? 256 : 1;
    batch_next_ = size_->fetch_add(batch, std::memory_order_relaxed);
    batch_end_ = batch_next_ + batch;
    POOLPROOF_INVARIANT(batch_end_ <= capacity());
    return batch_next_;
  }

  void keep() { ++batch_next_; }

  /// Adds that many places in a row, and returns the first.
  std::uint32_t add_places(std::size_t count) {
    if (!is_shared() && size() + count > capacity()) items_.grow((size() + count) * 3 / 2);
    const std::size_t first = size_->fetch_add(count, std::memory_order_relaxed);
    if (first + count > capacity()) throw std::bad_alloc();
    return first;
  }

  /// A forked process must not fill its parent's batch.
  void drop_batch() { batch_next_ = batch_end_; }

  T& operator[](std::uint32_t place) const { return items_[place]; }
  std::span<const T> items() const { return {items_.data(), size()}; }
  std::size_t size() const { return size_->load(); }
  std::size_t capacity() const { return items_.size(); }
  bool is_shared() const { return sharing_ == Sharing::shared; }
  bool full() const { return size() > (is_shared() ? capacity() - spare_items : most_items); }

 private:
  static constexpr std::size_t most_items = 1U << 31U;
  static constexpr std::size_t spare_items = 1U << 20U;  ///< For between two checks of full().

  Log(std::size_t capacity, Sharing sharing)
      : sharing_(sharing), size_(1, sharing), items_(capacity, sharing) {
    size_->store(1);
  }

  Sharing sharing_;
  Pages<std::atomic<std::uint32_t>> size_;
  Pages<T> items_;
  std::uint32_t batch_next_ = 0;
  std::uint32_t batch_end_ = 0;
};

}  // namespace poolproof::checker::detail
