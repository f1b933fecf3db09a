// What the compiler calls in place of each atomic operation. Outside a search they are the real
// thing. The engine performs those of up to 8 bytes. It only orders the others, whose bytes are
// moved here before any other thread can run.
#include <atomic>
#include <cstring>
#include <mutex>
#include <utility>

#include "frontends/instrumented/calls/table.hpp"

// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming, cert-dcl*, *-macro-*, *-vararg)
namespace poolproof::instrumented {
namespace {

constexpr int always = __ATOMIC_SEQ_CST;

/// g++ keeps hints for the processor in the upper bits.
std::memory_order order_of(int order) { return static_cast<std::memory_order>(order & 7); }

Flags flags_for(int order) { return flags_of(order_of(order)); }

template <class T>
T step_on(Action action, const volatile T* atomic, T operand, std::uint64_t second, Flags flags) {
  note_use(atomic, sizeof(T), action == Action::load ? Touch::atomic_read : Touch::atomic_write);
  return static_cast<T>(step_on_bytes(action, atomic, operand, second, flags, sizeof(T)));
}

/// Outside a search, real threads need a lock for what the processor cannot do at once.
std::mutex real_wide_lock;

/// `access` says whether it has written.
template <class Access>
bool step_on_wide(const volatile void* atomic, std::size_t size, Action action, Flags flags,
                  Access access, const void* expected = nullptr) {
  void* const bytes = pointer_of<void>(word_of(atomic));
  if (!in_program()) {
    if (side != Side::checker) return access(bytes);
    const std::lock_guard lock(real_wide_lock);
    return access(bytes);
  }
  note_use(atomic, size, action == Action::load ? Touch::atomic_read : Touch::atomic_write);
  if ((flags & weaker_order) != 0) {
    add_caveat("An atomic that is not of 1, 2, 4 or 8 bytes always showed its latest value.");
  }
  step_on_bytes(action, atomic, word_of(expected), size, flags, opaque_size);
  return access(bytes);
}

template <class T>
T combined(Arithmetic how, T value, T operand) {
  switch (how) {
    case Arithmetic::add:
      return value + operand;
    case Arithmetic::bit_and:
      return value & operand;
    case Arithmetic::bit_or:
      return value | operand;
    case Arithmetic::bit_xor:
      return value ^ operand;
    default:
      return operand;
  }
}

}  // namespace

// These four are libatomic's, for an object of any size.

void load_wide(std::size_t size, const volatile void* atomic, void* result,
               int order) asm("__atomic_load");
void load_wide(std::size_t size, const volatile void* atomic, void* result, int order) {
  step_on_wide(atomic, size, Action::load, flags_for(order), [&](const void* bytes) {
    std::memcpy(result, bytes, size);
    return false;
  });
}

void store_wide(std::size_t size, volatile void* atomic, const void* value,
                int order) asm("__atomic_store");
void store_wide(std::size_t size, volatile void* atomic, const void* value, int order) {
  step_on_wide(atomic, size, Action::store, flags_for(order),
               [&](void* bytes) { return std::memcpy(bytes, value, size) != nullptr; });
}

void exchange_wide(std::size_t size, volatile void* atomic, const char* value, char* result,
                   int order) asm("__atomic_exchange");
void exchange_wide(std::size_t size, volatile void* atomic, const char* value, char* result,
                   int order) {
  step_on_wide(atomic, size, Action::modify, flags_for(order), [&](void* bytes) {
    std::memmove(result, value, size);
    std::swap_ranges(result, result + size, static_cast<char*>(bytes));
    return true;
  });
}

bool compare_wide(std::size_t size, volatile void* atomic, void* expected, const void* value,
                  int success, int failure) asm("__atomic_compare_exchange");
bool compare_wide(std::size_t size, volatile void* atomic, void* expected, const void* value,
                  int success, int failure) {
  const Flags flags = flags_of(order_of(success), order_of(failure));
  return step_on_wide(
      atomic, size, Action::compare, flags,
      [&](void* bytes) {
        const bool equal = std::memcmp(bytes, expected, size) == 0;
        std::memcpy(equal ? bytes : expected, equal ? value : bytes, size);
        return equal;
      },
      expected);
}

bool is_lock_free(std::size_t size, const void* atomic) asm("__atomic_is_lock_free");
bool is_lock_free(std::size_t size, const void* /*atomic*/) {
  return size <= 8 && std::has_single_bit(size);
}

namespace {

template <class T>
T load_atomic(const volatile T* atomic, int order) {
  if constexpr (sizeof(T) > 8) {
    T value{};
    load_wide(sizeof(T), atomic, &value, order);
    return value;
  } else {
    if (!in_program()) return __atomic_load_n(atomic, always);
    return step_on<T>(Action::load, atomic, 0, 0, flags_for(order));
  }
}

template <class T>
void store_atomic(volatile T* atomic, T value, int order) {
  if constexpr (sizeof(T) > 8) {
    store_wide(sizeof(T), atomic, &value, order);
  } else if (in_program()) {
    step_on<T>(Action::store, atomic, value, 0, flags_for(order));
  } else {
    __atomic_store_n(atomic, value, always);
  }
}

template <class T>
bool compare_atomic(volatile T* atomic, T* expected, T value, int success, int failure, bool weak) {
  if constexpr (sizeof(T) > 8) {
    return compare_wide(sizeof(T), atomic, expected, &value, success, failure);
  } else {
    if (!in_program()) {
      return __atomic_compare_exchange_n(atomic, expected, value, false, always, always);
    }
    const T wanted = read(*expected);
    const auto flags =
        Flags(flags_of(order_of(success), order_of(failure)) | (weak ? may_fail : 0));
    const T found = step_on<T>(Action::compare, atomic, value, wanted, flags);
    if (found == wanted && !(weak && failed_spuriously())) return true;
    written(*expected) = found;
    return false;
  }
}

/// See instrumented.h.
template <class T>
void compare_for_clang(volatile T* atomic, T* expected, T value, int success, int failure) {
  const T wanted = *expected;
  const bool weak = std::exchange(self.next_is_weak, false);
  const bool exchanged = compare_atomic(atomic, expected, value, success, failure, weak);
  self.failed_spuriously = !exchanged && *expected == wanted;
}

template <class T>
T modify_atomic(volatile T* atomic, Arithmetic how, T operand, int order) {
  if constexpr (sizeof(T) <= 8) {
    if (in_program()) {
      return step_on<T>(Action::modify, atomic, operand, std::uint64_t(how), flags_for(order));
    }
  }
  T value = load_atomic(atomic, __ATOMIC_RELAXED);
  while (!compare_atomic(atomic, &value, combined(how, value, operand), order, 0, false)) continue;
  return value;
}

template <class T>
T nand_atomic(volatile T* atomic, T operand, int order) {
  T value = load_atomic(atomic, __ATOMIC_RELAXED);
  while (!compare_atomic<T>(atomic, &value, ~(value & operand), order, 0, false)) continue;
  return value;
}

__extension__ using Wide = unsigned __int128;

}  // namespace

#define POOLPROOF_MODIFY(bits, T, name, how, sign)                                    \
  extern "C" T __tsan_atomic##bits##_##name(volatile T* atomic, T value, int order) { \
    return modify_atomic<T>(atomic, Arithmetic::how, sign value, order);              \
  }

