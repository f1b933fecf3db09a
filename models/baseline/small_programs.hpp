// Programs so small that stock Relacy can try every schedule. Each returns its outcome.
#pragma once

#include <chrono>
#include <condition_variable>
#include <string>

namespace poolproof::baseline {

template <class R>
struct SmallPrograms {
  using Atomic = typename R::template Atomic<int>;
  using Mutex = typename R::Mutex;
  using Lock = typename R::template Lock<Mutex>;
  using Thread = typename R::Thread;
  template <class T>
  using Guarded = typename R::template Guarded<T>;

  /// Two threads add one three times, each time by a load and a store. The total can fall to 2.
  static std::string lost_update() {
    Atomic total{0};
    const auto add = [&] {
      for (int round = 0; round < 3; ++round) total.store(total.load() + 1);
    };
    Thread other(add);
    add();
    other.join();
    return std::to_string(total.load());
  }

  /// Each thread writes its own flag and reads the next one's. They cannot all read 0.
  static std::string store_buffer() {
    Atomic x{0};
    Atomic y{0};
    Atomic z{0};
    std::string seen = "???";
    const auto look = [](Atomic& own, const Atomic& next, char& digit) {
      own.store(1);
      digit = static_cast<char>('0' + next.load());
    };
    Thread first([&] { look(x, y, seen[0]); });
    Thread second([&] { look(y, z, seen[1]); });
    look(z, x, seen[2]);
    first.join();
    second.join();
    return seen;
  }

  /// Three threads append their digits to a number. One tries once, and the others retry.
  static std::string compare_and_set() {
    Atomic number{0};
    const auto append = [&](int digit) {
      int seen = number.load();
      return number.compare_exchange_strong(seen, seen * 10 + digit);
    };
    const auto insist = [&](int digit) {
      while (!append(digit)) continue;
    };
    Thread first([&] { insist(1); });
    Thread second([&] { insist(2); });
    append(3);
    first.join();
    second.join();
    return std::to_string(number.load());
  }

  /// A notification comes before the wait, during it, or after it has timed out.
  static std::string timed_wait() {
    Mutex mutex;
    typename R::Condition condition;
    Guarded<std::string> log(mutex);
    Thread notifier([&] {
      {
        const Lock lock(mutex);
        *log += "set ";
      }
      condition.notify_one();
    });
    {
      Lock lock(mutex);
      *log += "wait ";
      const auto status = condition.wait_until(lock, R::deadline_after(std::chrono::seconds(1)));
      *log += status == std::cv_status::timeout ? "timed-out " : "woken ";
    }
    notifier.join();
    const Lock lock(mutex);
    return *log;
  }

  /// Two threads wait for a turn, and each that has had one passes it on.
  static std::string pass_the_turn() {
    Mutex mutex;
    typename R::Condition condition;
    Guarded<std::string> log(mutex);
    const auto take_turn = [&](char name) {
      Lock lock(mutex);
      *log += name;
      while (log->find('!') == std::string::npos) condition.wait(lock);
      *log += name;
      condition.notify_one();
    };
    Thread first([&] { take_turn('a'); });
    Thread second([&] { take_turn('b'); });
    {
      const Lock lock(mutex);
      *log += '!';
      condition.notify_one();
    }
    first.join();
    second.join();
    const Lock lock(mutex);
    return *log;
  }

  /// Deadlocks.
  static std::string lock_order() {
    Mutex left;
    Mutex right;
    const auto hold_both = [](Mutex& first, Mutex& second) {
      const Lock outer(first);
      const Lock inner(second);
    };
    Thread other([&] { hold_both(left, right); });
    hold_both(right, left);
    other.join();
    return "done";
  }

  /// Races, because the flag is raised before the data is written.
  static std::string early_flag() {
    Atomic ready{0};
    typename R::template Plain<int> data;
    Thread writer([&] {
      ready.store(1);
      data.write() = 1;
    });
    const int seen = ready.load() != 0 ? data.read() : -1;
    writer.join();
    return std::to_string(seen);
  }
};

}  // namespace poolproof::baseline
