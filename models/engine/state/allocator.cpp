// Replaces the global allocation functions, and those for exceptions. The array and nothrow forms
// of the standard library call these. It also hears when a local static is initialised, because
// that outlives the program and so must not be allocated in its heaps.
#include "engine/state/allocator.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>
#include <utility>

// NOLINTBEGIN(*-no-malloc, *-owning-memory, *-reserved-identifier, *-identifier-naming, cert-dcl*)
namespace poolproof::checker::detail {

constinit thread_local Side side = Side::checker;

namespace {

constexpr std::size_t usual_alignment = __STDCPP_DEFAULT_NEW_ALIGNMENT__;

// Room for what the C++ runtime keeps in front of an exception, and for a dependent exception.
constexpr std::size_t exception_header = 128;

void* try_allocate(std::size_t bytes, std::size_t alignment) {
  if (side != Side::checker) return allocate_in_program(bytes, alignment);
  bytes = std::max<std::size_t>(bytes, 1);
  return alignment <= usual_alignment ? std::malloc(bytes) : std::aligned_alloc(alignment, bytes);
}

void* allocate(std::size_t bytes, std::size_t alignment) {
  for (;;) {
    if (void* const block = try_allocate(bytes, alignment)) return block;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}

void release(void* block) {
  if (block != nullptr && !release_in_program(block)) std::free(block);
}

std::byte* allocate_exception(std::size_t bytes) {
  void* const block = try_allocate(exception_header + bytes, usual_alignment);
  if (block == nullptr) std::terminate();
  return static_cast<std::byte*>(std::memset(block, 0, exception_header));
}

constinit thread_local int statics_in_progress = 0;
constinit thread_local Side side_before_statics = Side::checker;

void begin_static() {
  if (statics_in_progress++ == 0) side_before_statics = std::exchange(side, Side::checker);
}

void end_static() {
  if (--statics_in_progress == 0) side = side_before_statics;
}

// A static link leaves no original to call, so the guard is all ours. The compiler reads its first
// byte to see whether the variable is ready. Its second half is a lock between real threads.
std::atomic_ref<std::uint8_t> is_ready(__cxxabiv1::__guard* guard) {
  return std::atomic_ref(*static_cast<std::uint8_t*>(static_cast<void*>(guard)));
}

std::atomic_ref<int> lock_of(__cxxabiv1::__guard* guard) {
  static_assert(sizeof *guard == 2 * sizeof(int));
  return std::atomic_ref(static_cast<int*>(static_cast<void*>(guard))[1]);
}

void leave_guard(__cxxabiv1::__guard* guard) {
  lock_of(guard).store(0);
  lock_of(guard).notify_all();
  end_static();
}

}  // namespace
}  // namespace poolproof::checker::detail

namespace detail = poolproof::checker::detail;

void* operator new(std::size_t bytes) { return detail::allocate(bytes, detail::usual_alignment); }
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return detail::allocate(bytes, static_cast<std::size_t>(alignment));
}

void operator delete(void* block) noexcept { detail::release(block); }
void operator delete(void* block, std::size_t /*bytes*/) noexcept { detail::release(block); }
void operator delete[](void* block) noexcept { detail::release(block); }
void operator delete[](void* block, std::size_t /*bytes*/) noexcept { detail::release(block); }
void operator delete(void* block, std::align_val_t /*unused*/) noexcept { detail::release(block); }

namespace __cxxabiv1 {

extern "C" void* __cxa_allocate_exception(std::size_t bytes) noexcept {
  return detail::allocate_exception(bytes) + detail::exception_header;
}

extern "C" void __cxa_free_exception(void* thrown) noexcept {
  detail::release(static_cast<std::byte*>(thrown) - detail::exception_header);
}

extern "C" __cxa_dependent_exception* __cxa_allocate_dependent_exception() noexcept {
  return static_cast<__cxa_dependent_exception*>(static_cast<void*>(detail::allocate_exception(0)));
}

extern "C" void __cxa_free_dependent_exception(__cxa_dependent_exception* dependent) noexcept {
  detail::release(dependent);
}

extern "C" int __cxa_guard_acquire(__guard* guard) {
  detail::begin_static();
  while (detail::lock_of(guard).exchange(1) != 0) detail::lock_of(guard).wait(1);
  if (detail::is_ready(guard).load() == 0) return 1;
  detail::leave_guard(guard);
  return 0;
}

extern "C" void __cxa_guard_release(__guard* guard) noexcept {
  detail::is_ready(guard).store(1);
  detail::leave_guard(guard);
}

extern "C" void __cxa_guard_abort(__guard* guard) noexcept { detail::leave_guard(guard); }

}  // namespace __cxxabiv1
// NOLINTEND(*-no-malloc, *-owning-memory, *-reserved-identifier, *-identifier-naming, cert-dcl*)
