// How the runtime of a native program calls the checker, beyond what calls.hpp has. A program is
// native if it uses the standard types, and its compiler reports each of its accesses.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/search.hpp>

namespace poolproof::checker::detail {

struct Native {
  using Stretch = std::span<std::byte>;

  /// Whole pages outside the arena that the program may write to.
  std::vector<Stretch> regions;
  /// Parts of those in which no race is looked for, because their library is not seen.
  std::vector<Stretch> excused;
  /// The part that is malloc's, and another with a byte for each 16 of those: 1 once it is freed.
  Stretch old_heap;
  Stretch old_heap_freed;

  /// Atomics whose loads see no old store.
  Stretch always_latest;

  /// If set, gives each atomic operation and fence its order. It runs on that thread's stack.
  std::function<Flags(Action, Flags)> reorder;

  Timeouts timeouts = Timeouts::any;
  bool has_fences = true;      ///< If not, relaxed accesses leave nothing for a fence to pick up.
  bool avoids_faults = false;  ///< For a debugger, which would stop at each.
};

inline bool lies_in(Native::Stretch stretch, const void* address) {
  return word_of(address) - word_of(stretch.data()) < stretch.size();
}

inline bool has_fences(const Native* native) { return native == nullptr || native->has_fences; }

/// How some bytes are used. An operation on a lock is an atomic write.
enum class Touch : std::uint8_t { read, write, atomic_read, atomic_write };

/// The running thread's accesses since its last step. They are checked at its next call.
struct AccessLog {
  struct Entry {
    const void* address;
    std::uint32_t size;
    Touch touch;
  };

  std::array<Entry, 8192> entries;
  Entry* next;
  Entry* stop;  ///< When `next` reaches this, the thread must call spill_log().
  Entry* checked;
  std::uint64_t popped;  ///< The thread has returned from every frame below this address.
};

extern AccessLog access_log;

void spill_log();

/// Until the matching call with `true`, the calling thread's plain accesses are not checked.
void watch_accesses(bool watched);

/// As step(), on `size` bytes that are no Cell.
///
///   action       first               second     result
///   the atomic ones, as in step()
///   claim        a Claim             its rest   the word before, or Claim::refused
///   futex_wait   the value expected  Patience   Slept
///   futex_sleep  (with no address)              Slept
///   futex_wake   1, or else all                 how many woke
///   fence, yield, halt
///
/// Action::timed_lock is for step(). It answers as try_lock does.
std::uint64_t step_on_bytes(Action action, const volatile void* address, std::uint64_t first,
                            std::uint64_t second, Flags flags, std::uint8_t size);

/// As the `size` of an atomic whose value no word can hold. The engine orders the operation, and
/// the caller then moves the bytes, so there are no old stores. `first` points to what a compare
/// expects, and `second` is the true size.
inline constexpr std::uint8_t opaque_size = 127;

struct Claim {
  static constexpr std::uint64_t refused = ~std::uint64_t{0};

  /// Only for the trace.
  enum class Purpose : std::uint16_t {
    take,
    give,
    lock,
    share,
    unlock,
    enter,
    leave,
    arrive,
    pass
  };

  std::uint32_t lowest = 0;
  std::uint32_t highest = UINT32_MAX;
  std::int32_t amount = 0;
  Purpose purpose = Purpose::take;
  std::uint16_t only_tries = 0;
};

/// What Action::wait answers if it was woken, and then its time ran out before it had its mutex.
inline constexpr std::uint64_t woke_late = 2;

enum class Slept : std::uint8_t { not_at_all, woken, timed_out };

/// Sets how long the calling thread's next timed wait may last, and returns what was left of its
/// last one. Only Timeouts::idle looks at this.
std::int64_t exchange_time_left(std::int64_t nanoseconds);

/// The bytes of a block on the program's heaps, or 0 if the address is not the start of one.
std::size_t size_of_block(const void* block);

/// Ends the execution as a violation of "leak" if nothing leads to some block.
void require_no_leak();

/// Ends the execution with no verdict. `limit` runs on the checker's side.
[[noreturn]] void give_up(std::string (*limit)(const void*), const void* argument);

}  // namespace poolproof::checker::detail
