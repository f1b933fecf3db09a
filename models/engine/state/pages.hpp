// Zeroed memory that costs nothing until it is touched.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <tuple>

namespace poolproof::checker::detail {

/// Whether processes forked later see the same pages, or copies.
enum class Sharing : std::uint8_t { copied, shared };

template <class T>
class Pages {
 public:
  Pages(std::size_t count, Sharing sharing) : items_(nullptr, Unmap{count * sizeof(T)}) {
    const int flags = sharing == Sharing::shared ? MAP_SHARED : MAP_PRIVATE;
    void* const start = mmap(nullptr, count * sizeof(T), PROT_READ | PROT_WRITE,
                             flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED) throw std::bad_alloc();
    items_.reset(static_cast<T*>(start));
  }

  /// Only for pages that are not shared. The items may move.
  void grow(std::size_t count) {
    std::size_t& bytes = items_.get_deleter().bytes;
    void* const start =
        mremap(data(), bytes, count * sizeof(T), MREMAP_MAYMOVE);  // NOLINT(*-vararg)
    if (start == MAP_FAILED) throw std::bad_alloc();
    std::ignore = items_.release();
    items_.reset(static_cast<T*>(start));
    bytes = count * sizeof(T);
  }

  T* data() const { return items_.get(); }
  T* operator->() const { return items_.get(); }
  T& operator[](std::size_t index) const { return items_.get()[index]; }
  std::size_t size() const { return items_.get_deleter().bytes / sizeof(T); }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(T* items) const { munmap(items, bytes); }
  };

  std::unique_ptr<T, Unmap> items_;
};

}  // namespace poolproof::checker::detail
