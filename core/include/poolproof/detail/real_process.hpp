// The real process: see process.hpp. Each shared library may have its own copy of the statics here,
// so an object keeps the address of the copy that it began with.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <new>

#include <poolproof/detail/process.hpp>

#if defined(__linux__) || defined(__APPLE__)
#include <pthread.h>
#endif

namespace poolproof::detail {

struct RealProcess : NoProcess {
  class ThreadMark {
   public:
    void put_on() const { worn_() = number_; }
    [[nodiscard]] bool is_on() const { return worn_() == number_; }

   private:
    static std::uint64_t& worn() {
      thread_local std::uint64_t number = 0;  // It has no destructor, so it outlives those that do.
      return number;
    }
    static inline std::atomic<std::uint64_t> marks_made{0};

    std::uint64_t& (*worn_)() = &worn;
    std::uint64_t number_ = ++marks_made;
  };

  static std::uint64_t moment() {
    return static_cast<std::uint64_t>(std::chrono::steady_clock::now().time_since_epoch().count());
  }

#if defined(__linux__) || defined(__APPLE__)
  /// Counts forks, because getpid() would cost each submission a system call. A child has one
  /// thread when its count rises, so no order is needed.
  class Origin {
   public:
    void settle() {
      settled_.store(generation_->load(std::memory_order_relaxed), std::memory_order_relaxed);
    }
    [[nodiscard]] bool is_inherited() const {
      const std::uint32_t settled = settled_.load(std::memory_order_relaxed);
      return settled != 0 && settled != generation_->load(std::memory_order_relaxed);
    }

   private:
    static const std::atomic<std::uint32_t>* count_forks() {
      static std::atomic<std::uint32_t> generation{1};
      static const auto* const counted = [] {
        if (pthread_atfork(nullptr, nullptr, [] { ++generation; }) != 0) throw std::bad_alloc();
        return &generation;
      }();
      return counted;
    }

    const std::atomic<std::uint32_t>* generation_ = count_forks();
    std::atomic<std::uint32_t> settled_{0};
  };
#endif

#ifdef PTHREAD_CANCEL_DISABLE
  class Uncancellable {
   public:
    Uncancellable() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
    Uncancellable(const Uncancellable&) = delete;
    Uncancellable& operator=(const Uncancellable&) = delete;
    ~Uncancellable() { pthread_setcancelstate(before_, &before_); }

   private:
    int before_ = 0;
  };
#endif
};

}  // namespace poolproof::detail
