// Four lock-free structures with the weakest orders that they are known to need, and a small test
// of each. `R` has the checker's types. Each has faults, counted from 1, of which `planted` picks
// one.
#pragma once

#include <array>
#include <atomic>
#include <string_view>

namespace poolproof::baseline {

using enum std::memory_order;

inline int planted = 0;

/// The order, unless this fault makes it relaxed.
inline std::memory_order unless(int fault, std::memory_order order) {
  return planted == fault ? relaxed : order;
}

/// Chase and Lev's, with the fences of Lê and others (PPoPP 2013). It does not grow.
template <class R>
struct Deque {
  static constexpr std::string_view name = "deque";
  static constexpr int threads = 3;
  static constexpr int faults = 3;
  static constexpr int items = 3;

  void push(int item) {
    const int end = bottom.load(relaxed);
    payloads[item].set(item);
    slots[end].store(item, relaxed);
    R::fence(unless(1, release));
    bottom.store(end + 1, relaxed);
  }

  int take() {
    const int last = bottom.load(relaxed) - 1;
    bottom.store(last, relaxed);
    R::fence(unless(2, seq_cst));
    int first = top.load(relaxed);
    if (first < last) return slots[last].load(relaxed);
    const bool won = first == last && top.compare(first, first + 1, seq_cst);
    bottom.store(last + 1, relaxed);
    return won ? slots[last].load(relaxed) : 0;
  }

  int steal() {
    int first = top.load(acquire);
    R::fence(unless(3, seq_cst));
    if (first >= bottom.load(acquire)) return 0;
    const int item = slots[first].load(relaxed);
    return top.compare(first, first + 1, seq_cst) ? item : 0;
  }

  void use(int thread, int item) {
    if (item != 0) sums[thread] += 1 << 2 * payloads[item].get();
  }

  void run(int thread) {
    if (thread != 0) return use(thread, steal());
    for (int item = 1; item < items; ++item) push(item);
    use(thread, take());
    push(items);
  }

  void finish() {
    for (int item = take(); item != 0; item = take()) use(0, item);
    R::require(sums[0] + sums[1] + sums[2] == 0b01'01'01'00);
  }

  typename R::Atomic top, bottom;
  std::array<typename R::Atomic, items> slots;
  std::array<typename R::Plain, items + 1> payloads;
  std::array<int, threads> sums{};
};

/// Vyukov's bounded queue for many producers and consumers.
template <class R>
struct Queue {
  static constexpr std::string_view name = "queue";
  static constexpr int threads = 3;
  static constexpr int faults = 4;
  static constexpr int capacity = 2;

  struct Slot {
    typename R::Atomic turn;
    typename R::Plain item;
  };

  Queue() { slots[1].turn.store(1, relaxed); }

  /// Takes a place whose slot has come to `place + lead`, or returns -1.
  int claim(typename R::Atomic& next, int lead, std::memory_order order) {
    for (int place = next.load(relaxed);;) {
      const int ahead = slots[place % capacity].turn.load(order) - (place + lead);
      if (ahead < 0) return -1;
      if (ahead == 0 && next.compare(place, place + 1, relaxed)) return place;
      if (ahead == 0) continue;
      R::yield();
      place = next.load(relaxed);
    }
  }

  int put(int item) {
    const int place = claim(tail, 0, unless(1, acquire));
    if (place < 0) return 0;
    slots[place % capacity].item.set(item);
    slots[place % capacity].turn.store(place + 1, unless(2, release));
    return item;
  }

  int get() {
    const int place = claim(head, 1, unless(3, acquire));
    if (place < 0) return 0;
    const int item = slots[place % capacity].item.get();
    slots[place % capacity].turn.store(place + capacity, unless(4, release));
    return item;
  }

  void run(int thread) {
    if (thread != 2) sums[thread] += put(1 << thread);
    sums[thread] += thread == 0 ? put(4) : -get();
  }

  void finish() {
    for (int item = get(); item != 0; item = get()) sums[0] -= item;
    R::require(sums[0] + sums[1] + sums[2] == 0);
  }

  typename R::Atomic head, tail;
  std::array<Slot, capacity> slots;
  std::array<int, threads> sums{};
};

/// With the fences that Boehm gives (MSPC 2012).
template <class R>
struct Seqlock {
  static constexpr std::string_view name = "seqlock";
  static constexpr int threads = 3;
  static constexpr int faults = 4;

  void write(int value) {
    const int count = sequence.load(relaxed);
    sequence.store(count + 1, relaxed);
    R::fence(unless(1, release));
    for (auto& half : halves) half.store(value, relaxed);
    sequence.store(count + 2, unless(2, release));
  }

  void read() {
    for (;; R::yield()) {
      const int count = sequence.load(unless(3, acquire));
      const int first = halves[0].load(relaxed);
      const int second = halves[1].load(relaxed);
      R::fence(unless(4, acquire));
      if (count % 2 == 0 && sequence.load(relaxed) == count) return R::require(first == second);
    }
  }

  void run(int thread) { thread == 0 ? write(1) : read(); }
  void finish() { read(); }

  typename R::Atomic sequence;
  std::array<typename R::Atomic, 2> halves;
};

template <class R>
struct TicketLock {
  static constexpr std::string_view name = "ticket-lock";
  static constexpr int threads = 3;
  static constexpr int faults = 2;
  static constexpr int rounds = 2;

  void run(int /*thread*/) {
    for (int round = 0; round < rounds; ++round) {
      const int ticket = next.add(1, relaxed);
      while (serving.load(unless(1, acquire)) != ticket) R::yield();
      count.set(count.get() + 1);
      serving.store(ticket + 1, unless(2, release));
    }
  }

  void finish() { R::require(count.get() == threads * rounds); }

  typename R::Atomic next, serving;
  typename R::Plain count;
};

}  // namespace poolproof::baseline