#define POOLPROOF_ATOMICS(bits, T)                                                                 \
  extern "C" T __tsan_atomic##bits##_load(const volatile T* atomic, int order) {                   \
    return load_atomic(atomic, order);                                                             \
  }                                                                                                \
  extern "C" void __tsan_atomic##bits##_store(volatile T* atomic, T value, int order) {            \
    store_atomic(atomic, value, order);                                                            \
  }                                                                                                \
  POOLPROOF_MODIFY(bits, T, exchange, replace, +)                                                  \
  POOLPROOF_MODIFY(bits, T, fetch_add, add, +)                                                     \
  POOLPROOF_MODIFY(bits, T, fetch_sub, add, -)                                                     \
  POOLPROOF_MODIFY(bits, T, fetch_and, bit_and, +)                                                 \
  POOLPROOF_MODIFY(bits, T, fetch_or, bit_or, +)                                                   \
  POOLPROOF_MODIFY(bits, T, fetch_xor, bit_xor, +)                                                 \
  extern "C" T __tsan_atomic##bits##_fetch_nand(volatile T* atomic, T value, int order) {          \
    return nand_atomic(atomic, value, order);                                                      \
  }                                                                                                \
  extern "C" int __tsan_atomic##bits##_compare_exchange_strong(volatile T* atomic, T* expected,    \
                                                               T value, int yes, int no) {         \
    return compare_atomic(atomic, expected, value, yes, no, false);                                \
  }                                                                                                \
  extern "C" int __tsan_atomic##bits##_compare_exchange_weak(volatile T* atomic, T* expected,      \
                                                             T value, int yes, int no) {           \
    return compare_atomic(atomic, expected, value, yes, no, true);                                 \
  }                                                                                                \
  extern "C" T __tsan_atomic##bits##_compare_exchange_val(volatile T* atomic, T expected, T value, \
                                                          int yes, int no) {                       \
    compare_for_clang(atomic, &expected, value, yes, no);                                          \
    return expected;                                                                               \
  }

