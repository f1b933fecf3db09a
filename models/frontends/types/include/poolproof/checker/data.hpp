// Shared data under the checker: atomic, guarded by a mutex, or ordered by other means.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <poolproof/checker/detail/calls.hpp>

namespace poolproof::checker {

/// As std::atomic. Every access is a step, and is sequentially consistent. A weaker order changes
/// only which plain accesses it orders.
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

/// Whether the end of a Guarded must be ordered after every access. To know that costs states, and
/// a program whose atomics are all seq_cst gains nothing by it.
enum class Destruction : std::uint8_t { unchecked, is_a_write };

/// Data that only the holder of one mutex may touch. Any other access is a data race.
template <class T, Destruction destruction = Destruction::unchecked>
class Guarded : detail::Object {
  using Where = detail::Where;

 public:
  template <class Mutex, class... Arguments>
  explicit Guarded(Mutex& mutex, Arguments&&... arguments)
      : Object(destruction == Destruction::is_a_write ? detail::Cell::data : 0,
               detail::word_of(&mutex)),
        value_(std::forward<Arguments>(arguments)...) {}

  T& get(Where where = Where::current()) {
    detail::access_guarded(*cell(), where);
    return value_;
  }
  const T& get(Where where = Where::current()) const {
    detail::access_guarded(*cell(), where);
    return value_;
  }

  // An operator cannot know its caller's line.
  T& operator*() { return get(Where()); }
  const T& operator*() const { return get(Where()); }
  T* operator->() { return &get(Where()); }
  const T* operator->() const { return &get(Where()); }

  /// For an Observer, which may look while the object that holds this is being destroyed.
  bool is_alive() const { return cell()->tag == detail::Cell::alive; }

  /// The value, with no lock: for use at rest, or from an Observer.
  const T& peek() const {
    detail::peek(*cell());
    return value_;
  }

 private:
  T value_;
};

/// Data whose accesses must be ordered by happens-before. Making and destroying it are writes.
template <class T>
class Plain {
  using Where = detail::Where;

 public:
  Plain(Where where = Where::current()) : value_() {  // NOLINT(*-explicit-*): a default constructor
    detail::create_plain(cell_, where);
  }
  explicit Plain(T value, Where where = Where::current()) : value_(std::move(value)) {
    detail::create_plain(cell_, where);
  }
  Plain(const Plain&) = delete;
  Plain& operator=(const Plain&) = delete;
  ~Plain() { detail::destroy(cell_); }

  const T& read(Where where = Where::current()) const {
    detail::access_plain(cell_, Action::read, where);
    return value_;
  }
  T& write(Where where = Where::current()) {
    detail::access_plain(cell_, Action::write, where);
    return value_;
  }

  /// The value, unchecked: for use at rest, or from an Observer.
  const T& peek() const {
    detail::peek(cell_);
    return value_;
  }

 private:
  mutable detail::Cell cell_{.kind = detail::Cell::data};
  T value_;
};

}  // namespace poolproof::checker
