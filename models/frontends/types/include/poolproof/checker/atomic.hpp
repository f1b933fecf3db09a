// std::atomic under the checker, and a count of owners.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <poolproof/checker/detail/calls.hpp>

namespace poolproof::checker {

/// As std::atomic. Every access is a step.
template <class T>
class Atomic : detail::Object {
  static_assert(std::is_integral_v<T> || std::is_enum_v<T> || std::is_pointer_v<T>,
                "an Atomic holds an integer, a bool, an enum or a pointer");
  static_assert(sizeof(T) <= sizeof(std::uint64_t));  // NOLINT(bugprone-sizeof-expression)

  using Where = detail::Where;
  using Order = std::memory_order;
  using Arithmetic = detail::Arithmetic;
  using Difference = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;
  static constexpr Order seq_cst = std::memory_order_seq_cst;
  static constexpr std::size_t size = sizeof(T);  // NOLINT(bugprone-sizeof-expression)

 public:
  using value_type = T;

  Atomic() : Atomic(T{}) {}
  // NOLINTNEXTLINE(*-explicit-*): as std::atomic
  Atomic(T value)
      : Object(size + (std::is_pointer_v<T> ? detail::Cell::address : 0), encode(value)) {}

  T load(Order order = seq_cst, Where where = Where::current()) const {
    return decode(detail::step(Action::load, cell(), 0, 0, where, detail::flags_of(order)));
  }
  void store(T value, Order order = seq_cst, Where where = Where::current()) {
    detail::step(Action::store, cell(), encode(value), 0, where, detail::flags_of(order));
  }

  T exchange(T value, Order order = seq_cst, Where where = Where::current()) {
    return modify(Arithmetic::replace, encode(value), order, where);
  }
  T fetch_add(Difference amount, Order order = seq_cst, Where where = Where::current()) {
    return modify(Arithmetic::add, scale(amount), order, where);
  }
  T fetch_sub(Difference amount, Order order = seq_cst, Where where = Where::current()) {
    return modify(Arithmetic::add, 0 - scale(amount), order, where);
  }
  T fetch_and(T bits, Order order = seq_cst, Where where = Where::current()) {
    return modify(Arithmetic::bit_and, encode(bits), order, where);
  }
  T fetch_or(T bits, Order order = seq_cst, Where where = Where::current()) {
    return modify(Arithmetic::bit_or, encode(bits), order, where);
  }
  T fetch_xor(T bits, Order order = seq_cst, Where where = Where::current()) {
    return modify(Arithmetic::bit_xor, encode(bits), order, where);
  }

  bool compare_exchange_strong(T& expected, T desired, Order order = seq_cst,
                               Where where = Where::current()) {
    return compare(expected, desired, detail::flags_of(order), where);
  }
  bool compare_exchange_strong(T& expected, T desired, Order success, Order failure,
                               Where where = Where::current()) {
    return compare(expected, desired, detail::flags_of(success, failure), where);
  }

  /// A spurious failure costs a preemption.
  bool compare_exchange_weak(T& expected, T desired, Order order = seq_cst,
                             Where where = Where::current()) {
    return compare_weakly(expected, desired, detail::flags_of(order), where);
  }
  bool compare_exchange_weak(T& expected, T desired, Order success, Order failure,
                             Where where = Where::current()) {
    return compare_weakly(expected, desired, detail::flags_of(success, failure), where);
  }

  operator T() const { return load(); }
  T operator=(T value) {
    store(value);
    return value;
  }

  T operator++(int) { return fetch_add(1); }
  T operator--(int) { return fetch_sub(1); }
  T operator++() { return *this += 1; }
  T operator--() { return *this -= 1; }
  T operator+=(Difference amount) { return decode(encode(fetch_add(amount)) + scale(amount)); }
  T operator-=(Difference amount) { return decode(encode(fetch_sub(amount)) - scale(amount)); }
  T operator&=(T bits) { return static_cast<T>(fetch_and(bits) & bits); }
  T operator|=(T bits) { return static_cast<T>(fetch_or(bits) | bits); }
  T operator^=(T bits) { return static_cast<T>(fetch_xor(bits) ^ bits); }

  /// The value, with no step. From inside the program this implies model::observe().
  T peek() const {
    detail::peek(*cell());
    return decode(cell()->value);
  }

 private:
  static std::uint64_t encode(T value) {
    if constexpr (std::is_pointer_v<T>) {
      return detail::word_of(value);
    } else {
      return static_cast<std::uint64_t>(value) & (~std::uint64_t{0} >> (64 - 8 * size));
    }
  }

  static T decode(std::uint64_t word) {
    if constexpr (std::is_pointer_v<T>) {
      return detail::pointer_of<std::remove_pointer_t<T>>(word);
    } else {
      return static_cast<T>(word);
    }
  }

  static std::uint64_t scale(Difference amount) {
    if constexpr (std::is_pointer_v<T>) {
      return static_cast<std::uint64_t>(amount) * sizeof(std::remove_pointer_t<T>);
    } else {
      return encode(amount);
    }
  }

  T modify(Arithmetic arithmetic, std::uint64_t operand, Order order, Where where) {
    return decode(detail::step(Action::modify, cell(), operand,
                               static_cast<std::uint64_t>(arithmetic), where,
                               detail::flags_of(order)));
  }

  bool compare(T& expected, T desired, detail::Flags flags, Where where) {
    const T found = decode(
        detail::step(Action::compare, cell(), encode(desired), encode(expected), where, flags));
    if (found == expected) return true;
    expected = found;
    return false;
  }

  bool compare_weakly(T& expected, T desired, detail::Flags flags, Where where) {
    const bool equal = compare(expected, desired, detail::Flags(flags | detail::may_fail), where);
    return equal && !detail::failed_spuriously();
  }
};

/// As std::atomic_thread_fence. It is a step.
inline void fence(std::memory_order order, detail::Where where = detail::Where::current()) {
  detail::step(Action::fence, nullptr, 0, 0, where, detail::flags_of(order));
}

/// A count of owners, which starts at 0. It tells nobody its value, so the checker need not try
/// every order of the steps that lower it. Each down() happens before the one that leaves 0, and
/// nothing else is ordered.
class Count : detail::Object {
  using Where = detail::Where;

 public:
  Count() : Object(sizeof(std::int32_t)) {}

  void up(Where where = Where::current()) { add(1, detail::counts, where); }

  /// Says whether that left 0.
  bool down(Where where = Where::current()) {
    return add(-1, detail::Flags(detail::counts | detail::releases), where) == 1;
  }

 private:
  std::uint64_t add(std::int32_t amount, detail::Flags flags, Where where) {
    return detail::step(Action::modify, cell(), static_cast<std::uint32_t>(amount),
                        static_cast<std::uint64_t>(detail::Arithmetic::add), where, flags);
  }
};

}  // namespace poolproof::checker
