// The scheduler's share of a program's state.
//
// Invariant: it is hashed as bytes, so padding, and a field that has no meaning at the moment, are
// zero. Otherwise equal states would look different.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include <poolproof/checker/detail/calls.hpp>
#include <poolproof/checker/trace.hpp>

#include "engine/state/relacy.hpp"

namespace poolproof::checker::detail {

using relacy::max_threads;

/// One bit for each thread.
using ThreadSet = std::uint32_t;

constexpr ThreadSet only(int thread) { return ThreadSet{1} << static_cast<unsigned>(thread); }

constexpr bool includes(ThreadSet threads, int thread) { return (threads & only(thread)) != 0; }

/// The lowest thread of a set, after leaving out `skipped` lower ones.
constexpr int first_of(ThreadSet threads, int skipped = 0) {
  for (; skipped > 0; --skipped) threads &= threads - 1;
  return std::countr_zero(threads);
}

/// A set as a range, lowest thread first.
struct ThreadsIn {
  ThreadSet left;

  ThreadsIn begin() const { return *this; }
  static ThreadsIn end() { return {0}; }
  int operator*() const { return first_of(left); }
  void operator++() { left &= left - 1; }
  bool operator==(const ThreadsIn&) const = default;
};

/// A place in the program's memory, as a distance from its start.
using Offset = std::uint32_t;

/// The first few mutexes that a thread holds, then zeros.
using Held = std::array<Offset, 3>;

inline void drop(Held& held, Offset mutex) {
  const auto vacated = std::ranges::remove(held, mutex);
  std::ranges::fill(vacated, 0);
}

inline bool share_a_lock(const Held& one, const Held& other) {
  return std::ranges::any_of(one, [&](Offset mutex) {
    return mutex != 0 && std::ranges::find(other, mutex) != other.end();
  });
}

inline bool is_held_by(const Cell& mutex, int thread) { return mutex.owner == thread + 1; }

/// The operation that a thread will perform next, as given to step(). Its primitive may rewrite it.
struct Request {
  Cell* cell;
  std::uint64_t first;
  std::uint64_t second;
  Where where;
  std::uint32_t depth;  ///< Bytes of stack in use at the call.
  std::uint8_t held;    ///< A wait: how many times it gave up the mutex.
  Action action;
  Flags flags;
  std::uint8_t size : 7;     ///< If not 0, `cell` is only the address of this many bytes.
  bool predicate_holds : 1;  ///< A pause.
};

/// The C++ runtime's __cxa_eh_globals, which all fibers would otherwise share.
struct Exceptions {
  void* caught;
  std::uint64_t uncaught;
};

struct alignas(64) ThreadRecord {
  relacy::Registers registers;
  Request request;
  Exceptions exceptions;
  Held held;
  ThreadSet joined;  ///< By this thread, or by one that it has joined.
  std::uint32_t stack_bytes;
  std::uint32_t heap_granules;  ///< How far its heap extends.
  std::uint32_t granules_in_use;
  std::uint16_t birth;  ///< Its parent, and which child it is. No two in one execution share this.
  std::uint16_t children;
  std::uint32_t frame_bytes;  ///< The program's part of stack_bytes, with its registers.
  Offset home;                ///< Under "symmetry": the block of its first operation. See Roles.
  ThreadNotes notes;
  std::array<Offset, 14> roots;  ///< While it is absent: what its part points to. See Parts.

  // These stay zeros unless the program is native.
  ThreadSet ended;                       ///< Like `joined`, and a new thread has its parent's.
  std::array<std::uint16_t, 4> lineage;  ///< Its birth, its parent's, and so on.
  std::uint32_t granules_aside;          ///< Of its heap.
  std::int64_t time_left;                ///< Of a timed wait, under Timeouts::idle.
};

struct World {
  using Watcher = void (*)(const Operation&);

  ThreadSet unfinished;
  std::uint16_t thread_count;
  std::uint16_t holder_count;  ///< See Views.
  std::uint16_t fact_count;    ///< See Knowledge.
  std::uint16_t knower_count;
  std::uint16_t epoch;
  bool epoch_was_read;
  Phase phase;
  void* context;
  std::array<Watcher, 24> watchers;
  std::array<std::uint8_t, max_threads> reused_identities;  ///< By thread: one more, or 0.
  ThreadSet spare_identities;                               ///< The threads that gave theirs up.
  ThreadSet numbered;  ///< If nameless: the threads whose numbers the program has been told.
  ThreadSet awaiting;  ///< The threads whose requests have a predicate.
  std::array<ThreadRecord, max_threads> threads;

  Request& request_of(int thread) { return threads[thread].request; }
  const Request& request_of(int thread) const { return threads[thread].request; }

  ThreadSet started() const { return ThreadSet((std::uint64_t{1} << thread_count) - 1); }

  /// Whether a pass by sets has taken the thread's stack out of the state.
  bool is_absent(int thread) const {
    return threads[thread].frame_bytes == 0 && includes(unfinished, thread);
  }

  /// The unfinished threads whose requests pass the test.
  template <class Test>
  ThreadSet requesting(Test test) const {
    ThreadSet found = 0;
    for (const int thread : ThreadsIn{unfinished}) {
      if (test(request_of(thread))) found |= only(thread);
    }
    return found;
  }
};

static_assert(sizeof(Request) == 40 && sizeof(ThreadRecord) == 256 &&
              std::is_trivially_copyable_v<World>);

}  // namespace poolproof::checker::detail