POOLPROOF_ATOMICS(8, std::uint8_t)
POOLPROOF_ATOMICS(16, std::uint16_t)
POOLPROOF_ATOMICS(32, std::uint32_t)
POOLPROOF_ATOMICS(64, std::uint64_t)
POOLPROOF_ATOMICS(128, Wide)

extern "C" int poolproof_weakly(int weak) { return self.next_is_weak = weak != 0; }

extern "C" bool poolproof_exchanged(int equal) {
  self.next_is_weak = false;
  return !std::exchange(self.failed_spuriously, false) && equal != 0;
}

extern "C" void __tsan_atomic_thread_fence(int order) {
  if (!in_program()) return __atomic_thread_fence(always);
  step_on_bytes(Action::fence, nullptr, 0, 0, flags_for(order), 0);
}

extern "C" void __tsan_atomic_signal_fence(int /*order*/) {}

// For a program that links libatomic ahead of this library.
void add_atomic_calls(Table& table) {
  table.add("__atomic_load", load_wide);
  table.add("__atomic_store", store_wide);
  table.add("__atomic_exchange", exchange_wide);
  table.add("__atomic_compare_exchange", compare_wide);
  table.add("__atomic_is_lock_free", is_lock_free);

  // Clang calls these, unless it is given -mcx16.
  table.add("__atomic_load_16", __tsan_atomic128_load);
  table.add("__atomic_store_16", __tsan_atomic128_store);
  table.add("__atomic_exchange_16", __tsan_atomic128_exchange);
  table.add("__atomic_compare_exchange_16", __tsan_atomic128_compare_exchange_strong);
  table.add("__atomic_fetch_add_16", __tsan_atomic128_fetch_add);
  table.add("__atomic_fetch_sub_16", __tsan_atomic128_fetch_sub);
  table.add("__atomic_fetch_and_16", __tsan_atomic128_fetch_and);
  table.add("__atomic_fetch_or_16", __tsan_atomic128_fetch_or);
  table.add("__atomic_fetch_xor_16", __tsan_atomic128_fetch_xor);
}

}  // namespace poolproof::instrumented
// NOLINTEND(*-reserved-identifier, *-identifier-naming, cert-dcl*, *-macro-*, *-vararg)
